package direct

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func (t *tools) waitTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name: "scanner_wait_for_scan", Title: "Wait for the scan", Hints: reads,
		Description: "Waits until the scanner is idle, and reports the scan that was filed and whether it is whole. " +
			"A dome takes two minutes or more, and colour 150 s on top: while done is false, call again.",
	}, t.wait)
}

type waitArgs struct {
	TimeoutS *int    `json:"timeout_s,omitempty" desc:"Seconds to wait, clamped to 1 to 7200. Left out, it is 40, since many clients give up at 60."`
	PollS    float64 `json:"poll_s" default:"2" desc:"Seconds between looks, clamped to 0.5 to 30."`
}

type waited struct {
	Done     bool            `json:"done"`
	TimedOut bool            `json:"timed_out"`
	ElapsedS float64         `json:"elapsed_s"`
	Last     *taskSummary    `json:"last" desc:"The task as this call last saw it, or null."`
	Outcome  scanner.Outcome `json:"outcome,omitempty" desc:"Of the latest scan: whole, colour cancelled, partial, unconfirmed, nothing filed, or no scan seen."`
	Scan     *scanRecord     `json:"scan,omitempty" desc:"The scan that was filed."`
	Note     string          `json:"note,omitempty"`
	origin
}

var outcomeNotes = map[scanner.Outcome]string{
	scanner.NoneSeen: "The scanner is idle, and this server has seen no scan run; see scanner_scans.",
	scanner.NothingFiled: "The task ended and filed nothing: it was cancelled, or failed, before the sweep. " +
		"See scanner_errors.",
	scanner.NoColour: "The points are whole, but the task was cancelled before its colour photos were done.",
	scanner.Partial:  "The sweep was stopped early, so the scan holds only the points taken until then. Scan again.",
	scanner.Unconfirmed: "A scan was filed, but the end of its sweep was not seen. " +
		"Download it, which judges from the file.",
}

func (t *tools) wait(ctx context.Context, args waitArgs) (waited, error) {
	start, timeout := time.Now(), mcpserver.MaxWait
	if args.TimeoutS != nil {
		timeout = time.Duration(min(max(*args.TimeoutS, 1), 7200)) * time.Second
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	pause := time.Duration(min(max(args.PollS, 0.5), 30) * float64(t.tracker.Second))
	last, err := t.untilIdle(limited, pause)
	w := waited{Done: err == nil, Last: last, ElapsedS: geom.Round(time.Since(start).Seconds(), 1), origin: t.origin()}
	if errors.Is(err, context.DeadlineExceeded) {
		w.TimedOut, w.Note = true, "The scanner is not yet known to be idle; call again."
		return w, nil
	}
	if err != nil {
		return w, err
	}
	outcome, scan := t.tracker.Outcome()
	w.Outcome = outcome
	w.Note = outcomeNotes[outcome]
	if scan != nil {
		t.confirm(ctx, *scan, &w)
		w.Scan = new(t.recordOf(*scan))
	}
	return w, err
}

// judgingTime is how long a wait may spend on fetching a file, on top of its own time.
const judgingTime = 15 * time.Second

// confirm lets the file decide where the end of the sweep was not seen.
func (t *tools) confirm(ctx context.Context, scan scanner.Scan, w *waited) {
	if w.Outcome != scanner.Unconfirmed && w.Outcome != scanner.Partial {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, judgingTime)
	defer cancel()
	coverage, err := t.judgeOnScanner(ctx, scan.UUID)
	switch {
	case err != nil && w.Outcome == scanner.Partial:
		t.rememberPartial(scan.File, true)
	case err != nil:
	case coverage.Whole():
		w.Outcome = scanner.Whole
		w.Note = "The end of the sweep was not seen, but the file covers all of it. Colour photos may be missing."
	default:
		w.Outcome = scanner.Partial
		w.Note = partialNote(coverage)
	}
}

// untilIdle rides out a few looks that fail, since the scan goes on regardless.
func (t *tools) untilIdle(ctx context.Context, pause time.Duration) (last *taskSummary, _ error) {
	const patience = 5
	var failures []error
	for {
		sight, err := t.tracker.Look(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			failures = append(failures, err)
		case sight.Idle:
			return last, nil
		default:
			failures = nil
			if len(sight.Tasks) > 0 {
				last = new(summaryOf(sight.Tasks[0]))
			}
			mcpserver.Progress(ctx, geom.Round(100*sight.Share, 1), 100, "scanning")
		}
		if len(failures) == patience || len(failures) > 0 && last == nil && ctx.Err() != nil {
			return last, errors.New(explain(failures[len(failures)-1]) + " (A scan that was running goes on.)")
		}
		if ctx.Err() != nil {
			return last, ctx.Err()
		}
		_ = clock.Sleep(ctx, pause) // one last look follows a cancellation
	}
}
