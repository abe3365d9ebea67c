package driver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/clock"
)

const (
	maxTries = 5 // reconnections without progress

	// parkTime bounds the clean-up after a stop. It allows for the longest move at the least speed.
	parkTime = 20 * time.Second
	// replyGrace is how long a lift waits its turn. Old firmware wants one command at a time.
	replyGrace = time.Second

	echoSlackMM = 2
)

// ErrPenInDoubt is joined to the error of a plot that could not lift the pen.
var ErrPenInDoubt = errors.New("the pen could not be lifted and may be on the paper")

// session is one plot, over as many connections as it takes.
type session struct {
	*Driver
	claim    *claim
	program  motion.Program
	progress func(drawn, sent int)

	conn   *conn       // nil while the link is down
	at     motion.Pos  // where the last move was sent
	last   motion.Step // the last move that this connection accepted
	sent   motion.Step // the move whose reply is awaited
	drawn  int         // points known to be on paper
	given  int         // points that the arm has been given, and may have drawn
	lifted bool        // the pen is known to be up
	serial string
	watch  watch
}

// Plot draws what is left of a program after its first drawn points, and goes
// home. It waits for its turn at the arm. progress is told, first when the turn
// has come, how many points are known to be on paper, and how many have been
// sent, which is up to two more. However Plot ends, and
// also when ctx does, it lifts the pen or returns ErrPenInDoubt.
func (r *Driver) Plot(
	ctx context.Context,
	program motion.Program,
	drawn int,
	progress func(drawn, sent int),
) (err error) {
	claim, err := r.claim(ctx, true)
	if err != nil {
		return err
	}
	defer claim.release()
	s := &session{Driver: r, claim: claim, program: program, progress: progress, drawn: drawn, given: drawn, lifted: true}
	s.watch.asks = make(chan chan reply)
	r.setSession(s)
	defer r.setSession(nil)
	defer func() { err = errors.Join(err, s.finish(ctx)) }()
	progress(drawn, drawn)

	for failures, started := 0, false; ; failures++ {
		before := s.drawn
		err := s.connect(ctx, started)
		if !started && (errors.Is(err, ErrAbsent) || errors.Is(err, ErrHung)) {
			return err
		}
		started = true
		if err == nil {
			err = s.draw(ctx)
		}
		if _, refused := errors.AsType[*FirmwareError](err); err == nil || refused || ctx.Err() != nil {
			return err
		}
		s.disconnect()
		if s.drawn > before {
			failures = 0
		}
		if failures == maxTries {
			return fmt.Errorf("the link dropped, and %d tries to carry on made no progress: %w", maxTries, err)
		}
		if err := clock.Sleep(ctx, r.Backoff<<failures); err != nil {
			return err
		}
	}
}

// connect opens the link. again looks the name up afresh, since an arm that
// restarted may have a new address.
func (s *session) connect(ctx context.Context, again bool) (err error) {
	addr := s.claim.addr
	if again {
		addr, err = s.resolve(ctx)
		if err != nil {
			return err
		}
	}
	c, err := s.dial(ctx, addr)
	if err != nil {
		return err
	}
	banner, err := s.greet(ctx, c)
	if err != nil {
		return err
	}
	serial := banner.field("SERIAL")
	if s.serial != "" && serial != s.serial {
		c.close()
		return s.absent(errors.New("a different arm now has that name"))
	}
	s.conn = c
	s.serial = serial
	s.at = motion.HomePos
	s.last = motion.Step{}
	s.sent = motion.Step{}
	s.watch.set(banner)
	return nil
}

func (s *session) disconnect() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
		s.watch.set("")
	}
}

// draw sends the rest of the program over the open link.
func (s *session) draw(ctx context.Context) error {
	// The arm may or may not have homed, and it lifts as it travels, not before.
	if !s.lifted || s.claim.penInDoubt() {
		s.lifted = false
		if _, err := s.lift(ctx); err != nil {
			return err
		}
	}
	if err := s.claim.notePenDown(); err != nil {
		return err
	}
	s.lifted = false
	for step := range s.arm.Steps(s.program, s.drawn, s.at) {
		if err := s.lend(ctx); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.sent = step
		given := s.given
		s.give(max(given, step.Drawn))
		answer, err := s.conn.step(ctx, step)
		if err == nil {
			err = s.accept(answer)
		}
		if _, refused := errors.AsType[*FirmwareError](err); refused {
			s.give(given)
		}
		if err != nil {
			return err
		}
	}
	s.lifted = true
	s.claim.notePenUp()
	return nil
}

// accept takes the reply to the step that was sent. The reply to a move proves
// only that the move before it has ended.
func (s *session) accept(answer reply) error {
	step := s.sent
	s.sent = motion.Step{}
	s.watch.heard()
	if !step.Moves {
		return nil
	}
	if echo, given := answer.position(); given && s.last.Moves && !onCourse(step, echo) {
		s.last = motion.Step{} // the echo may be about that one
		const advice = "so its reach may be less than LINEUS_R_MAX; run `lineus-mcp calibrate reach`"
		return &FirmwareError{step.Code, fmt.Sprintf("reported X%d Y%d Z%d, %s", echo.X, echo.Y, echo.Z, advice)}
	}
	s.confirm()
	s.last = step
	s.at = step.To
	return nil
}

func (s *session) give(points int) {
	if points != s.given {
		s.given = points
		s.progress(s.drawn, s.given)
	}
}

func (s *session) confirm() {
	if s.last.Drawn > s.drawn {
		s.drawn = s.last.Drawn
		s.progress(s.drawn, s.given)
	}
}

// onCourse reports whether an echoed position fits a move. Sources differ on
// when the arm answers, so anywhere along the move will do.
func onCourse(step motion.Step, echo motion.Pos) bool {
	if echo.Z >= motion.Up && max(step.From.Z, step.To.Z) <= motion.MaxDownZ {
		return false
	}
	point := func(p motion.Pos) geom.Point { return geom.Point{X: float64(p.X), Y: float64(p.Y)} }
	return geom.SegmentDist(point(echo), point(step.From), point(step.To)) <= echoSlackMM*motion.UnitsPerMM
}

// lift raises the pen where it is, and learns where that is.
func (s *session) lift(ctx context.Context) (reply, error) {
	answer, err := s.conn.do(ctx, motion.Lift)
	if at, given := answer.position(); given {
		s.at = at
	}
	s.at.Z = motion.Up
	return answer, err
}

// finish leaves the arm safe and closes the link.
func (s *session) finish(ctx context.Context) error {
	defer s.disconnect()
	stopped := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), parkTime)
	defer cancel()
	if !s.lifted && s.conn != nil {
		s.countMoveInFlight(ctx)
		if _, err := s.park(ctx); err != nil {
			s.disconnect()
		}
	}
	// A plot that gave up has just tried to connect; one that was stopped has not.
	if !s.lifted && stopped && s.connect(ctx, true) == nil {
		_, _ = s.park(ctx) // s.lifted has the outcome
	}
	if !s.lifted {
		return ErrPenInDoubt
	}
	return nil
}

// countMoveInFlight gives the move in flight a moment to be answered, so that it counts.
func (s *session) countMoveInFlight(ctx context.Context) {
	if s.conn.unread == 0 {
		return
	}
	if text, err := s.conn.receive(ctx, replyGrace); err == nil && reply(text).ok() {
		_ = s.accept(reply(text)) // a move that went astray just does not count
	}
}

// park lifts the pen and goes home.
func (s *session) park(ctx context.Context) (answer reply, err error) {
	answer, err = s.lift(ctx)
	if err != nil {
		return answer, err
	}
	s.lifted = true
	s.confirm()
	for step := range s.arm.Steps(motion.Program{}, 0, s.at) {
		answer, err = s.conn.step(ctx, step)
		if err != nil {
			return answer, err
		}
	}
	s.claim.notePenUp()
	return answer, nil
}
