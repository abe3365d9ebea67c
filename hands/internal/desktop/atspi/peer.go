package atspi

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// toolkit is what an app's tree is made by.
type toolkit int

const (
	gtk3 toolkit = iota // and any that is not known
	gtk4
	qt
	libreOffice
	chromium
	gecko
)

func (t toolkit) browser() bool { return t == chromium || t == gecko }

// peer is an app on the bus.
type peer struct {
	root    object
	app     desktop.App
	toolkit toolkit
	awake   atomic.Bool // a browser has shown a whole page
	awaited atomic.Bool // that was waited for

	paged      atomic.Pointer[paged]
	inputLines sync.Map // from a window of Calc to its input line
}

var errNoTree = desktop.Errorf(desktop.ErrNotFound, "the app publishes no accessibility tree").
	WithFix("Use find_text. Browsers and Qt apps publish one only if asked at their start, which app_open does.")

// inApp runs work with a query to an app, and adds the query's failure to its own.
func inApp[T any](ctx context.Context, c *Client, app desktop.App, work func(*query) (T, error)) (T, error) {
	return inPeer(ctx, c, nil, func(q *query) (none T, _ error) {
		q.peer = q.find(app)
		if q.peer == nil {
			return none, errNoTree
		}
		q.wakeChromium()
		return work(q)
	})
}

// inPeer is inApp for an app that has been found.
func inPeer[T any](ctx context.Context, c *Client, p *peer, work func(*query) (T, error)) (none T, _ error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return none, err
	}
	q := &query{peer: p, client: c, conn: conn, turns: make(chan struct{}, atOnce)}
	q.ctx, q.fail = context.WithCancelCause(ctx)
	defer q.fail(nil)
	q.panes = sync.OnceValue(func() []Pane {
		panes, err := c.Panes(q.ctx, q.app.PID)
		if err != nil {
			q.fail(err)
		}
		return panes
	})
	result, err := work(q)
	if q.err() != nil {
		return none, q.err()
	}
	return result, err
}

// find returns an app's place on the bus, or nil. One process can be there twice,
// as a browser is with its GTK file dialog; the one with an active window wins.
func (q *query) find(app desktop.App) *peer {
	roots := ask[[]object](q, allApps, accessible+".GetChildren")
	var found []*peer
	for _, root := range roots {
		if p := q.peerAt(root, app); p != nil {
			found = append(found, p)
		}
	}
	if len(found) == 0 {
		return nil
	}
	if len(found) == 1 {
		return found[0]
	}
	active := slices.IndexFunc(found, func(p *peer) bool { return len(q.activeWindows(p.root)) > 0 })
	return found[max(0, active)]
}

// peerAt returns the peer at root if that is app's, and otherwise nil.
func (q *query) peerAt(root object, app desktop.App) *peer {
	if known, ok := q.client.peers.Load(root.Bus); ok {
		if p := known.(*peer); p.app.PID == app.PID {
			return p
		}
		return nil
	}
	pid := ask[uint32](q, busDaemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", root.Bus)
	if pid == 0 || int(pid) != app.PID {
		return nil
	}
	p := &peer{root: root, app: app, toolkit: q.toolkitOf(root)}
	if q.err() == nil {
		q.client.peers.Store(root.Bus, p)
	}
	return p
}

func (q *query) toolkitOf(root object) toolkit {
	switch property[string](q, root, application, "ToolkitName") {
	case "GTK":
		return gtk4
	case "Qt":
		return qt
	case "Chromium":
		return chromium
	case "Gecko":
		return gecko
	}
	if q.name(root) == "soffice" {
		return libreOffice
	}
	return gtk3
}

// maxWindows bounds an app's top-level elements.
const maxWindows = 500

func (q *query) activeWindows(root object) []object {
	windows, _ := q.children(root, maxWindows)
	return slices.DeleteFunc(windows, func(w object) bool { return !q.states(w).has(active) })
}
