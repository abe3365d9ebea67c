package server

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/doodle"
	"github.com/devicemcp/devicemcp/lineus/internal/examples"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/preview"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

const doodleCredit = "Doodles from the Quick, Draw! dataset by Google, Inc., CC BY 4.0."

func (t *tools) libraryTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name: "get_example", Title: "Get an example", Hints: local,
			Description: `Lists the example scenes, or returns one to adapt. The name "guide" returns the guide to the scene language.`,
		}, getExample),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "list_fonts", Title: "List fonts", Hints: local,
			Description: "Lists the single-line fonts, how well each survives at small sizes, and which work offline.",
		}, t.listFonts),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "doodles", Title: "Browse doodles", Hints: looking,
			Description: "Lists the 345 categories of hand-drawn doodles, or shows one category's numbered candidates. Look before you pick one for a scene.",
		}, t.doodles),
	}
}

func resources() []mcpserver.Resource {
	return []mcpserver.Resource{
		{URI: "lineus://guide", Name: "guide", Description: "The scene language, and what survives on paper.", MIME: "text/markdown",
			Read: func(string) (string, error) { return examples.Guide, nil }},
		{URI: "lineus://examples", Name: "examples", Description: "The example scenes and what each teaches.", MIME: "application/json",
			Read: func(string) (string, error) { text, err := schema.Marshal(examples.List()); return string(text), err }},
		{URI: "lineus://examples/{name}", Name: "example", Description: "One example scene.", MIME: "application/json",
			Read: func(uri string) (string, error) {
				scene, found := examples.Get(strings.TrimPrefix(uri, "lineus://examples/"))
				if !found {
					return "", fmt.Errorf("there is no %.80q; lineus://examples lists the examples", uri)
				}
				return string(scene), nil
			}},
	}
}

type exampleArgs struct {
	Name string `json:"name" default:"" desc:"An example's name, or guide. Leave it out for the list."`
}

func getExample(_ context.Context, in exampleArgs) (mcpserver.Content, error) {
	switch scene, found := examples.Get(in.Name); {
	case found:
		return mcpserver.Content{mcpserver.JSON(json.RawMessage(scene))}, nil
	case in.Name == "guide":
		return mcpserver.Content{mcpserver.Text(examples.Guide)}, nil
	case in.Name == "":
		return mcpserver.Content{mcpserver.JSON(struct {
			Examples []examples.Example `json:"examples"`
			Note     string             `json:"note"`
		}{examples.List(), `The name "guide" returns the guide to the scene language.`})}, nil
	}
	var f failure
	for _, e := range examples.List() {
		f.Examples = append(f.Examples, e.Name)
	}
	f.Error = fmt.Sprintf("there is no example %.40q%s", in.Name, suggest.Hint(in.Name, f.Examples))
	return nil, &mcpserver.Failure{Code: "error", Content: mcpserver.Content{mcpserver.JSON(f)}}
}

type doodleArgs struct {
	Category string `json:"category" default:"" desc:"Its exact name. Leave it out for the list."`
	Source   string `json:"source" default:"auto" desc:"auto: the curated drawings if the category has any, else web. bundled: curated and already downloaded; never goes online. web: the dataset's first drawings, ranked by rule."`
	Start    int    `json:"start" default:"0" desc:"The first pick to show."`
	Count    int    `json:"count" default:"12" desc:"How many to show, clamped to 1..36."`
}

func (t *tools) doodles(ctx context.Context, in doodleArgs) (mcpserver.Content, error) {
	if in.Category == "" {
		return mcpserver.Content{mcpserver.JSON(struct {
			Bundled map[string]int `json:"bundled"`
			Curated []string       `json:"curated"`
			Web     []string       `json:"web_categories"`
			Note    string         `json:"note"`
		}{
			t.compiler.Doodles.Bundled(), slices.Sorted(maps.Keys(doodle.Curated())), doodle.Categories(),
			"Curated categories have model-picked drawings; bundled are those of them already downloaded, which work offline. " + doodleCredit,
		})}, nil
	}
	set, err := t.compiler.Doodles.Get(ctx, in.Category, in.Source)
	if err != nil {
		return nil, err
	}
	first, total := max(in.Start, 0), len(set.Drawings)
	if first >= total {
		return nil, fmt.Errorf("start is %d, and %s has picks 0 to %d; source web may have more", first, in.Category, total-1)
	}
	var shown [][]geom.Stroke
	for _, d := range set.Drawings[first:min(first+min(max(in.Count, 1), 36), total)] {
		strokes := d.Strokes()
		for i, s := range strokes {
			strokes[i] = geom.Smooth(s, 6, false)
		}
		shown = append(shown, strokes)
	}
	source, chosen := "web", "ranked by rule"
	if set.Curated {
		source, chosen = "auto", "curated: model-picked"
	}
	picture, err := canvas.PNG(preview.ContactSheet(fmt.Sprintf("%s: picks %d to %d of %d. %s", in.Category, first, first+len(shown)-1, total, doodleCredit), first, shown))
	return mcpserver.Content{mcpserver.Image(picture), mcpserver.Text(fmt.Sprintf(
		`%d candidates (%s; no person has reviewed them). Use one as {"doodle": %q, "source": %q, "pick": %d, "box": [x, y, w, h]}. %s`,
		total, chosen, in.Category, source, first, doodleCredit))}, err
}
