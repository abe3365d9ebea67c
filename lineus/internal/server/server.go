// Package server declares the Line-us tools and resources.
package server

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
)

const instructions = "You control a Line-us, a small pen arm. Ink is permanent: always preview first, and trust the " +
	"simulated picture over the diagnostic one. draw_* tools start a job and return at once; jobs run one at a time. " +
	"Follow one with get_job and wait_s, stop it with abort, finish it with resume_job. A job that is waiting needs " +
	"the person to change the pen or paper: tell them, and call resume_job when they have. For a separate card, give " +
	"sheet \"new\"; for many, use draw_batch." + `

Coordinates are [u, v] in mm from the page's top-left, u right, v down. The page is 80 x 45; the arm reaches a little
beyond (get_status). A drawing out of reach or over 20,000 points is refused.

Prefer scenes to lists of points. Read get_example("guide") once, and start from an example.

To draw well:
- Build figures from long smooth contours and short open details, not stock circles and boxes. A person is 6 to 6.5
  heads tall. Let lines stop short of what they meet.
- Lay tall subjects on their side to use the 80 mm.
- Nothing under 2 mm survives; an eye needs 2.5 mm. Lines nearer than 1.15 mm fuse. Solid black is a fill at 0.45 mm.
- Each lift leaves a tick, so use few strokes. One-line art is one designed path.
- For a photo use sketch; trace is for line art.
- Use occlude for overlaps and join for meshes.
- Look at a doodles sheet before you pick one. Choose fonts by aperture (list_fonts).
- Fix what the findings report, and preview again.`

var (
	local   = mcpserver.Hints{ReadOnly: true, Idempotent: true}
	looking = mcpserver.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true}
	moving  = mcpserver.Hints{Idempotent: true, OpenWorld: true}
	inking  = mcpserver.Hints{OpenWorld: true}
)

type tools struct {
	*settings.Settings
	*device.Plotter
	compiler *scene.Compiler
	homing   *lifetime.Group
}

// New builds the server without touching the arm.
func New(_ context.Context, s *settings.Settings) (*mcpserver.Server, error) {
	plotter, err := device.Open(s.Link, s.Arm)
	if err != nil {
		return nil, err
	}
	t := &tools{Settings: s, Plotter: plotter, compiler: s.Compiler(), homing: lifetime.New()}
	all := slices.Concat(t.drawingTools(), t.batchTools(), t.libraryTools(), t.jobTools(), t.sheetTools(), t.armTools())
	go t.removeDeadParts()
	served := mcpserver.New(mcpserver.Config{
		Name:         "lineus",
		Instructions: instructions,
		Tools:        mcpserver.Abridge(all),
		Audit:        audit.New(string(s.AuditPath)),
		Halt:         t.halt,
		ErrorText:    errorText,
	})
	addResources(served.MCP())
	return served, nil
}

// removeDeadParts clears up after processes that were killed as they wrote.
func (t *tools) removeDeadParts() {
	cache := string(t.Cache)
	for _, dir := range []string{
		string(t.FilesDir), t.JobsDir, filepath.Dir(string(t.Preview)),
		filepath.Join(cache, "fonts"), filepath.Join(cache, "quickdraw"),
	} {
		filedir.RemoveDeadParts(dir)
	}
}

func (t *tools) halt(ctx context.Context) error {
	// The jobs first: a homing may be waiting its turn behind one.
	if err := t.Jobs.Close(ctx); err != nil {
		return err
	}
	t.homing.Stop()
	t.homing.Wait(ctx)
	return t.Close(ctx)
}

type failure struct {
	Error    string   `json:"error"`
	Examples []string `json:"examples,omitempty"`
}

// sceneError is the one failure that is plain text.
type sceneError struct{ error }

func errorText(err error) string {
	if _, plain := errors.AsType[sceneError](err); plain {
		return "scene error: " + err.Error()
	}
	text, _ := schema.Marshal(failure{Error: err.Error()}) // strings always encode
	return string(text)
}
