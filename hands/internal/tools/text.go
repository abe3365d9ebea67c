package tools

import (
	"context"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type findTextArgs struct {
	Text   string            `json:"text" min:"1" max:"200" desc:"A word or phrase on one line."`
	Region *condition.Region `json:"region,omitempty" desc:"Where to look, in points; every display if absent. A small region is much faster."`
	Fuzzy  bool              `json:"fuzzy" default:"true" desc:"Ignore case and allow a misread letter or two. If false, the text must stand there exactly."`
}

func (k *kit) findText() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "find_text",
		Title:      "Find text on screen",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Description: "Finds text by reading the screen's pixels, the most certain match first. A match's center is the middle of the " +
			"matching words in points, ready for mouse_click; line is the phrase they stand in. No match gives an empty list. " +
			"For a control with a name, find_element is faster and exact.",
	}, func(in findTextArgs) (job, error) {
		if strings.TrimSpace(in.Text) == "" {
			return job{}, fault.Invalid("text is blank")
		}
		mode := perceive.Exact
		if in.Fuzzy {
			mode = perceive.Fuzzy
		}
		return job{Text: &in.Text, Run: func(ctx context.Context, _ *call) (result, error) {
			lines, err := k.Observer.Read(ctx, in.Region.Points())
			all := perceive.Find(lines, in.Text, mode)
			kept := perceive.Fitting(all, perceive.MaxText/2)
			return result{Fields: struct {
				Matches   []perceive.Match `json:"matches"`
				Truncated bool             `json:"truncated,omitempty"`
			}{kept, len(kept) < len(all)}}, err
		}}, nil
	})
}
