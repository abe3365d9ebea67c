package dispatch

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/observe"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Envelope is the answer to a call.
type Envelope struct {
	RequestID string
	Error     *fault.Error    // nil for success
	Fields    json.RawMessage // the tool's own, as a JSON object
	Images    []canvas.Picture
	Observed  *observe.Report // what an action did
	Simulated bool
}

// reserved are the envelope's own keys, which no result may set.
var reserved = []string{"ok", "request_id", "error", "simulated"}

// fill stores a result. One that is not an object stands under "result".
func (e *Envelope) fill(r Result) error {
	text, err := schema.Marshal(r.Fields)
	var members map[string]json.RawMessage
	switch {
	case err != nil:
		return fault.New(fault.ToolError, "the result cannot be encoded: %v", err)
	case json.Unmarshal(text, &members) != nil:
		text = fmt.Appendf(nil, `{"result":%s}`, text)
	case members == nil:
		text = json.RawMessage("{}")
	case slices.ContainsFunc(reserved, func(key string) bool { return members[key] != nil }):
		maps.DeleteFunc(members, func(key string, _ json.RawMessage) bool { return slices.Contains(reserved, key) })
		text, err = schema.Marshal(members)
	}
	e.Fields = text
	e.Images = r.Images
	return err
}

// MarshalJSON writes ok and request_id, and then the error or the tool's
// fields and what was observed. The images are not part of it.
func (e Envelope) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(struct {
		OK        bool         `json:"ok"`
		RequestID string       `json:"request_id"`
		Simulated bool         `json:"simulated,omitempty"`
		Error     *fault.Error `json:"error,omitempty"`
	}{e.Error == nil, e.RequestID, e.Simulated, e.Error})
	if err != nil {
		return nil, err
	}
	tail, err := schema.Marshal(struct {
		Observed *observe.Report `json:"observed,omitempty"`
	}{e.Observed})
	return join(join(head, e.Fields), tail), err
}

// join adds the members of one JSON object to another, which has some.
func join(object, more []byte) []byte {
	if len(more) <= len("{}") {
		return object
	}
	return slices.Concat(object[:len(object)-1], []byte{','}, more[1:])
}
