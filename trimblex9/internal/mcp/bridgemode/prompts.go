package bridgemode

import (
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
)

func (t *tools) addPrompts(s *server.MCPServer) {
	project := mcp.PromptArgument{Name: "project_id", Description: "The project, from scanner_projects.", Required: true}
	addPrompt(s, mcp.Prompt{
		Name:        "survey_mission",
		Description: "Lead a survey from the person's goal to their sign-off.",
		Arguments: []mcp.PromptArgument{
			project,
			{Name: "goal", Description: "What the person wants, in their words.", Required: true},
		},
	}, func(_ context.Context, a map[string]string) string {
		return fmt.Sprintf(surveyMission, a["goal"], a["project_id"])
	})
	addPrompt(s, mcp.Prompt{
		Name:        "run_recipe",
		Description: "Carry out a recipe, such as window-measurement.",
		Arguments: []mcp.PromptArgument{
			{Name: "recipe_id", Description: "The recipe, from scanner_recipes.", Required: true},
			project,
		},
	}, func(ctx context.Context, a map[string]string) string {
		return t.runRecipe(ctx, a["recipe_id"], a["project_id"])
	})
}

// addPrompt offers a prompt whose arguments are all required.
func addPrompt(s *server.MCPServer, p mcp.Prompt, text func(ctx context.Context, arguments map[string]string) string) {
	s.AddPrompt(p, func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		for _, a := range p.Arguments {
			if request.Params.Arguments[a.Name] == "" {
				return nil, fmt.Errorf("%w: the prompt %s needs the argument %s", mcp.ErrInvalidParams, p.Name, a.Name)
			}
		}
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text(ctx, request.Params.Arguments)))
		return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{message}), nil
	})
}

//go:embed text/survey_mission.txt
var surveyMission string

//go:embed text/recipe_rules.txt
var recipeRules string

func (t *tools) runRecipe(ctx context.Context, recipeID, projectID string) string {
	reply, err := bridgeclient.Call[api.Recipe](ctx, t.agent, to(route.Recipe, recipeID), nil)
	if err != nil {
		return fmt.Sprintf(
			"The recipe %q could not be read (%v). Tell me so, and list the recipes with scanner_recipes.",
			recipeID,
			err,
		)
	}
	r := reply.Value
	lines := []string{
		fmt.Sprintf("Run the recipe \"%s\" (v%s) in project %s.", r.Title, r.Version, projectID),
		r.Summary,
		"",
	}
	if len(r.Inputs) > 0 {
		lines = append(lines, "Ask the person for these inputs, unless they have already said:")
	}
	for _, input := range r.Inputs {
		line := "- " + input.Name + ": " + input.Prompt
		var choices []string
		for _, choice := range input.Choices {
			choices = append(choices, fmt.Sprint(choice))
		}
		if len(choices) > 0 {
			line += " (one of: " + strings.Join(choices, ", ") + ")"
		}
		lines = append(lines, line)
	}
	lines = append(
		lines,
		fmt.Sprintf(
			"Call scanner_start_run with recipe_id %q and project_id %q, and follow it with scanner_wait_for_run or "+
				"scanner_run. The steps:",
			recipeID,
			projectID,
		),
	)
	for i, step := range r.Steps {
		line := fmt.Sprintf("%d. %s [%s: %s]", i+1, cmp.Or(step.Title, step.StepID), step.Kind, handling(step, ""))
		lines = append(lines, strings.TrimSuffix(line+" — "+step.Instructions, " — "))
	}
	return strings.Join(append(lines, strings.TrimRight(recipeRules, "\n")), "\n")
}
