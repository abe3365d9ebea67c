package bridgemode

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
)

func (t *tools) recordTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(
			reads("scanner_jobs", "Jobs", "The latest jobs, newest first: scans, exports, measurements and registrations."),
			func(ctx context.Context, in listArgs) (mcpserver.Content, error) {
				return t.list(ctx, in.listing(route.Jobs), in.Limit, head, inProject(in.ProjectID))
			},
		),
		mcpserver.NewTool(reads("scanner_runs", "Runs", "The latest runs, newest first, without their steps."),
			func(ctx context.Context, in listArgs) (mcpserver.Content, error) {
				return t.list(ctx, in.listing(route.Runs), in.Limit, head, func(run document) bool {
					delete(run, "steps")
					return inProject(in.ProjectID)(run)
				})
			}),
		mcpserver.NewTool(
			reads(
				"scanner_permissions",
				"Permissions",
				"The permissions to scan that people have given and that have not expired, with the scans used.",
			),
			func(ctx context.Context, in anyProjectArg) (mcpserver.Content, error) {
				return t.list(ctx, to(route.Grants), math.MaxInt, tail, inProject(in.ProjectID))
			},
		),
		mcpserver.NewTool(
			reads("scanner_log", "Field log", "The field log, oldest first: people's notes and what the bridge did."),
			t.log,
		),
		mcpserver.NewTool(writes("scanner_add_note", "Add a note", "Adds a note to the field log, for good."),
			func(ctx context.Context, in struct {
				Text      string `json:"text" desc:"The note; up to 4000 characters."`
				ProjectID string `json:"project_id,omitempty" desc:"The project that it is about."`
			}) (json.RawMessage, error) {
				return t.agent.JSON(ctx, to(route.AddNote), api.NoteRequest(in))
			}),
	}
}

type listArgs struct {
	anyProjectArg
	Limit int `json:"limit" default:"20" min:"1" max:"1000" desc:"How many at most."`
}

// route asks for one more than the limit, which shows whether there are more. Not every bridge heeds the query.
func (in listArgs) listing(pattern route.Pattern) bridgeclient.Route {
	return to(pattern).Query("project_id", in.ProjectID).Query("limit", strconv.Itoa(in.Limit+1))
}

func (t *tools) log(ctx context.Context, in struct {
	anyProjectArg
	Since string `json:"since,omitempty" desc:"Only from this RFC 3339 time on."`
	Limit int    `json:"limit" default:"200" min:"1" max:"1000" desc:"How many at most. The newest are kept, or with since the oldest, so that you can read on."`
}) (mcpserver.Content, error) {
	kept := tail
	if in.Since != "" {
		kept = head
	}
	return t.list(ctx, to(route.Log).Query("project_id", in.ProjectID).Query("since", in.Since), in.Limit, kept, nil)
}

// inProject accepts a project's items, or all if there is no project.
func inProject(id string) func(document) bool {
	return func(item document) bool {
		found := id == "" || item.text("project_id") == id
		item.each("request", func(request document) { found = found || request.text("project_id") == id })
		return found
	}
}

// end says which end of a list is kept when it is too long.
type end bool

const (
	head end = true
	tail end = false
)

// list passes on the items that keep accepts, as many as the limit and the length of a reply allow, and says if it
// left some out.
func (t *tools) list(
	ctx context.Context,
	target bridgeclient.Route,
	limit int,
	kept end,
	keep func(document) bool,
) (mcpserver.Content, error) {
	reply, err := bridgeclient.Call[[]json.RawMessage](ctx, t.agent, target, nil)
	if kept == tail {
		slices.Reverse(reply.Value)
	}
	items, length, cut := []json.RawMessage{}, 0, false
	for _, item := range reply.Value {
		if keep != nil {
			d := parse(item)
			if !keep(d) {
				continue
			}
			item, _ = json.Marshal(d) // it came from JSON
		}
		length += len(item)
		if len(items) == limit || length > maxText {
			cut = true
		} else {
			items = append(items, item)
		}
	}
	if kept == tail {
		slices.Reverse(items)
	}
	content, err := alone(items, err)
	if cut {
		content = append(content, mcpserver.Text("(more were left out; narrow the request to see them)"))
	}
	return content, err
}
