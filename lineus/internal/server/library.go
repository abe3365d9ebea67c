package server

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/scene/examples"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

func (t *tools) libraryTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_example",
			Title:       "Get an example",
			Hints:       local,
			Description: `Lists the example scenes, or returns one to adapt. "guide" explains the scene language.`,
		}, getExample),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "list_fonts", Title: "List fonts", Hints: local,
			Description: "Lists the single-line fonts, how well each survives at small sizes, and which work offline.",
		}, t.listFonts),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "doodles",
			Title:       "Browse doodles",
			Hints:       looking,
			Description: "Lists the 345 categories of doodles, or shows one's numbered candidates. Look before you pick.",
		}, t.doodles),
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
	return nil, &mcpserver.Failure{Code: "ERROR", Content: mcpserver.Content{mcpserver.JSON(f)}}
}
