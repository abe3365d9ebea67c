package atspi

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// object is an element's address.
type object struct {
	Bus  string
	Path dbus.ObjectPath
}

const (
	rootPath = "/org/a11y/atspi/accessible/root"
	nullPath = "/org/a11y/atspi/null"
)

func (o object) null() bool { return o.Path == "" || o.Path == nullPath }

// The interfaces.
const (
	accessible   = "org.a11y.atspi.Accessible"
	action       = "org.a11y.atspi.Action"
	application  = "org.a11y.atspi.Application"
	collection   = "org.a11y.atspi.Collection"
	component    = "org.a11y.atspi.Component"
	document     = "org.a11y.atspi.Document"
	editableText = "org.a11y.atspi.EditableText"
	selection    = "org.a11y.atspi.Selection"
	table        = "org.a11y.atspi.Table"
	text         = "org.a11y.atspi.Text"
	value        = "org.a11y.atspi.Value"

	getProperty = "org.freedesktop.DBus.Properties.Get"
	setProperty = "org.freedesktop.DBus.Properties.Set"
)

// answerTime bounds each call, so that a hung app cannot hold it.
const answerTime = 10 * time.Second

var errSilent = errors.New("the app does not answer questions about its elements")

func call(ctx context.Context, conn *dbus.Conn, o object, method string, args []any, into ...any) error {
	limited, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	reply := conn.Object(o.Bus, o.Path).CallWithContext(limited, method, 0, args...)
	if errors.Is(reply.Err, context.DeadlineExceeded) && ctx.Err() == nil {
		return errSilent
	}
	if reply.Err != nil || len(into) == 0 {
		return reply.Err
	}
	if reply.Store(into...) != nil {
		return dbus.Error{Name: "org.freedesktop.DBus.Error.InvalidSignature"}
	}
	return nil
}

// refused reports whether the other side answered with an error, as it does for
// an element that has gone or lacks an interface.
func refused(err error) bool {
	_, ok := errors.AsType[dbus.Error](err)
	return ok
}

// query is one piece of work's questions to an app. What an element refuses stays
// zero. The first real failure is kept, and after it nothing more is asked. It
// is safe for concurrent use.
type query struct {
	*peer
	client *Client
	ctx    context.Context
	fail   context.CancelCauseFunc
	conn   *dbus.Conn

	turns chan struct{} // holds a token for each call in flight
	panes func() []Pane
}

// err is the first failure.
func (q *query) err() error { return context.Cause(q.ctx) }

// do reports whether the element answered.
func (q *query) do(o object, method string, args []any, into ...any) bool {
	if o.null() || q.ctx.Err() != nil {
		return false
	}
	q.turns <- struct{}{}
	err := call(q.ctx, q.conn, o, method, args, into...)
	<-q.turns
	if err != nil && !refused(err) {
		q.fail(err)
	}
	return err == nil
}

func ask[T any](q *query, o object, method string, args ...any) (answer T) {
	q.do(o, method, args, &answer)
	return answer
}

func property[T any](q *query, o object, iface, name string) T {
	return ask[T](q, o, getProperty, iface, name)
}

// atOnce is how many calls of a query may be in flight.
const atOnce = 64

// each asks about several things together, which hides the bus's latency.
func each[In, Out any](q *query, items []In, read func(In) Out) []Out {
	results := make([]Out, len(items))
	if len(items) == 1 {
		results[0] = read(items[0])
		return results
	}
	var reads sync.WaitGroup
	for first := range min(atOnce, len(items)) {
		reads.Go(func() {
			err := rescue.Call(func() error {
				for i := first; i < len(items); i += atOnce {
					results[i] = read(items[i])
				}
				return nil
			})
			if err != nil {
				q.fail(err)
			}
		})
	}
	reads.Wait()
	return results
}

func (q *query) name(o object) string { return property[string](q, o, accessible, "Name") }

func (q *query) attributes(o object) map[string]string {
	return ask[map[string]string](q, o, accessible+".GetAttributes")
}

func (q *query) parent(o object) object { return property[object](q, o, accessible, "Parent") }

func (q *query) childCount(o object) int { return int(property[int32](q, o, accessible, "ChildCount")) }

// maxChildren is the most that are asked for at once; a spreadsheet claims billions.
const maxChildren = 5000

// children returns none, and false, for an element that has over most.
func (q *query) children(o object, most int) (children []object, all bool) {
	count := q.childCount(o)
	if count > 0 && count <= most {
		return ask[[]object](q, o, accessible+".GetChildren"), true
	}
	return nil, count == 0
}

// Values of AtspiRelationType.
const (
	labelledBy = 2
	flowsTo    = 10
	flowsFrom  = 11
)

// related returns the first target of a relation, or a null object.
func (q *query) related(o object, kind uint32) object {
	type relation struct {
		Kind    uint32
		Targets []object
	}
	for _, r := range ask[[]relation](q, o, accessible+".GetRelationSet") {
		if r.Kind == kind && len(r.Targets) > 0 {
			return r.Targets[0]
		}
	}
	return object{}
}
