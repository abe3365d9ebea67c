package driver

import (
	"context"
	"iter"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// What the person does when the arm is parked for a pen, and once the holder is lowered.
const (
	FittingAdvice = "The arm is parked with the holder up. " +
		"Take the old pen out, and lay a scrap of paper under the holder."
	LoweredAdvice = "The holder is at drawing height. " +
		"Slide the pen down until its nib rests on the scrap, and tighten the screw."
)

// Home lifts the pen, goes home and returns the arm's reply.
func (r *Driver) Home(ctx context.Context) (string, error) {
	answer, err := r.errand(ctx, func(at motion.Pos) iter.Seq[motion.Step] {
		return r.arm.Steps(motion.Program{}, 0, at)
	})
	return string(answer), err
}

// FitPen parks the arm where a pen is fitted. With lower it leaves the holder
// down, and whatever moves the arm next lifts it first.
func (r *Driver) FitPen(ctx context.Context, lower bool) error {
	_, err := r.errand(ctx, func(at motion.Pos) iter.Seq[motion.Step] { return r.arm.FittingSteps(lower, at) })
	return err
}

// Outline follows a line with the pen up, and goes home.
func (r *Driver) Outline(ctx context.Context, outline geom.Stroke) error {
	_, err := r.errand(ctx, func(at motion.Pos) iter.Seq[motion.Step] { return r.arm.OutlineSteps(outline, at) })
	return err
}

// errand lifts the pen, sends a few steps from wherever that is, and returns
// the last reply. It does not wait for another process to finish.
func (r *Driver) errand(ctx context.Context, steps func(at motion.Pos) iter.Seq[motion.Step]) (reply, error) {
	claim, err := r.claim(ctx, false)
	if err != nil {
		return "", err
	}
	defer claim.release()
	s := &session{Driver: r, claim: claim}
	if err := s.connect(ctx, false); err != nil {
		return "", err
	}
	defer s.disconnect()
	answer, err := s.lift(ctx)
	if err != nil {
		return "", err
	}
	lowered := false
	for step := range steps(s.at) {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if step.To.Z <= motion.MaxDownZ {
			lowered = true
			if err := claim.notePenDown(); err != nil {
				return "", err
			}
		}
		answer, err = s.conn.step(ctx, step)
		if err != nil {
			return answer, err
		}
	}
	if !lowered {
		claim.notePenUp()
	}
	return answer, nil
}
