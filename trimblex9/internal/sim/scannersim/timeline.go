package scannersim

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"time"

	"github.com/google/uuid"

	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// Phase is a part of a scan's timeline.
type Phase string

// The phases, in order.
const (
	Levelling Phase = "levelling"
	Sweeping  Phase = "sweeping"
	Filing    Phase = "filing"
	Colouring Phase = "colouring"
	Ending    Phase = "ending"
	FollowUp  Phase = "follow-up" // a task of its own
	Lingering Phase = "lingering" // after a cancel
)

// The timeline, in the scanner's seconds.
const (
	levellingS = 18
	domeSweepS = 22
	areaSweepS = 8
	filingS    = 6
	colourS    = 150
	endingS    = 2
	gapS       = 1
	followUpS  = 2
	lingerS    = 13
)

type task struct {
	scanner.Task
	phase  Phase
	cancel context.CancelFunc
}

// begin lists a new task. The caller holds the lock.
func (s *Sim) begin(kind string, phase Phase, echo json.RawMessage) (*task, context.Context) {
	s.tasks++
	ctx, cancel := context.WithCancel(s.life)
	s.task = &task{scanner.Task{
		ID: new(s.tasks), UUID: uuid.NewString(), Type: kind, State: "initializing",
		Share: new(0.0), ExitResult: "none", ScanID: new(0), Echo: echo,
	}, phase, cancel}
	return s.task, ctx
}

func (s *Sim) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

// run is a scan from its launch until its task has left the list.
func (s *Sim) run(ctx context.Context, t *task, p *project, request scanner.Request) {
	defer t.cancel()
	var tripod world.Tripod
	swept := 0.0
	filed := false
	file := func() {
		recorded := s.record(request, tripod, swept, uint64(*t.ID))
		filed = true
		s.file(p, request, tripod, recorded)
	}
	if s.pass(ctx, t, Levelling, levellingS, 0) == 1 {
		s.locked(func() { t.State, tripod = "running", s.tripod })
		seconds := float64(domeSweepS)
		if request.Type == scanner.AreaScan {
			seconds = areaSweepS
		}
		swept = s.pass(ctx, t, Sweeping, seconds, 10)
	}
	if swept == 1 && s.pass(ctx, t, Filing, filingS, 0) == 1 {
		file()
		if request.ColorMode == scanner.ColorOn {
			s.pass(ctx, t, Colouring, colourS, 30)
		}
		s.pass(ctx, t, Ending, endingS, 0)
	}
	if ctx.Err() != nil {
		s.linger(t, p, request, tripod, swept, filed)
		return
	}
	s.locked(func() { s.task = nil })
	if request.ColorMode == scanner.ColorOn && s.sleep(s.life, gapS) {
		s.followUp()
	}
}

// linger ends a cancelled task. What was swept is filed as the task clears.
func (s *Sim) linger(t *task, p *project, request scanner.Request, tripod world.Tripod, swept float64, filed bool) {
	if s.pass(s.life, t, Lingering, lingerS, 0) < 1 {
		return
	}
	if swept == 0 || filed {
		s.locked(func() { s.task = nil })
		return
	}
	recorded := s.record(request, tripod, swept, uint64(*t.ID))
	s.locked(func() {
		s.task = nil
		s.add(p, request, tripod, recorded)
	})
}

func (s *Sim) followUp() {
	var t *task
	s.locked(func() {
		if s.task == nil {
			t, _ = s.begin("imageProcessing", FollowUp, nil)
		}
	})
	if t != nil {
		defer t.cancel()
		s.pass(s.life, t, FollowUp, followUpS, 0)
		s.locked(func() { s.task = nil })
	}
}

// pass goes through a phase, showing progress in so many steps, and returns the
// share of it that was done before ctx ended.
func (s *Sim) pass(ctx context.Context, t *task, phase Phase, seconds float64, steps int) float64 {
	if ctx.Err() != nil {
		return 0
	}
	parts := max(steps, 1)
	for i := range parts {
		s.locked(func() {
			t.phase = phase
			if steps > 0 {
				t.Share = new(float64(i) / float64(steps))
			}
		})
		if i == parts/2 && !s.hold(ctx, phase) || !s.sleep(ctx, seconds/float64(parts)) {
			return (float64(i) + 0.5) / float64(parts)
		}
	}
	if steps > 0 {
		s.locked(func() { t.Share = new(1.0) })
	}
	return 1
}

func (s *Sim) hold(ctx context.Context, phase Phase) bool {
	for {
		conditions, changed := s.now()
		if conditions.HoldAt != phase {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// sleep lets the scanner's seconds go by, at whatever the speed is meanwhile.
func (s *Sim) sleep(ctx context.Context, seconds float64) bool {
	for {
		conditions, changed := s.now()
		start := time.Now()
		var over <-chan time.Time
		if conditions.Speed > 0 {
			over = time.After(time.Duration(min(seconds/conditions.Speed, 1e6) * float64(time.Second)))
		}
		select {
		case <-over:
			return true
		case <-changed:
			seconds -= time.Since(start).Seconds() * conditions.Speed
		case <-ctx.Done():
			return false
		}
	}
}

// file lists a recording, and tells the running task.
func (s *Sim) file(p *project, request scanner.Request, tripod world.Tripod, r recording) {
	s.locked(func() {
		name := s.add(p, request, tripod, r)
		if s.task != nil {
			s.task.File = path.Base(name)
			s.task.ScanID = new(len(s.scans) - 1)
		}
	})
}

// add names a recording and lists it. The caller holds the lock.
func (s *Sim) add(p *project, request scanner.Request, tripod world.Tripod, r recording) (name string) {
	if request.Type == scanner.FullDome {
		name = fmt.Sprintf("%s/%d.tzf", p.Name, p.NextStation)
		p.NextStation++
	} else {
		station := max(1, p.NextStation-1)
		p.areas[station]++
		name = fmt.Sprintf("%s/%d_%d.tzf", p.Name, station, p.areas[station])
	}
	s.scans = append(s.scans, &scan{uuid.NewString(), name, p, request, tripod, r})
	s.moved = s.tripod != tripod
	return name
}
