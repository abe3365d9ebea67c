// Package longcall runs a tool's work that may outlast the client's patience, such as a large download.
//
// A caller waits up to mcpserver.MaxWait and is then told to call again. Only for such a caller does the work go on
// and its result wait, and only while what it rests on is unchanged. A cancelled call stops the work.
package longcall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// keptFor is how long a result waits to be collected.
const keptFor = 10 * time.Minute

// Work is what one call asks for.
type Work[T any] struct {
	// Key is the same for calls that repeat each other.
	Key string
	// Inputs changes whenever something that the work reads does. Work on other inputs is stopped and done again.
	Inputs string
	// Perishable marks a view of something that others may change. It goes only to a caller who waits as it ends.
	Perishable bool
	// Outputs, if set, returns the paths that a result names. It is collected only while those files are unchanged.
	Outputs func(T) []string
	// Run keeps the values of the first caller's context. Once that context ends, it must change nothing.
	Run func(context.Context) (T, error)
}

// Calls is the work that is running or waits to be collected. The zero value is ready.
type Calls[T any] struct {
	mu   sync.Mutex
	runs map[string]*run[T]
}

type run[T any] struct {
	Work[T]
	stop    context.CancelFunc
	waiting int // callers; guarded by Calls.mu

	done    chan struct{} // closed once the rest is set
	result  T
	err     error
	written string // the stamp of its outputs
}

// Do starts the work or joins it, and waits. If done is false, the tool should tell its caller to call again.
func (c *Calls[T]) Do(ctx context.Context, group *lifetime.Group, work Work[T]) (result T, done bool, err error) {
	r := c.join(ctx, group, work)
	select {
	case <-r.done:
	case <-time.After(mcpserver.MaxWait):
	case <-ctx.Done():
	}
	c.mu.Lock()
	r.waiting--
	abandoned := ctx.Err() != nil && r.waiting == 0
	done = ctx.Err() == nil && r.ended()
	if abandoned || done {
		c.forget(r)
	}
	c.mu.Unlock()
	if abandoned {
		r.stop()
		<-r.done
	}
	if !done {
		return result, false, ctx.Err()
	}
	return r.result, true, r.err
}

func (c *Calls[T]) join(ctx context.Context, group *lifetime.Group, work Work[T]) *run[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.runs[work.Key]
	if r == nil || !r.answers(work) {
		if r != nil && r.waiting == 0 {
			r.stop()
		}
		r = c.start(ctx, group, work)
	}
	r.waiting++
	return r
}

func (c *Calls[T]) start(ctx context.Context, group *lifetime.Group, work Work[T]) *run[T] {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &run[T]{Work: work, stop: stop, done: make(chan struct{})}
	if c.runs == nil {
		c.runs = map[string]*run[T]{}
	}
	c.runs[work.Key] = r
	started := group.Go(func(life context.Context) {
		defer stop()
		defer context.AfterFunc(life, stop)()
		r.err = rescue.Call(func() (err error) {
			r.result, err = work.Run(ctx)
			return err
		})
		r.written = r.stampOutputs()
		close(r.done)
		time.AfterFunc(keptFor, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.forget(r)
		})
	})
	if !started {
		stop()
		r.err = errors.New("the server is stopping")
		close(r.done)
	}
	return r
}

// forget needs the lock.
func (c *Calls[T]) forget(r *run[T]) {
	if c.runs[r.Key] == r {
		delete(c.runs, r.Key)
	}
}

func (r *run[T]) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// answers reports whether the run's result would be right for a new call.
func (r *run[T]) answers(work Work[T]) bool {
	if r.Inputs != work.Inputs {
		return false
	}
	return !r.ended() || !r.Perishable && r.written == r.stampOutputs()
}

func (r *run[T]) stampOutputs() string {
	if r.Outputs == nil || r.err != nil {
		return ""
	}
	var stamp string
	for _, path := range r.Outputs(r.result) {
		stamp += Stamp(os.Stat(path))
	}
	return stamp
}

// Stamp turns the result of a Stat into text that changes when the file does.
func Stamp(info os.FileInfo, err error) string {
	if err != nil {
		return "absent;"
	}
	return fmt.Sprintf("%d@%d;", info.Size(), info.ModTime().UnixNano())
}

// Key returns the key of a call with these arguments.
func Key(arguments ...any) string {
	text, _ := json.Marshal(arguments) // they came from JSON
	return string(text)
}
