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

// Field is one input of a Form.
type Field struct {
	name   string
	schema schema.Schema
}

// Checkbox returns a box that starts unticked.
func Checkbox(name, label string) Field {
	return Field{name, schema.Schema{Type: "boolean", Description: label, Default: json.RawMessage("false")}}
}

// Number returns a number that the person may change.
func Number(name, label string, initial float64) Field {
	text, _ := json.Marshal(initial) // NaN has no default
	return Field{name, schema.Schema{Type: "number", Description: label, Default: text}}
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
	Took   time.Duration
	values map[string]any
}

// Ticked reports whether the form was accepted with this box ticked.
func (a Answer) Ticked(name string) bool { return a.values[name] == true }

// Number returns a number from an accepted form.
func (a Answer) Number(name string) (n float64, ok bool) {
	n, ok = a.values[name].(float64)
	return n, ok
}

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
	s := schema.Schema{Type: "object", Properties: schema.Properties{}}
	for _, field := range f.Fields {
		s.Properties = append(s.Properties, schema.Property{Name: field.name, Schema: &field.schema})
	}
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
		a.values, _ = reply.Content.(map[string]any)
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
