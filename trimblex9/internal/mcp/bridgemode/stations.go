package bridgemode

import (
	"context"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) stationTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		patient(t, reads(
			"scanner_coverage",
			"Coverage of a scan",
			"How densely one scan saw its surroundings, with a picture from above: "+
				"green to orange from fine to sparse, and red for shadow.",
		), t.coverage),
		patient(t, reads(
			"scanner_plan_station",
			"Plan the next station",
			"Ranks up to three spots for the next station, each with its pixel in the preview and a landmark near it. "+
				"They can be walked to, and share enough with this "+
				"station to be registered. Give a target_id, or a subject's columns, to plan for that rather than for the largest "+
				"shadow. Normally take the first. xy_m is in the frame of this scan, with its scanner at the origin; "+
				"project_xy_m is in the project frame.",
		), t.planStation),
		patient(t, writes(
			"scanner_propose_station",
			"Propose the next station",
			"Draws where the tripod goes next on a scan's preview, for the person. "+
				"Look at the picture, and propose again if the landmark or the tripod is misplaced. "+
				"Give the way by landmarks and station numbers: never coordinates, compass directions, left or right. "+
				"Then wait until the person says that they have moved.",
		), t.proposeStation),
	}
}

func (t *tools) coverage(ctx context.Context, in scanArg) (mcpserver.Content, error) {
	reply, err := t.slow.JSON(ctx, to(route.Coverage, in.ScanID), nil)
	if err != nil {
		return nil, err
	}
	return t.illustrated(ctx, reply, to(route.CoverageImage, in.ScanID))
}

func (t *tools) planStation(ctx context.Context, in struct {
	scanArg
	TargetID string `json:"target_id,omitempty" desc:"A target with a wall, which the next station should see."`
	X0       *int   `json:"subject_x0,omitempty" desc:"The first preview column of what the next station should see."`
	X1       *int   `json:"subject_x1,omitempty" desc:"The last such column; less than subject_x0 across the seam."`
}) (mcpserver.Content, error) {
	if (in.X0 == nil) != (in.X1 == nil) {
		return nil, errors.New("give both subject_x0 and subject_x1, or neither")
	}
	s, err := t.scale(ctx, in.ScanID)
	if err != nil {
		return nil, err
	}
	target := to(route.PlanStation, in.ScanID).Query("target_id", in.TargetID)
	if in.X0 != nil {
		target = target.Query("subject", fmt.Sprintf("%d,%d", s.back().x(*in.X0), s.back().x(*in.X1)))
	}
	reply, err := t.slow.JSON(ctx, target, nil)
	return alone(s.convert(parse(reply), "", "candidates", "candidates.landmark"), s.explain(err))
}

type proposeStationArgs struct {
	scanArg
	Note        string `json:"note" desc:"One or two sentences for the person, up to 600 characters, that name a landmark exactly as its label does."`
	MarkerX     int    `json:"marker_x" desc:"The preview column of the ground where the tripod goes."`
	MarkerY     int    `json:"marker_y" desc:"Its row."`
	MarkerLabel string `json:"marker_label" default:"" desc:"Where the spot is, such as 'on the path'; up to 80 characters."`
	Labels      []struct {
		X    int    `json:"x" desc:"The preview column."`
		Y    int    `json:"y" desc:"The row."`
		Text string `json:"text" desc:"Its name; up to 30 characters for a landmark."`
		Kind string `json:"kind" default:"landmark" enum:"landmark,seen,hidden" desc:"What it marks."`
	} `json:"labels,omitempty" desc:"Named points near the marker. At least one must be a landmark; labels and boxes together are three at most."`
	Boxes []struct {
		boxArg
		Text string `json:"text" default:"" desc:"Its name."`
		Kind string `json:"kind" default:"landmark" enum:"landmark,seen,hidden" desc:"What it marks."`
	} `json:"boxes,omitempty" desc:"Named regions near the marker."`
}

func (in proposeStationArgs) inFile(s scale) report.Proposal {
	file := s.back()
	p := report.Proposal{
		Marker: report.Marker{X: file.x(in.MarkerX), Y: file.y(in.MarkerY), Label: in.MarkerLabel}, Note: in.Note,
		Labels: []report.Label{}, Boxes: []report.Box{},
	}
	for _, l := range in.Labels {
		p.Labels = append(p.Labels, report.Label{X: file.x(l.X), Y: file.y(l.Y), Text: l.Text, Kind: l.Kind})
	}
	for _, b := range in.Boxes {
		box := b.inFile(s)
		p.Boxes = append(p.Boxes, report.Box{X0: box.X0, Y0: box.Y0, X1: box.X1, Y1: box.Y1, Text: b.Text, Kind: b.Kind})
	}
	return p
}

func (t *tools) proposeStation(ctx context.Context, in proposeStationArgs) (mcpserver.Content, error) {
	s, err := t.scale(ctx, in.ScanID)
	if err != nil {
		return nil, err
	}
	reply, err := t.slow.JSON(ctx, to(route.ProposeStation, in.ScanID), in.inFile(s))
	if err != nil {
		return nil, s.explain(err)
	}
	return t.illustrated(
		ctx,
		s.convert(parse(reply), "", "marker", "labels", "boxes"),
		to(route.NextStationImage, in.ScanID),
	)
}
