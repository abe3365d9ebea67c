package bridgemode

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// outlook is what an agent needs after a station. Every position is in the project frame.
type outlook struct {
	ScanID  string `json:"scan_id"`
	Frame   string `json:"frame"`
	Summary string `json:"summary"`
	*stationBrief
	NotTrusted []stationBrief `json:"others_not_trusted,omitempty"`
	Walls      []wallBrief    `json:"walls_seen,omitempty"`
	Targets    []targetBrief  `json:"targets,omitempty"`
	Next       *nextSpot      `json:"next,omitempty"`
}

type stationBrief struct {
	Station       int            `json:"station"`
	Verdict       report.Verdict `json:"verdict"`
	Reasons       []string       `json:"reasons,omitempty"`
	XYZ           *[3]float64    `json:"xyz_m,omitempty"`
	UncertaintyMM *float64       `json:"points_uncertainty_mm,omitempty"`
}

type wallBrief struct {
	WallID  string  `json:"wall_id"`
	Kind    string  `json:"kind"`
	From    geom.XY `json:"from"`
	To      geom.XY `json:"to"`
	LengthM float64 `json:"length_m"`
	// New marks a building's wall that no earlier station saw, and that is no target.
	New bool `json:"new,omitempty"`
}

type targetBrief struct {
	TargetID  string           `json:"target_id"`
	Status    api.TargetStatus `json:"status"`
	SeenShare *float64         `json:"seen_share,omitempty"`
	Question  string           `json:"question,omitempty"` // its verdict
}

// shownWalls bounds the walls in a reply. The longest are kept.
const shownWalls = 24

// lookAround fills in a station's outlook, and returns its pictures. The station is taken whatever fails here,
// so a part that is missing becomes a note.
func (t *tools) lookAround(
	ctx context.Context,
	in takeArgs,
	scanID string,
	r report.Registration,
	s *taking,
) (pictures []mcpserver.Block) {
	note := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }
	show := func(what string, target bridgeclient.Route) {
		if picture, err := t.lightPicture(ctx, target); err != nil {
			note("There is no %s: %v", what, err)
		} else {
			pictures = append(pictures, mcpserver.Image(picture))
		}
	}
	s.outlook = &outlook{ScanID: scanID, Frame: r.Frame, Summary: r.Summary}
	i := slices.IndexFunc(r.Stations, func(st report.Station) bool { return st.ScanID == scanID })
	if i < 0 {
		note("The dome was taken, but is not in the registration: see scanner_jobs, then scanner_register.")
		return nil
	}
	station := r.Stations[i]
	show("minimap", to(route.Minimap, in.ProjectID))

	mission, err := bridgeclient.Call[api.Mission](ctx, t.agent, to(route.Mission, in.ProjectID), nil)
	if err != nil && !api.NotFound.Is(err) {
		note("The mission could not be read: %v", err)
	}
	s.describe(station, r, mission.Value)
	finished := len(s.Targets) > 0 &&
		!slices.ContainsFunc(s.Targets, func(b targetBrief) bool { return b.Status == api.Open })
	if finished {
		note("No target is open. Add any that the ledger lacks, such as a new wall, or call scanner_ready_to_leave.")
	}
	switch {
	case !station.Verdict.Trusted():
		note(untrustedAdvice)
		if len(station.Places) > 0 {
			note(placesAdvice)
		}
	case !finished || slices.ContainsFunc(s.Walls, func(w wallBrief) bool { return w.New }):
		s.Next, err = t.proposeBest(ctx, station, targetsToPlan(in.TargetID, mission.Value))
		if err != nil {
			note("No next station is proposed: %v", err)
			break
		}
		show("picture of the next station", to(route.NextStationImage, scanID))
	}
	return pictures
}

const placesAdvice = "scanner_registration with a station that is not trusted shows where it may have stood; " +
	"give what the person knows to scanner_register."

const untrustedAdvice = "This station does not count yet. Have the person set up between it and a trusted " +
	"station, in sight of both."

func (o *outlook) describe(station report.Station, r report.Registration, m api.Mission) {
	o.Targets = ledger(m)
	o.stationBrief = new(briefOf(station))
	for _, other := range r.Stations {
		if !other.Verdict.Trusted() && other.Station != station.Station {
			o.NotTrusted = append(o.NotTrusted, briefOf(other))
		}
	}
	for _, w := range r.Walls {
		if w.Kind != report.Vegetation && slices.Contains(w.SeenBy, station.Station) {
			isNew := w.Kind == report.Building && len(w.SeenBy) == 1 && !isTarget(w, m)
			o.Walls = append(o.Walls, wallBrief{w.WallID, w.Kind, w.From, w.To, w.LengthM, isNew})
		}
	}
	slices.SortStableFunc(o.Walls, func(a, b wallBrief) int { return cmp.Compare(b.LengthM, a.LengthM) })
	o.Walls = o.Walls[:min(len(o.Walls), shownWalls)]
}

// isTarget reports whether a wall's middle lies on a target's face.
func isTarget(w report.Wall, m api.Mission) bool {
	const detourM = 0.1 // from one end of the face to the other, by way of that point
	middle := w.Face().At(w.LengthM / 2)
	return slices.ContainsFunc(m.Targets, func(target api.Target) bool {
		face := target.Face
		return face != nil && w.OnStoreyOf(*face) &&
			face.From.Dist(middle)+middle.Dist(face.To) < face.Length()+detourM
	})
}

func briefOf(s report.Station) stationBrief {
	brief := stationBrief{Station: s.Station, Verdict: s.Verdict, Reasons: s.Reasons}
	if s.Verdict.Trusted() {
		brief.XYZ = s.XYZ
		brief.UncertaintyMM = s.PointsUncertaintyMM
	}
	return brief
}

func ledger(m api.Mission) (targets []targetBrief) {
	for _, target := range m.Targets {
		brief := targetBrief{TargetID: target.TargetID, Status: target.Status}
		if target.Geometry != nil {
			brief.SeenShare = &target.Geometry.SeenShare
		}
		if target.Question != nil {
			brief.Question = target.Question.Verdict
		}
		targets = append(targets, brief)
	}
	return targets
}
