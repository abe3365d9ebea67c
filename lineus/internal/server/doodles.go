package server

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/doodle"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

const doodleCredit = "Doodles from the Quick, Draw! dataset by Google, Inc., CC BY 4.0."

type doodleArgs struct {
	Category string `json:"category" default:"" desc:"Its exact name. Leave it out for the list."`
	Source   string `json:"source" default:"auto" desc:"auto: the curated drawings if the category has any, else web. bundled: curated and already downloaded; never goes online. web: the dataset's first drawings, ranked by rule."`
	Start    int    `json:"start" default:"0" desc:"The first pick to show."`
	Count    int    `json:"count" default:"12" desc:"How many to show, clamped to 1..36."`
}

type doodleIndex struct {
	Bundled map[string]int `json:"bundled"`
	Curated []string       `json:"curated"`
	Web     []string       `json:"web_categories"`
	Note    string         `json:"note"`
}

func (t *tools) doodles(ctx context.Context, in doodleArgs) (mcpserver.Content, error) {
	if in.Category == "" {
		return mcpserver.Content{mcpserver.JSON(doodleIndex{
			Bundled: t.compiler.Doodles.Bundled(),
			Curated: slices.Sorted(maps.Keys(doodle.Curated())),
			Web:     doodle.Categories(),
			Note: "Curated categories have model-picked drawings; bundled are those of them already downloaded, " +
				"which work offline. " + doodleCredit,
		})}, nil
	}
	set, err := t.compiler.Doodles.Get(ctx, in.Category, in.Source)
	if err != nil {
		return nil, err
	}
	const mostShown, samplesPerSpan = 36, 6
	first, total := max(in.Start, 0), len(set.Drawings)
	if first >= total {
		return nil, fmt.Errorf("start is %d, and %s has picks 0 to %d; source web may have more", first, in.Category, total-1)
	}
	end := min(first+min(max(in.Count, 1), mostShown), total)
	var shown [][]geom.Stroke
	for _, d := range set.Drawings[first:end] {
		strokes := d.Strokes()
		for i, s := range strokes {
			strokes[i] = geom.Smooth(s, samplesPerSpan, false)
		}
		shown = append(shown, strokes)
	}
	source, chosen := "web", "ranked by rule"
	if set.Curated {
		source, chosen = "auto", "curated: model-picked"
	}
	caption := fmt.Sprintf("%s: picks %d to %d of %d. %s", in.Category, first, end-1, total, doodleCredit)
	picture := canvas.PNG(preview.ContactSheet(caption, first, shown))
	use := fmt.Sprintf(`{"doodle": %q, "source": %q, "pick": %d, "box": [x, y, w, h]}`, in.Category, source, first)
	note := fmt.Sprintf("%d candidates (%s; no person has reviewed them). Use one as %s. ", total, chosen, use)
	return mcpserver.Content{mcpserver.Image(picture), mcpserver.Text(note + doodleCredit)}, nil
}
