package mcpserver

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Form is a question for the person. It must not ask for a secret.
type Form struct {
	Message string
	Fields  []Field
}

// Field is one input of a Form: a boolean, a number or a string.
type Field = schema.Property

// Checkbox returns a box that starts unticked.
func Checkbox(name, label string) Field {
	return Field{
		Name:   name,
		Schema: &schema.Schema{Type: "boolean", Description: label, Default: json.RawMessage("false")},
	}
}

// Action is what became of a Form. Anything but Accepted is a no.
type Action string

// The actions.
const (
	Accepted   Action = "accept"
	Declined   Action = "decline"
	Dismissed  Action = "cancel"
	Unanswered Action = "unanswered" // it could not be shown, or MaxWait passed
)

// Answer is the person's reply.
type Answer struct {
	Action Action
	// Took is how long the reply took. Some clients decline at once, unseen.
	Took time.Duration
	// Values are those of an accepted form, by field.
	Values map[string]any
}

// Ticked reports whether the form was accepted with this box ticked.
func (a Answer) Ticked(name string) bool { return a.Values[name] == true }

// CanAsk reports whether the client of the call in ctx says that it shows forms.
func CanAsk(ctx context.Context) bool {
	c := callOf(ctx)
	return c != nil && c.canAsk
}

// Ask shows a form through the client and waits up to MaxWait for the answer.
// It blocks in both protocol eras: the tool's function runs only once.
func Ask(ctx context.Context, form Form) Answer {
	if !CanAsk(ctx) {
		return Answer{Action: Unanswered}
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	q := &question{call: callOf(ctx), params: form.params(), reply: make(chan *mcp.ElicitationResult, 1), over: ctx}
	select {
	case q.call.questions <- q:
	case <-ctx.Done():
	}
	select {
	case reply := <-q.reply:
		return answerOf(reply, time.Since(start))
	case <-ctx.Done():
		return answerOf(nil, time.Since(start))
	}
}

func (f Form) params() mcp.ElicitationParams {
	s := schema.Schema{Type: "object", Properties: append(schema.Properties{}, f.Fields...)}
	return mcp.ElicitationParams{Message: f.Message, RequestedSchema: mustMarshal(&s)}
}

func answerOf(reply *mcp.ElicitationResult, took time.Duration) Answer {
	a := Answer{Action: Unanswered, Took: took}
	if reply == nil {
		return a
	}
	switch action := Action(reply.Action); action {
	case Accepted:
		a.Action = action
		a.Values, _ = reply.Content.(map[string]any)
	case Declined, Dismissed:
		a.Action = action
	}
	return a
}

// showsForms reports whether the request's client declared form elicitation.
func showsForms(ctx context.Context) bool {
	var declared *mcp.ElicitationCapability
	if server.IsModernRequest(ctx) {
		if capabilities := server.RequestProtocolInfoFromContext(ctx).ClientCapabilities; capabilities != nil {
			declared = capabilities.Elicitation
		}
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		declared = session.GetClientCapabilities().Elicitation
	}
	return declared != nil && (declared.Form != nil || declared.URL == nil)
}
