package bridgemode

import (
	"context"
	"encoding/json"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
)

func (t *tools) missionTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(writes(
			"scanner_set_mission",
			"Set the mission",
			"Records what the person wants from the visit, in their words, and starts its ledger of targets. "+
				"It replaces the project's mission, unless that was signed off, which stays on record.",
		), t.setMission),
		mcpserver.NewTool(reads("scanner_mission", "The mission", "The project's goal, state and ledger."),
			func(ctx context.Context, in projectArg) (mcpserver.Content, error) {
				return t.missionReply(ctx, to(route.Mission, in.ProjectID), nil)
			}),
		mcpserver.NewTool(writes(
			"scanner_update_targets",
			"Update the ledger",
			"Adds or changes targets, all or none; a field left out keeps its value. "+
				"Give a wall its wall_id and let geometry cover it, never your eye. "+
				"Covered needs stations, measured also a measurement_id, and declined a note. "+
				"For 'is it plumb?' set question to plumb and call scanner_ask. "+
				"If the person names a standard, ask for its numbers rather than guess a tolerance.",
		), t.updateTargets),
		patient(t, writes(
			"scanner_ask",
			"Ask a target's question",
			"Judges whether a target's wall is plumb and flat. Only the verdict answer has figures: "+
				"quote none that this tool did not return, and without a tolerance give "+
				"the figure and no verdict. not_yet means another station is needed, to see the unseen stretches or to "+
				"settle the reading. Look at the picture before you report.",
		), t.ask),
		mcpserver.NewTool(writes(
			"scanner_ready_to_leave",
			"Ask the person to sign off",
			"With no target open, declares the mission ready and asks the person to sign it off. "+
				"Fill person_said only with words of agreement that they really said.",
		), t.readyToLeave),
	}
}

// target is a change to the ledger, passed on as it came.
type target struct {
	TargetID      string   `json:"target_id" desc:"Your name for it: 1 to 64 letters, digits, - and _."`
	Name          *string  `json:"name,omitempty" desc:"What the person would call it; required for a new target, up to 80 characters."`
	Kind          *string  `json:"kind,omitempty" desc:"Such as facade, window or room."`
	Status        *string  `json:"status,omitempty" enum:"open,covered,measured,declined" desc:"A new target is open."`
	Stations      []string `json:"stations,omitzero" desc:"The scan ids that saw it."`
	MeasurementID *string  `json:"measurement_id,omitempty" desc:"Its measurement."`
	Note          *string  `json:"note,omitempty" desc:"Up to 300 characters; the reason, if it is declined."`
	WallID        *string  `json:"wall_id,omitempty" desc:"A wall from scanner_registration, which becomes the target's face as it stands now."`
	Face          *struct {
		From []float64 `json:"from" min:"2" max:"2" desc:"[x, y] in metres."`
		To   []float64 `json:"to" min:"2" max:"2" desc:"[x, y] in metres."`
		Side string    `json:"side,omitempty" enum:"left,right" desc:"The side meant, going from one to the other. Left out, it is the better seen."`
		ZM   *float64  `json:"z_m,omitempty" desc:"A height on it, if it is not on the latest station's storey."`
	} `json:"face,omitempty" desc:"A stretch of wall in the project frame, in place of wall_id."`
	Question  *string         `json:"question,omitempty" desc:"plumb, or an empty string to remove the question."`
	Tolerance json.RawMessage `json:"tolerance,omitempty" desc:"With a question: {words, mm_per_m, max_mm?} or {words, steps: [{up_to_m, mm}, ...], max_mm?}, words being the person's own. null removes it."`
}

type missionBody struct {
	Goal     string   `json:"goal" desc:"What the person wants, in their words; up to 300 characters."`
	Kind     string   `json:"kind" enum:"exterior,windows,room,custom" desc:"The kind of job."`
	DoneWhen string   `json:"done_when" desc:"Criteria that can be checked; up to 600 characters."`
	Targets  []target `json:"targets,omitzero" desc:"The first targets, if any are known."`
}

func (t *tools) setMission(ctx context.Context, in struct {
	projectArg
	missionBody
}) (mcpserver.Content, error) {
	t.changes.Add(1)
	in.Targets = append([]target{}, in.Targets...)
	return t.missionReply(ctx, to(route.SetMission, in.ProjectID), in.missionBody)
}

type targetsBody struct {
	Targets []target `json:"targets" desc:"The targets to add or change."`
}

func (t *tools) updateTargets(ctx context.Context, in struct {
	projectArg
	targetsBody
}) (mcpserver.Content, error) {
	t.changes.Add(1)
	return t.missionReply(ctx, to(route.UpdateTargets, in.ProjectID), in.targetsBody)
}

// missionReply leaves the targets' geometry out of a ledger that would be too long with it.
func (t *tools) missionReply(ctx context.Context, target bridgeclient.Route, body any) (mcpserver.Content, error) {
	reply, err := t.slow.JSON(ctx, target, body)
	return alone(trimmed(reply, "targets.geometry", "targets.stations"), err)
}

func (t *tools) ask(ctx context.Context, in struct {
	projectArg
	TargetID string `json:"target_id" desc:"A target that has a question."`
}) (mcpserver.Content, error) {
	reply, err := t.slow.JSON(ctx, to(route.Ask, in.ProjectID, in.TargetID), nil)
	result := parse(reply)
	result.each("unseen.subject", func(subject document) {
		if err == nil {
			var s scale
			s, err = t.scale(ctx, subject.text("scan_id"))
			s.convert(subject, "")
		}
	})
	if result.text("reason") == "settling" {
		result["next"] = "A figure is given once two readings agree. Take another dome that sees this wall, and ask again."
	}
	if err != nil || result.text("evidence_url") == "" {
		return alone(result, err)
	}
	return t.illustrated(ctx, result, to(route.AskImage, in.ProjectID, in.TargetID))
}
