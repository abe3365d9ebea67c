package direct

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/steer"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) surveyTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name:  "scanner_survey",
		Title: "Register and map scans",
		Description: "Registers downloaded full domes of one site with no targets, and shows the minimap: " +
			"stations, walls and what is still unseen. " +
			"It saves the report, the plans and the clouds in the download directory. " +
			"Tell the person of every station that is not trusted, while they can still scan again. " +
			"Show them its picture of places, and repeat the survey with what they know as choices.",
	}, t.survey)
}

type surveyArgs struct {
	Scans      []string       `json:"scan_filenames" min:"1" max:"250" desc:"Full domes in the download directory. They become stations 1, 2 and so on."`
	Name       string         `json:"name" default:"survey" desc:"What the saved files' names begin with."`
	Overwrite  bool           `json:"overwrite" default:"false" desc:"Replace the files of an earlier survey of that name."`
	Poses      batch.Poses    `json:"poses" default:"keep" enum:"keep,refine,afresh" desc:"What to do with the poses of a registered E57 or PTX."`
	Control    string         `json:"control_filename,omitempty" desc:"A CSV of name, station, east, north, height. The cloud comes out in those coordinates."`
	CRS        string         `json:"crs,omitempty" desc:"Their system: a code such as EPSG:2056, WKT, or a .prj file."`
	Imperial   bool           `json:"imperial,omitempty" desc:"Draw the plans in feet and inches."`
	Choices    []steer.Choice `json:"choices,omitempty" max:"500" desc:"What the person knows of the site. Give all of them each time."`
	PersonSaid string         `json:"person_said,omitempty" max:"2000" desc:"The person's own words of agreement, only if a result asked for them."`
}

type stillRunning struct {
	Pending bool   `json:"pending"`
	Note    string `json:"note"`
}

// shownPlaces is how many pictures of places a reply has at most. The rest are in the files.
const shownPlaces = 3

func (t *tools) survey(ctx context.Context, args surveyArgs) (mcpserver.Content, error) {
	said := args.PersonSaid
	args.PersonSaid = ""
	key := longcall.Key(args)
	inputs := t.stamp(append(slices.Clone(args.Scans), args.Control, args.CRS)...)
	choices, err := t.vouched(ctx, args, key+inputs, said)
	if err != nil {
		return nil, err
	}
	result, done, err := t.surveys.Do(ctx, t.workers, longcall.Work[*batch.Result]{
		Key:     key,
		Inputs:  inputs,
		Outputs: func(r *batch.Result) []string { return r.Paths },
		Run:     func(ctx context.Context) (*batch.Result, error) { return t.surveyJob(ctx, args, choices).Run(ctx) },
	})
	switch {
	case err != nil:
		return nil, err
	case !done:
		running := stillRunning{Pending: true, Note: "The survey is still running; repeat this call to collect it."}
		return mcpserver.Content{mcpserver.JSON(running)}, nil
	}
	content := mcpserver.Content{
		mcpserver.Text(result.String() + wallLines(result.Registration.Walls)),
		mcpserver.Image(result.Minimap),
	}
	for _, picture := range result.Places[:min(len(result.Places), shownPlaces)] {
		content = append(content, mcpserver.Image(picture))
	}
	return content, nil
}

// wallLines lists the longest walls, from which a measurement's points can be picked.
func wallLines(walls []report.Wall) (text string) {
	const shown = 12
	for _, w := range walls[:min(len(walls), shown)] {
		const line = "\nWall %s from (%.2f, %.2f) to (%.2f, %.2f), z %.2f to %.2f"
		text += fmt.Sprintf(line, w.WallID, w.From[0], w.From[1], w.To[0], w.To[1], w.ZM[0], w.ZM[1])
	}
	return text
}

func (t *tools) surveyJob(ctx context.Context, args surveyArgs, choices []report.Choice) batch.Job {
	return batch.Job{
		Names:    args.Scans,
		Poses:    args.Poses,
		Choices:  choices,
		Control:  args.Control,
		CRS:      args.CRS,
		Imperial: args.Imperial,
		Title:    args.Name,
		Version:  mcpserver.Version(),
		Open:     t.open,
		Create: func(name string) (*filedir.File, error) {
			return t.Downloads.Create(args.Name+"-"+name, args.Overwrite)
		},
		Progress: func(phase string, done float64) { mcpserver.Progress(ctx, done, 1, phase) },
	}
}

// vouched returns the choices with who made each. Those that accept a place are put to the person first, once for
// each survey: its letters mean other places when anything about it changes.
func (t *tools) vouched(ctx context.Context, args surveyArgs, survey, said string) ([]report.Choice, error) {
	var choices []report.Choice
	var claims []string
	for _, c := range args.Choices {
		choice, err := c.By("the agent")
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice)
		if c.Kind == report.Accept {
			claims = append(claims, c.Claim())
		}
	}
	if claims == nil {
		return choices, nil
	}
	via, agreed := t.accepted.Load(survey)
	if !agreed {
		question := steer.Question(fmt.Sprintf("In the survey %q, %s", args.Name, strings.Join(claims, ", and ")))
		question.ProjectID = "survey " + args.Name
		question.Said = said
		outcome := t.asker.Ask(ctx, question)
		if !outcome.Yes() {
			return nil, steer.NotAccepted(outcome, question, "run `trimblex9-mcp survey --accept` themselves")
		}
		via = outcome.Via
		t.accepted.Store(survey, via)
	}
	for i := range choices {
		if choices[i].Kind == report.Accept {
			choices[i].By = fmt.Sprintf("the person (%s)", via)
		}
	}
	return choices, nil
}
