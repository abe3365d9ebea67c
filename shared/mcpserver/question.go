package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// question is a form on its way to the person.
type question struct {
	call   *call
	params mcp.ElicitationParams
	reply  chan *mcp.ElicitationResult // nil for no answer
	over   context.Context             // ends when the asker stops waiting
}

const (
	questionID = "question"
	// lateTime is how long a client that answers too late can still collect
	// the result that its silence led to.
	lateTime = 10 * time.Minute
)

// elicit puts the question to a client of the older era, as a request of ours.
func (s *Server) elicit(request context.Context, q *question) {
	ctx, cancel := context.WithCancel(request)
	defer cancel()
	defer context.AfterFunc(q.over, cancel)()
	key := rand.Text()
	params := q.params
	params.Meta = &mcp.Meta{AdditionalFields: map[string]any{formKey: key}}
	reply, err := s.mcp.RequestElicitation(ctx, mcp.ElicitationRequest{Params: params})
	if l := linkOf(request); l != nil {
		l.output.closeForm(key, err != nil && ctx.Err() != nil)
	}
	if request.Err() != nil {
		return // the call is cancelled next, and must not take silence for an answer first
	}
	if err != nil {
		reply = nil
	}
	q.reply <- reply
}

// park returns the question as the request's result. Its state is a random key
// to what the server remembers, so a client can neither forge nor alter it.
func (s *Server) park(q *question) *mcp.CallToolResult {
	state := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parked[state] = q
	time.AfterFunc(lateTime, func() { s.unpark(state) })
	return server.NewInputRequestBuilder(state).Elicit(questionID, q.params).ToolResult()
}

func (s *Server) unpark(state string) *question {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.parked[state]
	delete(s.parked, state)
	return q
}

var errStaleAnswer = errors.New("this answer is not for an open question of this call; call the tool again without it")

// resume hands an answer to the call that waits for it. A state works once, and
// only with the tool and arguments that it was issued for.
func (s *Server) resume(ctx context.Context, request mcp.CallToolRequest) (*call, error) {
	q := s.unpark(request.Params.RequestState)
	if q == nil {
		return nil, errStaleAnswer
	}
	if q.call.tool != request.Params.Name || !reflect.DeepEqual(q.call.arguments, request.Params.Arguments) {
		q.call.cancel()
		return nil, errStaleAnswer
	}
	q.call.setProgress(progressOf(ctx, request))
	q.reply <- server.ElicitationResponse(request.Params.InputResponses, questionID)
	return q.call, nil
}
