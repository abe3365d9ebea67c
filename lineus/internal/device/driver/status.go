package driver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

const (
	statusTime = 2500 * time.Millisecond
	// probeTime is how long a slow greeting is waited for, and then kept, for a second call to find.
	probeTime = 10 * time.Second
	// overdue is longer than the longest move at the least speed.
	overdue = 20 * time.Second
)

// Status is what an arm says about itself.
type Status struct {
	Banner      string
	Diagnostics string // the reply to M122; empty if a long move left no gap to ask in
	Drawing     bool
}

// Status asks the arm how it is, and returns within 3 s. During a plot it
// borrows the link between two moves. Errors match ErrAbsent, ErrHung or
// ErrBusy where the cause is known.
func (r *Driver) Status(ctx context.Context) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTime)
	defer cancel()
	for {
		if r.waiting.Load() {
			return Status{}, ErrBusy
		}
		r.mu.Lock()
		s := r.session
		if s == nil && (r.probe == nil || time.Since(r.probe.started) > probeTime+statusTime || r.probe.failed()) {
			r.probe = r.startProbe()
		}
		p := r.probe
		r.mu.Unlock()

		// A plot may begin or end while we wait, so look again now and then.
		var asks chan chan reply
		var done chan struct{}
		if s != nil {
			asks = s.watch.asks
		} else {
			done = p.done
		}
		answer := make(chan reply, 1)
		select {
		case asks <- answer:
			return s.watch.status(ctx, answer)
		case <-done:
			r.mu.Lock()
			r.probe = nil
			r.mu.Unlock()
			return p.status, p.err
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			switch {
			case s != nil:
				return s.watch.status(ctx, nil)
			case p.connected.Load():
				return Status{}, fmt.Errorf("%w; it may be slow to greet, so ask once more, and then %s", ErrHung, hungAdvice)
			}
			return Status{}, r.absent(errSilent)
		}
	}
}

func (r *Driver) setSession(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session, r.probe = s, nil
}

// probe is one enquiry of an idle arm. It may outlive the call that started it.
type probe struct {
	started   time.Time
	connected atomic.Bool
	done      chan struct{}
	status    Status
	err       error
}

// failed reports an old failure, which the person may have mended since.
func (p *probe) failed() bool {
	select {
	case <-p.done:
		return p.err != nil && time.Since(p.started) > statusTime
	default:
		return false
	}
}

func (r *Driver) startProbe() *probe {
	p := &probe{started: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		ctx, cancel := context.WithTimeoutCause(context.Background(), probeTime, errSilent)
		defer cancel()
		p.err = rescue.Call(func() error { return r.enquire(ctx, p) })
	}()
	return p
}

func (r *Driver) enquire(ctx context.Context, p *probe) error {
	claim, err := r.claim(ctx, false)
	if err != nil {
		return err
	}
	defer claim.release()
	c, err := r.dial(ctx, claim.addr)
	if err != nil {
		return err
	}
	p.connected.Store(true)
	banner, err := r.greet(ctx, c)
	if err != nil {
		return err
	}
	defer c.close()
	diagnostics, err := c.do(ctx, "M122")
	if errors.Is(err, errSilent) {
		err = fmt.Errorf("%w; %s", ErrHung, hungAdvice)
	}
	p.status = Status{string(banner), string(diagnostics), false}
	return err
}

// watch is what Status may see of a plot.
type watch struct {
	asks chan chan reply

	mu        sync.Mutex
	banner    reply // empty while the link is down
	lastHeard time.Time
}

func (w *watch) set(banner reply) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.banner, w.lastHeard = banner, time.Now()
}

func (w *watch) heard() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastHeard = time.Now()
}

func (w *watch) status(ctx context.Context, answer <-chan reply) (Status, error) {
	var diagnostics reply
	select {
	case diagnostics = <-answer:
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.banner == "" && diagnostics == "":
		return Status{}, fmt.Errorf("%w just now; the job is trying to connect", ErrAbsent)
	case time.Since(w.lastHeard) > overdue:
		return Status{}, fmt.Errorf("%w; switch it off and on, and the job will carry on", ErrHung)
	}
	return Status{string(w.banner), string(diagnostics), true}, nil
}

// lend asks for diagnostics between two moves, if Status is waiting.
func (s *session) lend(ctx context.Context) error {
	select {
	case answer := <-s.watch.asks:
		diagnostics, err := s.conn.do(ctx, "M122")
		answer <- diagnostics
		if _, refused := errors.AsType[*FirmwareError](err); !refused {
			return err
		}
	default:
	}
	return nil
}
