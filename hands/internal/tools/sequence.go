package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

type sequenceArgs struct {
	Steps           []step `json:"steps" min:"1" max:"20" desc:"The actions, in order."`
	StopOnFailure   bool   `json:"stop_on_failure" default:"true" desc:"Skip the remaining steps after one fails."`
	ScreenshotAfter bool   `json:"screenshot_after" default:"true" desc:"End with a screenshot of the main display."`
}

type step struct {
	Tool         string             `json:"tool" desc:"Any tool that acts. Tools that only read, and execute_sequence, cannot be steps."`
	Args         json.RawMessage    `json:"args,omitempty" desc:"That tool's arguments, as an object."`
	Guard        *condition.Awaited `json:"guard,omitempty" desc:"A condition to wait for before this step. If it is not met, the sequence ends."`
	GuardTimeout settings.Millis    `json:"guard_timeout_ms" default:"5000" min:"0" max:"60000" desc:"Milliseconds to wait for the guard."`
}

type sequenceResult struct {
	Results         []any          `json:"results"` // an envelope, or skipped
	Completed       int            `json:"completed"`
	HaltedBy        string         `json:"halted_by,omitempty"`
	GuardEvidence   any            `json:"guard_evidence,omitempty"`
	GuardError      *fault.Error   `json:"guard_error,omitempty"`
	FinalScreenshot *perceive.Shot `json:"final_screenshot,omitempty"`
	ScreenshotError *fault.Error   `json:"screenshot_error,omitempty"`
	ImagesLeftOut   int            `json:"images_left_out,omitempty"`

	images []canvas.Picture
}

var skipped = json.RawMessage(`{"skipped":true}`)

const sequenceTool = "execute_sequence"

func (k *kit) executeSequence() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        sequenceTool,
		Title:       "Run several actions",
		Class:       policy.Act,
		Destructive: true,
		Description: "Runs up to 20 actions with nothing else acting in between, and ends with a screenshot. Every " +
			"step is checked before the " +
			"first runs, and judged by the policy again when its turn comes. The call succeeds even if a step fails: " +
			"read completed, halted_by and each step's result.",
	}, func(in sequenceArgs) (job, error) {
		calls := make([]*call, len(in.Steps))
		for i, s := range in.Steps {
			if s.Tool == sequenceTool {
				return job{}, atStep(i, s.Tool, fault.Invalid("a sequence cannot be a step"))
			}
			calls[i] = k.Prepare(s.Tool, s.Args)
			err := calls[i].Invalid()
			if calls[i].Tool().Class == policy.Read {
				err = fault.Invalid("a tool that only reads cannot be a step").
					Fix("To wait between steps, give the later one a guard.")
			}
			if err != nil {
				return job{}, atStep(i, calls[i].Tool().Name, err)
			}
		}
		// Each guard and each step has a time limit of its own.
		return job{Composite: true, Takes: time.Hour, Run: func(ctx context.Context, c *call) (result, error) {
			return k.runSequence(ctx, c, in, calls)
		}}, nil
	})
}

func atStep(i int, tool string, err error) error {
	e := fault.From(err)
	e.Message = fmt.Sprintf("steps[%d]: %s", i, e.Message)
	e.Details.Step = &i
	e.Details.Tool = tool
	return e
}

func (k *kit) runSequence(ctx context.Context, c *call, in sequenceArgs, calls []*call) (result, error) {
	if i, err := c.Foresee(ctx, calls); err != nil {
		return result{}, atStep(i, in.Steps[i].Tool, err)
	}
	var out sequenceResult
	for i, s := range in.Steps {
		if out.HaltedBy == "" && s.Guard != nil {
			k.guard(ctx, s, &out)
		}
		if out.HaltedBy != "" {
			out.Results = append(out.Results, skipped)
		} else {
			out.add(calls[i].Run(ctx), in.StopOnFailure)
		}
		if err := k.Stopped(ctx); err != nil {
			return result{}, atStep(i, s.Tool, err)
		}
	}
	if in.ScreenshotAfter {
		k.finalScreenshot(ctx, &out)
	}
	images := out.fitImages()
	return result{Fields: out, Images: images}, nil
}

func (k *kit) guard(ctx context.Context, s step, out *sequenceResult) {
	ctx, cancel := context.WithTimeout(ctx, s.GuardTimeout.Duration()+dispatch.Patience)
	defer cancel()
	outcome, err := k.checker.Wait(ctx, *s.Guard, s.GuardTimeout.Duration())
	if err != nil {
		out.HaltedBy = "guard"
		out.GuardError = fault.From(err)
	} else if !outcome.Met {
		out.HaltedBy = "guard"
		out.GuardEvidence = outcome.Evidence
	}
	k.FollowFocus(ctx)
}

func (r *sequenceResult) add(e dispatch.Envelope, stopOnFailure bool) {
	r.Results = append(r.Results, e)
	r.images = append(r.images, e.Images...)
	if e.Error == nil {
		r.Completed++
	} else if stopOnFailure {
		r.HaltedBy = "failure"
	}
}

// finalScreenshot keeps to the policy for screenshots. Its failure must not
// hide what the steps did.
func (k *kit) finalScreenshot(ctx context.Context, out *sequenceResult) {
	ctx, cancel := context.WithTimeout(ctx, dispatch.Patience)
	defer cancel()
	var shot perceive.Shot
	err := k.Prepare("screenshot", nil).Clear(ctx)
	if err == nil {
		k.AwaitReaction(ctx)
		k.FollowFocus(ctx)
		shot, err = k.shoot(ctx, screenshotArgs{Format: bitmap.PNG, Fresh: true})
	}
	if err != nil {
		out.ScreenshotError = fault.From(err)
		return
	}
	out.FinalScreenshot = &shot
	out.images = append([]canvas.Picture{shot.Picture}, out.images...)
}

// fitImages returns the pictures that one result has room for, and counts the rest.
func (r *sequenceResult) fitImages() []canvas.Picture {
	room := canvas.MaxBytes
	for i, p := range r.images {
		room -= len(p.Data)
		if room < 0 {
			r.ImagesLeftOut = len(r.images) - i
			return r.images[:i]
		}
	}
	return r.images
}
