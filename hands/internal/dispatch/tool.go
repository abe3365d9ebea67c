package dispatch

import (
	"context"
	"encoding/json"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Tool is something that can be called. Built-in tools, plugins' and an
// embedding program's are all of this one kind.
type Tool struct {
	Name, Title, Description string
	Class                    policy.Class
	// Retries allows three attempts, as long as no input has reached the desktop.
	Retries     bool
	Idempotent  bool
	Destructive bool
	Sees        Sees // of a tool that only reads

	Schema *schema.Schema
	// Plan turns arguments that fit the schema into a job, or refuses them. It
	// must not touch the desktop: a sequence plans all its steps before the first.
	Plan func(args json.RawMessage) (Job, error)

	observed bool // see Observed
}

// Define completes a tool whose arguments are an In, with the tags of package schema.
func Define[In any](t Tool, plan func(In) (Job, error)) Tool {
	t.Schema = schema.For[In]()
	t.Plan = func(args json.RawMessage) (Job, error) {
		var in In
		if err := t.Schema.Decode(args, &in); err != nil {
			return Job{}, err
		}
		return plan(in)
	}
	return t
}

// Job is one call's work, and what the pipeline must know to judge it.
type Job struct {
	// Aim finds the apps that the job would reach now; nil among them is no app.
	// An action's Aim runs directly before Run. A nil Aim means the focused app.
	Aim func(context.Context) ([]*desktop.App, error)
	// Named says that the arguments name the app, wherever focus and windows are.
	Named bool
	// About adds to a confirmation what the arguments do not tell. Aim has run.
	About func() string

	Sensitive bool    // this call is, though its tool is not
	Text      *string // what rules and secret patterns see
	Enters    string  // what it adds to the text on the desktop
	NoSecure  bool    // it is refused while a password is being entered
	Fresh     bool    // it needs a fresh screenshot
	Composite bool    // it acts only through its steps
	// Takes is the time that the caller asked it to spend, which adds to its limit.
	Takes time.Duration

	Run func(context.Context, *Call) (Result, error)
}

// Result is what a job has to report.
type Result struct {
	Fields any // a struct, a JSON object or nil
	Images []canvas.Picture
}

// TextOf returns the top-level string argument named text, or nil. It is what
// the policy sees of an added tool's call.
func TextOf(args json.RawMessage) (text *string) {
	var members map[string]json.RawMessage
	if json.Unmarshal(args, &members) != nil || json.Unmarshal(members["text"], &text) != nil {
		return nil
	}
	return text
}
