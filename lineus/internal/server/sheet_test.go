package server_test

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

const twoPens = `{"pens": "color", "svg": "<svg viewBox='0 0 80 45'>` +
	`<path d='M0 5H80' stroke='red'/><path d='M0 25H80' stroke='blue'/><path d='M0 45H80' stroke='red'/></svg>"}`

func (d desk) draw(tool, args string) job { return d.wait(mcptest.Get[job](d.Client, tool, args).ID) }

func (d desk) resume(id string) job { return d.draw("resume_job", fmt.Sprintf(`{"job_id": %q}`, id)) }

// pixels counts a picture's pixels of one colour.
func pixels(t *testing.T, picture canvas.Picture, want color.RGBA) (count int) {
	img, err := picture.Decode(1 << 24)
	require.NoError(t, err)
	for y := range picture.Height {
		for x := range picture.Width {
			if color.RGBAModel.Convert(img.At(x, y)) == want {
				count++
			}
		}
	}
	return count
}

func TestTwoPensMakeTwoPassesAndTheSheetShowsBoth(t *testing.T) {
	d := open(t, simulator.Options{StaysPut: true})
	waiting := d.draw("draw_svg", twoPens)
	assert.Equal(t, "waiting", waiting.State)
	assert.Contains(t, string(waiting.WaitingFor), "blue")
	assert.Len(t, d.sim.Ink(), 2)

	d.OK("fit_pen", `{"lower": true}`)
	assert.Equal(t, motion.Pos{X: 1250, Z: 300}, d.sim.Pen())
	assert.Equal(t, "done", d.resume(waiting.ID).State)
	assert.Len(t, d.sim.Ink(), 4, "three lines, and the dot from fitting")
	sheet := d.OK("get_sheet", nil).Pictures[0]
	red, blue := pixels(t, sheet, color.RGBA{R: 255, A: 255}), pixels(t, sheet, color.RGBA{B: 255, A: 255})
	require.Positive(t, blue)
	assert.InDelta(t, 2, float64(red)/float64(blue), 0.5)
}

func TestThePersonIsAskedBeforeAWaitingJobGoesOn(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, client mcpclient.Options) {
		replies := make(chan mcpclient.Reply, 1)
		client.Answer = func(form mcpclient.Form) mcpclient.Reply {
			assert.Contains(t, form.Message, "blue")
			return <-replies
		}
		d := openFor(t, client, simulator.Options{})
		id := d.draw("draw_svg", twoPens).ID
		for _, no := range []string{"decline", "cancel", "accept"} { // the last with its box unticked
			replies <- mcpclient.Reply{Action: no}
			assert.Contains(t, d.Fails("resume_job", fmt.Sprintf(`{"job_id": %q}`, id)), "still waits")
			assert.Len(t, d.sim.Ink(), 2)
		}
		replies <- mcpclient.Reply{Action: "accept", Values: map[string]any{"ready": true}}
		assert.Equal(t, "done", d.resume(id).State)

		id = d.draw("draw_svg", twoPens).ID
		assert.Equal(t, "done", d.draw("resume_job", fmt.Sprintf(`{"job_id": %q, "ask": false}`, id)).State)
	})
}

func TestThreePlaceCardsGetThreeSheets(t *testing.T) {
	queued := make(chan struct{})
	letGo := sync.OnceFunc(func() { close(queued) })
	defer letGo()
	d := open(t, simulator.Options{Fault: func(int, string) simulator.Fault {
		<-queued
		return simulator.None
	}})
	cards := []job{mcptest.Get[job](d.Client, "draw_text", `{"text": "Ada"}`)}
	for _, name := range []string{"Grace", "Edsger"} {
		refusal := d.Fails("draw_text", fmt.Sprintf(`{"text": %q}`, name))
		assert.Contains(t, refusal, `sheet \"new\"`)
		assert.Contains(t, refusal, `sheet \"same\"`)
		cards = append(cards, mcptest.Get[job](d.Client, "draw_text", fmt.Sprintf(`{"text": %q, "sheet": "new"}`, name)))
	}
	letGo()
	for i, card := range cards {
		state := d.wait(card.ID)
		if i > 0 {
			assert.JSONEq(t, `{"paper": true}`, string(state.WaitingFor))
			state = d.resume(card.ID)
		}
		assert.Equal(t, "done", state.State)
		assert.Len(t, d.sim.ChangePaper(), card.Strokes)
		assert.Len(t, mcptest.Get[struct{ Jobs []job }](d.Client, "get_sheet", nil).Jobs, 1)
	}
}

func TestAfterIdlingADrawingGoesAheadAndItsPreviewShowsTheSheet(t *testing.T) {
	d := open(t, simulator.Options{})
	d.draw("draw_paths", `{"paths": [[[0, 20], [80, 20]]]}`)
	const across = `"paths": [[[40, 0], [40, 45]]]`
	pale := color.RGBA{190, 200, 215, 255}
	over := d.OK("preview_paths", `{`+across+`}`)
	assert.Greater(t, pixels(t, over.Pictures[1], pale), 4000)
	require.Len(t, figures(t, over).Findings, 1)
	assert.EqualValues(t, "overprint", figures(t, over).Findings[0].Kind)
	assert.InDeltaSlice(t, []float64{40, 20}, figures(t, over).Findings[0].AtMM[:], 0.7)

	fresh := d.OK("preview_paths", `{"sheet": "new", `+across+`}`)
	assert.Zero(t, pixels(t, fresh.Pictures[1], pale))
	assert.Empty(t, figures(t, fresh).Findings)
	assert.Equal(t, "done", d.draw("draw_paths", `{`+across+`}`).State)
}

func TestADryRunShowsThePlaceAndLeavesNoInk(t *testing.T) {
	d := open(t, simulator.Options{})
	assert.Empty(t, mcptest.Get[job](d.Client, "draw_paths", `{"paths": [[[10,5],[30,25]]], "dry_run": true}`).ID)
	corners := []string{"G01 X800 Y-600 Z1000", "G01 X800 Y-200 Z1000", "G01 X1200 Y-200 Z1000", "G01 X1200 Y-600 Z1000"}
	assert.Subset(t, d.sim.Commands(), corners)
	assert.Empty(t, d.sim.Ink())
	assert.Nil(t, mcptest.Get[status](d.Client, "get_status", nil).LastJob)
}

func TestABatchHasOneBaselineAndAnyRowCanBeRedrawn(t *testing.T) {
	d := open(t, simulator.Options{})
	require.NoError(t, os.MkdirAll(filepath.Join(d.home, "files"), 0o700))
	const guests = "\ufeffName;Table\r\nHana;1\r\n\"Hjalmygg; Éy\";2\r\nH{table}\\\"}]};3\r\n"
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "files", "guests.csv"), []byte(guests), 0o600))
	const card = `"file": "guests.csv", "order": "asis",
		"scene": {"shapes": [{"text": ["{name}", "Hall {table}"], "align": "center", "box": [5, 5, 70, 35]}]}`
	assert.Len(t, d.OK("preview_batch", `{`+card+`}`).Pictures, 1)

	var sheets [][][]motion.Pos
	state := d.draw("draw_batch", `{`+card+`}`)
	for state.State == "waiting" {
		assert.Contains(t, state.Hint, fmt.Sprintf("fresh paper for row %d", len(sheets)+2))
		sheets = append(sheets, d.sim.ChangePaper())
		state = d.resume(state.ID)
	}
	sheets = append(sheets, d.sim.ChangePaper())
	require.Len(t, sheets, 3)
	stem := func(sheet [][]motion.Pos) geom.Rect { // of the first H
		return motion.Default().OnPage(motion.Program{Strokes: sheet})[0].Bounds()
	}
	foot := func(sheet [][]motion.Pos) float64 { // of the second line
		return geom.Bounds(motion.Default().OnPage(motion.Program{Strokes: sheet})).Max.Y
	}
	for _, sheet := range sheets[1:] {
		assert.InDelta(t, stem(sheets[0]).Max.Y, stem(sheet).Max.Y, 0.1)
		assert.InDelta(t, stem(sheets[0]).Min.Y, stem(sheet).Min.Y, 0.1)
		assert.InDelta(t, foot(sheets[0]), foot(sheet), 0.1)
	}

	assert.Equal(t, "done", d.draw("draw_batch", `{"only": [1], `+card+`}`).State)
	assert.Equal(t, sheets[0], d.sim.Ink())
}
