//go:build !race

package web_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const sizeStep = `[[steps]]
	id = 'size'
	kind = 'person'
	instructions = 'Check it with a tape.'
	needs = ['width_mm', 'height_mm']
`

func (s *site) awaitStep(run, id string) api.Run {
	return await(s, "GET "+run, func(r api.Run) bool {
		return r.WaitingFor != nil && *r.WaitingFor == api.ForInput && *r.CurrentStepID == id
	})
}

func (s *site) proposeWidth(run string, mm float64, note string) {
	s.awaitStep(run, "size")
	input := api.Object{"width_mm": mm, "height_mm": 2 * mm}
	ask[api.Run](s, "POST "+run+"/propose", api.StepAnswer{StepID: "size", Input: input, Note: note})
}

func TestWhatIsTypedStaysAndYesIsATap(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	run := s.startRun(sizeStep + `[[steps]]
		id = 'look'
		kind = 'person'
		instructions = 'Does the preview show the whole room?'
		needs = ['complete']`)
	s.proposeWidth(run, 737, "")
	p := s.signedIn(s.PersonToken)
	p.fill("[name=width_mm]", "1,745")
	p.tap("Confirm")
	p.see("write 1745 or 1.745")
	p.fill("[name=width_mm]", "745,5 mm")
	p.lose("write 1745")
	s.proposeWidth(run, 740, "On second thoughts")
	p.see("On second thoughts")
	p.look("proposal")
	p.tap("Confirm")

	p.see("the whole room?")
	p.tap("Confirm")
	p.see("Complete needs an answer")
	p.tap("No")
	p.look("yes-or-no")
	p.tap("Confirm")
	done := s.awaitRun(run)
	assert.Equal(t, 745.5, done.Steps[0].Output["width_mm"])
	assert.Equal(t, 1480.0, done.Steps[0].Output["height_mm"], "a field that was left alone follows the proposal")
	assert.Equal(t, false, done.Steps[1].Output["complete"])
	p.see("person corrected width (mm) from 740 to 745.5")
}

func TestAWindowIsMarkedMeasuredAndCorrected(t *testing.T) {
	room := world.Room()
	s := newSite(t, scannersim.Options{World: room}, "Study")
	p := s.signedIn(s.PersonToken)
	request := api.RunRequest{
		RecipeID:  "window-measurement",
		ProjectID: s.project,
		Inputs:    api.Object{"purpose": "blinds"},
	}
	run := "/runs/" + ask[api.Run](s, "POST /runs", request).RunID
	p.tap("Approve this and the rest")
	marking := s.awaitStep(run, "box")
	p.see("Mark the window")
	p.until("!document.querySelector('#asks .ask')") // marking is the agent's step, unless the person takes it
	p.tap("Answer for the agent")
	p.tap("Confirm")
	p.see("Tap two opposite corners in the picture first")
	p.look("run")

	p.pinchAndDrag()
	box := s.windowBox(room, fmt.Sprint(marking.Steps[0].Output["scan_id"]))
	p.touchPixel(box.X1, box.Y0)
	p.touchPixel(box.X0, box.Y1)
	assert.Greater(t, evaluate[float64](p, "document.querySelector('.marked').offsetWidth"), 44.0, "a finger's width")
	p.look("marked")
	p.tap("Confirm")
	marked := s.awaitStep(run, "confirm").Steps[1].Output["box"].(api.Object)
	for edge, want := range map[string]int{"x0": box.X0, "y0": box.Y0, "x1": box.X1, "y1": box.Y1} {
		assert.InDelta(t, want, marked[edge], 1, edge)
	}

	p.fill("[name=opening_width_mm]", "1234")
	p.look("confirm")
	p.tap("Confirm")
	done := s.awaitRun(run)
	require.Equal(t, api.Succeeded, done.State)
	require.Len(t, done.Interventions.Corrections, 1)
	assert.Equal(t, 1, done.Interventions.Approvals)
	p.see("1234 × ")
	p.see(fmt.Sprintf("person corrected opening width (mm) from %v to 1234", done.Interventions.Corrections[0].Proposed))
	p.look("result")
	assert.True(t, evaluate[bool](p, `(() => {
		const outline = document.querySelector('#work .marked');
		const box = outline.getBoundingClientRect(), pane = outline.closest('.pane').getBoundingClientRect();
		return box.left > pane.left && box.right < pane.right && box.top > pane.top && box.bottom < pane.bottom;
	})()`), "the window that was measured is in view")

	p.tap("Scans")
	p.see("Close-up")
	assert.Regexp(t, `Close-up, STD_L2 · [1-9][\d,]* points`, p.text())
	p.tap("Show the site in 3D")
	p.until(drawnWhole)
	p.makeInFeet()
	p.saveReport().checkReport()
}

// pinchAndDrag spreads two fingers on the preview to twice their distance, and then drags it with one.
func (p *phone) pinchAndDrag() {
	const pane = "document.querySelector('details .pane')"
	y := evaluate[float64](p, "%[1]s.scrollIntoView({block: 'center'}), %[1]s.getBoundingClientRect().y + 100", pane)
	width := evaluate[float64](p, pane+".scrollWidth")
	const held = "(200 - %[1]s.getBoundingClientRect().x + %[1]s.scrollLeft) / %[1]s.scrollWidth"
	between := evaluate[float64](p, held, pane)
	p.fingers(input.DispatchTouchEventTypeTouchStart, time.Now(), point{150, y}, point{250, y})
	for _, more := range []float64{20, 35, 50} {
		p.fingers(input.DispatchTouchEventTypeTouchMove, time.Now(), point{150 - more, y}, point{250 + more, y})
	}
	p.fingers(input.DispatchTouchEventTypeTouchEnd, time.Now())
	p.until("Math.abs(%s.scrollWidth - %f) < 4 && visualViewport.scale === 1", pane, 2*width)
	assert.InDelta(p.t, between, evaluate[float64](p, held, pane), 0.005, "what is between the fingers stays there")

	left := evaluate[float64](p, pane+".scrollLeft")
	p.fingers(input.DispatchTouchEventTypeTouchStart, time.Now(), point{300, y})
	for _, x := range []float64{270, 200, 100} {
		p.fingers(input.DispatchTouchEventTypeTouchMove, time.Now(), point{x, y})
	}
	p.until("%s.scrollLeft > %f + 100", pane, left)
	p.fingers(input.DispatchTouchEventTypeTouchCancel, time.Now()) // so that it does not glide on
	assert.False(p.t, evaluate[bool](p, "Boolean(document.querySelector('.marked'))"), "neither is a tap")
}

// touchPixel pans the preview to one of its pixels, and taps that.
func (p *phone) touchPixel(x, y int) {
	p.touch(evaluate[point](p, `(async () => {
		const image = document.querySelector('details img'), pane = image.closest('.pane');
		const scale = image.clientWidth / image.naturalWidth, x = %d * scale, y = %d * scale;
		pane.scrollIntoView({block: 'center'});
		pane.scrollTo(x - pane.clientWidth / 2, y - pane.clientHeight / 2);
		await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		const box = image.getBoundingClientRect();
		return [box.x + x, box.y + y];
	})()`, x, y), time.Now())
}

// windowBox returns the room's first window in a dome's preview.
func (s *site) windowBox(room *world.World, scanID string) api.Box {
	onePixel := api.AimRequest{ReferenceScanID: scanID, Box: api.Box{X1: 1, Y1: 1}, MarginRad: new(0.0)}
	aim := ask[api.Aim](s, "POST /aim", onePixel)
	tripod, _ := s.Scanner.TripodOf(scanID)
	width, height := aim.PreviewSize[0], aim.PreviewSize[1]
	view := station.View{
		Width:   width,
		Height:  height,
		StartHA: aim.Window.StartHA,
		Axes:    tripod.Axes(),
		SpanHA:  aim.Window.DeltaHA * float64(width),
		SpanVA:  aim.Window.DeltaVA * float64(height),
	}
	wall := room.Walls[slices.IndexFunc(room.Walls, func(w world.Wall) bool { return len(w.Windows) > 0 })]
	w := wall.Windows[0]
	back := tripod.Pose.Inverse().Motion()
	x0, y0, _ := view.Pixel(back.Point(wall.Face().At(w.X - 0.3).At(w.Z + w.Height + 0.4)))
	x1, y1, _ := view.Pixel(back.Point(wall.Face().At(w.X + w.Width + 0.3).At(w.Z - 0.4)))
	return api.Box{X0: int(x0), Y0: int(y0), X1: int(x1), Y1: int(y1)}
}
