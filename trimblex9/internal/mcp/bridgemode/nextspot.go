package bridgemode

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// nextSpot is the proposed place of the next station.
type nextSpot struct {
	Say       string  `json:"say"`
	XY        geom.XY `json:"xy_m"`
	WalkM     float64 `json:"walk_m"`
	ForTarget string  `json:"for_target,omitempty"`
}

// plannedTargets bounds how many targets are tried before the largest shadow.
const plannedTargets = 3

// targetsToPlan returns what to plan for, in order. "" is whatever is unseen.
func targetsToPlan(chosen string, m api.Mission) (ids []string) {
	if chosen != "" {
		return []string{chosen}
	}
	for _, target := range m.Targets {
		if target.Status == api.Open && target.Face != nil && len(ids) < plannedTargets {
			ids = append(ids, target.TargetID)
		}
	}
	return append(ids, "")
}

// proposeBest proposes the planner's best spot that the station's preview shows, for the first target that has one.
func (t *tools) proposeBest(ctx context.Context, from report.Station, targets []string) (*nextSpot, error) {
	var whyNot error
	for _, target := range targets {
		plan, err := bridgeclient.Call[report.Plan](
			ctx,
			t.slow,
			to(route.PlanStation, from.ScanID).Query("target_id", target),
			nil,
		)
		for _, spot := range plan.Value.Candidates {
			if spot.PreviewPx == nil {
				continue
			}
			next := &nextSpot{XY: from.Pose().Motion().XY(spot.XY).Round(), WalkM: spot.WalkM, ForTarget: target}
			next.Say, err = t.proposeSpot(ctx, from, spot)
			return next, err
		}
		whyNot = cmp.Or(err, errors.New(cmp.Or(plan.Value.Reason, "the planner has no spot in sight of this station")))
	}
	return nil, whyNot
}

// proposeSpot draws a spot for the person, and returns its sentence. A landmark far round the panorama is refused,
// and the spot then goes without.
func (t *tools) proposeSpot(ctx context.Context, from report.Station, spot report.Candidate) (string, error) {
	proposal := proposalOf(from, spot)
	_, err := t.slow.JSON(ctx, to(route.ProposeStation, from.ScanID), proposal)
	if api.InvalidRequest.Is(err) && spot.Landmark != nil {
		spot.Landmark = nil
		return t.proposeSpot(ctx, from, spot)
	}
	return proposal.Note, err
}

func proposalOf(from report.Station, spot report.Candidate) report.Proposal {
	label := report.Label{X: spot.PreviewPx[0], Y: spot.PreviewPx[1], Text: "open ground"}
	where := "on the open ground"
	if mark := spot.Landmark; mark != nil && mark.PreviewPx != nil {
		label = report.Label{X: mark.PreviewPx[0], Y: mark.PreviewPx[1], Text: landmarkName(*mark)}
		where = fmt.Sprintf("%.1f m from the %s", mark.DistanceM, label.Text)
	}
	const sentence = "Set up about %.0f m from station %d, %s that the picture marks."
	return report.Proposal{
		Marker: report.Marker{X: spot.PreviewPx[0], Y: spot.PreviewPx[1]},
		Note:   fmt.Sprintf(sentence, spot.DistanceM, from.Station, where),
		Labels: []report.Label{label},
		Boxes:  []report.Box{},
	}
}

// landmarkName says only what geometry knows of a thing.
func landmarkName(mark report.Landmark) string {
	const headHeightM = 1.5
	switch {
	case mark.HeightM < headHeightM:
		return "low object"
	case mark.Shape == "post":
		return "tall, thin object"
	}
	return "tall object"
}
