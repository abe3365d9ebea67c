package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/shared/cli"
)

const demoSVG = `<svg viewBox="0 0 80 45" stroke="black" fill="white">
<circle cx="65" cy="13" r="8" fill="gold"/>
<path d="M38 4V30H20Q33 20 38 4zM41 8Q53 18 55 30H41z"/>
<path d="M17 33H59L51 43H26z" fill="sienna"/>
<path d="M4 39q4.5-4 9 0t9 0 9 0 9 0 9 0 9 0 9 0 9 0V44H4z"/>
</svg>`

func demo(_ context.Context, t *cli.Tour) error {
	t.Start("LINEUS_MOCK=1", "LINEUS_MOCK_SPEED=100")

	var fox json.RawMessage
	t.Call("get_example", map[string]string{"name": "geometric_fox"}, &fox)
	t.Save(t.Call("preview_scene", map[string]json.RawMessage{"scene": fox}, nil), "", "scene-preview.png")
	t.Say("Previewed the example scene geometric_fox.")

	boat := map[string]string{"svg": demoSVG, "frame": "canvas", "fills": "hatch"}
	t.Save(t.Call("preview_svg", boat, nil), "svg-plan.png", "svg-preview.png")
	var job struct {
		drawing.Report
		ID       string `json:"job_id"`
		State    string `json:"state"`
		Progress string `json:"progress"`
	}
	t.Call("draw_svg", boat, &job)
	t.Say(
		"Previewed an SVG and sent it to the simulated arm: %d strokes, about %.0f s on a real one.",
		job.Strokes,
		job.EstimatedS,
	)
	t.Call("get_job", json.RawMessage(fmt.Sprintf(`{"job_id": %q, "wait_s": 40}`, job.ID)), &job)
	if t.Err() == nil && job.State != "done" {
		return fmt.Errorf("job %s is %s", job.ID, job.State)
	}
	t.Say("Job %s is done: %s points.", job.ID, job.Progress)
	t.Save(t.Call("get_sheet", nil, nil), "sheet.png")
	return nil
}
