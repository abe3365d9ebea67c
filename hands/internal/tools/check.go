package tools

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

type waitArgs struct {
	Condition *condition.Awaited `json:"condition,omitempty" desc:"What to wait for, such as {\"type\": \"window_present\", \"title\": \"Save\"}."`
	Duration  *settings.Millis   `json:"duration_ms,omitempty" min:"0" max:"60000" desc:"Milliseconds to pause, in place of a condition."`
	Timeout   settings.Millis    `json:"timeout_ms" default:"10000" min:"0" max:"120000" desc:"Milliseconds after which a condition is given up. Many clients abandon a call after 60 s."`
}

func (k *kit) wait() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "wait",
		Title:      "Wait for the desktop",
		Class:      policy.Read,
		Idempotent: true,
		Description: "Waits until a condition holds, or pauses for duration_ms; give exactly one. Running out of time is not an error: " +
			"met is false, and evidence says what was there. screen_stable compares every pixel but a blinking text cursor's.",
	}, func(in waitArgs) (job, error) {
		if count(in.Condition != nil, in.Duration != nil) != 1 {
			return job{}, fault.Invalid("give exactly one of condition and duration_ms")
		}
		if in.Duration != nil {
			in.Condition = &condition.Awaited{Condition: condition.Condition{Type: "duration", Duration: *in.Duration}}
			in.Timeout = *in.Duration
		}
		return job{Takes: in.Timeout.Duration(), Run: func(ctx context.Context, _ *call) (result, error) {
			outcome, err := k.checker.Wait(ctx, *in.Condition, in.Timeout.Duration())
			return result{Fields: outcome}, err
		}}, nil
	})
}

type verifyArgs struct {
	Expect   condition.Expected `json:"expect" desc:"What should be so, such as {\"type\": \"text_present\", \"text\": \"Saved\"}."`
	Baseline string             `json:"baseline_screenshot_id,omitempty" max:"64" desc:"The earlier screenshot that region_changed and region_unchanged compare with."`
}

func (k *kit) verify() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "verify",
		Title:      "Check the desktop",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Description: "Checks once, without waiting, whether the desktop is as expected. A failed check is not an error: see passed, " +
			"failed_clauses and evidence. clipboard_contains is sensitive, like clipboard_get, and may need the person's confirmation.",
	}, func(in verifyArgs) (job, error) {
		if in.Baseline == "" && in.Expect.Uses("region_changed", "region_unchanged") {
			return job{}, fault.Invalid("region_changed and region_unchanged need baseline_screenshot_id").
				Fix("Take a screenshot before the action.")
		}
		readsClipboard := in.Expect.Uses("clipboard_contains")
		return job{
			Sensitive: readsClipboard,
			NoSecure:  readsClipboard,
			Run: func(ctx context.Context, _ *call) (_ result, err error) {
				var baseline perceive.Shot
				if in.Baseline != "" {
					baseline, err = k.Observer.Recall(in.Baseline)
					if err != nil {
						return result{}, err
					}
				}
				verdict, err := k.checker.Verify(ctx, in.Expect, baseline)
				return result{Fields: verdict}, err
			},
		}, nil
	})
}
