package tools

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type inWindow struct {
	Window string `json:"window,omitempty" min:"1" max:"300" desc:"A window's ref, title or app; the focused one if absent."`
}

// aimAtRefOrWindow aims at the app of an element or, without ref, of a window. A
// window that is not there yet is judged when it is reached.
func (k *kit) aimAtRefOrWindow(ref, window string) func(context.Context) ([]*desktop.App, error) {
	return func(ctx context.Context) ([]*desktop.App, error) {
		if ref != "" {
			e, err := k.Driver.Locate(ctx, ref)
			return []*desktop.App{&e.App}, err
		}
		w, err := k.Observer.WindowOrFocused(ctx, window)
		if notFound(err) {
			return nil, nil
		}
		return []*desktop.App{&w.App}, err
	}
}

// part is a window, or one element of one.
type part struct {
	inWindow
	Ref string `json:"ref,omitempty" min:"1" max:"500" desc:"Only this element, with what it holds."`
}

// look makes a job that reads a part, with one function for each kind.
func (k *kit) look(
	in part,
	ofWindow func(context.Context, perceive.Window) (any, error),
	ofElement func(context.Context, desktop.Located) (any, error),
) (job, error) {
	if in.Ref != "" && in.Window != "" {
		return job{}, fault.Invalid("give window or ref, not both")
	}
	readWindow := func(ctx context.Context, c *call) (result, error) {
		w, err := k.Observer.WindowOrFocused(ctx, in.Window)
		if err != nil {
			return result{}, err
		}
		if err := c.Permit(&w.App); err != nil {
			return result{}, err
		}
		fields, err := ofWindow(ctx, w)
		return result{Fields: fields}, err
	}
	readElement := func(ctx context.Context, _ *call) (result, error) {
		e, err := k.Driver.Locate(ctx, in.Ref)
		if err != nil {
			return result{}, err
		}
		fields, err := ofElement(ctx, e)
		return result{Fields: fields}, err
	}
	if in.Ref != "" {
		return job{Aim: k.aimAtRefOrWindow(in.Ref, ""), Run: readElement}, nil
	}
	return job{Aim: k.aimAtRefOrWindow("", in.Window), Run: readWindow}, nil
}

func (k *kit) snapshot() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "snapshot",
		Title:      "Outline a window",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Sees:       dispatch.SeesFocus,
		Description: "Outlines a window, one element a line: [ref] role 'name' = 'value' states. " +
			"A ref lasts as long as its element. To see (more inside), give that ref. " +
			"For an app without elements it gives the text read from pixels, each line with its x,y in points.",
	}, func(in part) (job, error) {
		return k.look(in,
			func(ctx context.Context, w perceive.Window) (any, error) { return k.Observer.Snapshot(ctx, w) },
			func(ctx context.Context, e desktop.Located) (any, error) { return k.Observer.SnapshotOf(ctx, e) },
		)
	})
}

type readTextArgs struct {
	part
	Range  string `json:"range,omitempty" min:"1" max:"30" desc:"A spreadsheet's cells, such as A1:D20."`
	Offset int    `json:"offset" default:"0" min:"0" max:"10000000" desc:"The next_offset of the call before."`
}

func (k *kit) readText() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "read_text",
		Title:      "Read a document",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Description: "Reads a window's page, document, terminal with its scrollback, or sheet (tabs between cells) " +
			"in reading order, on screen or not. next_offset says that there is more. " +
			"For an app without elements it reads the pixels, and says recognized.",
	}, func(in readTextArgs) (job, error) {
		request := perceive.PassageRequest{Offset: in.Offset}
		if in.Range != "" {
			cells, err := perceive.ParseRange(in.Range)
			if err != nil {
				return job{}, err
			}
			request.Cells = &cells
		}
		return k.look(in.part,
			func(ctx context.Context, w perceive.Window) (any, error) { return k.Observer.Passage(ctx, w, request) },
			func(ctx context.Context, e desktop.Located) (any, error) {
				return k.Observer.PassageOf(ctx, e, request)
			},
		)
	})
}
