package mcpserver

import (
	"encoding/json"
	"slices"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Abridge describes each parameter once. Where a tool repeats one of an earlier
// tool, the list keeps its type and default and refers to that tool for the
// rest. Arguments are still checked against the whole declaration.
func Abridge(tools []Tool) []Tool {
	tools = slices.Clone(tools)
	firstIn := map[string]string{} // tool names, by a parameter's name and schema
	for i, tool := range tools {
		var input schema.Schema
		if tool.raw || json.Unmarshal(tool.input, &input) != nil {
			continue
		}
		for j, p := range input.Properties {
			whole := mustMarshal(p.Schema)
			key := p.Name + string(whole)
			if firstIn[key] == "" {
				firstIn[key] = tool.Name
				continue
			}
			if brief := refer(p.Schema, firstIn[key]); len(mustMarshal(brief)) < len(whole) {
				input.Properties[j].Schema = brief
			}
		}
		tools[i].input = mustMarshal(&input)
	}
	return tools
}

// Reference is the description of a parameter that another tool describes.
func Reference(tool string) string { return "See " + tool + "." }

func refer(whole *schema.Schema, tool string) *schema.Schema {
	brief := &schema.Schema{
		Type:        whole.Type,
		Description: Reference(tool),
		Default:     whole.Default,
		Enum:        whole.Enum,
		Items:       whole.Items,
	}
	if whole.Type == "object" {
		brief.Properties = schema.Properties{}
	}
	return brief
}
