package mcpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// mcp-go answers every request, and keeps the ids of its own requests to itself.
// So output reads the start of what passes, to withhold the one and learn the other.

// errWithheld is a handler's answer to a cancelled call. It never leaves the process.
var errWithheld = errors.New("withheld " + rand.Text())

// formKey is where a form's _meta holds the key that output files its id under.
const formKey = "devicemcp/form"

// headBytes covers a message's id and method, or a withheld reply with a long id.
const headBytes = 1024

// output keeps messages whole and notices a client that has gone.
type output struct {
	mu      sync.Mutex
	to      io.Writer
	broken  func()
	formIDs sync.Map // from a form's key to its request's id
}

// Write takes one whole message.
func (o *output) Write(message []byte) (int, error) {
	head := message[:min(len(message), headBytes)]
	if bytes.Contains(head, []byte(errWithheld.Error())) {
		return len(message), nil
	}
	if bytes.Contains(head, []byte(`"method":"`+mcp.MethodElicitationCreate+`"`)) {
		o.noteForm(message)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.to.Write(message)
	if err != nil {
		o.broken()
	}
	return n, err
}

func (o *output) noteForm(message []byte) {
	var request struct {
		ID     json.RawMessage
		Params struct {
			Meta map[string]string `json:"_meta"`
		}
	}
	if json.Unmarshal(message, &request) == nil && request.Params.Meta[formKey] != "" {
		o.formIDs.Store(request.Params.Meta[formKey], request.ID)
	}
}

// closeForm forgets a form, and tells the client to take down one that was abandoned.
func (o *output) closeForm(key string, abandoned bool) {
	id, sent := o.formIDs.LoadAndDelete(key)
	if sent && abandoned {
		params := map[string]any{"requestId": id, "reason": "the question no longer needs an answer"}
		_ = o.notify(string(mcp.MethodNotificationCancelled), params) // a failed write ends the server
	}
}

func (o *output) notify(method string, params map[string]any) error {
	notification := mcp.Notification{Method: method, Params: mcp.NotificationParams{AdditionalFields: params}}
	return json.NewEncoder(o).Encode(mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: notification})
}

// link is the pair of streams that a request came by.
type link struct {
	life   context.Context
	input  *input
	output *output
}

type linkKey struct{}

// linkOf returns nil for a client in the same process.
func linkOf(request context.Context) *link {
	l, _ := request.Value(linkKey{}).(*link)
	return l
}

// withdrawn reports whether the client cancelled the request. One that ended
// with the server's input is still owed its reply.
func withdrawn(request context.Context) bool {
	l := linkOf(request)
	if l == nil || request.Err() == nil || l.life.Err() != nil {
		return false
	}
	select {
	case <-l.input.ended:
		return false
	default:
		return true
	}
}
