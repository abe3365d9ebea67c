package hands

import (
	"encoding/json"

	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// Result is the answer to a call.
type Result struct {
	// Envelope is the JSON that an MCP client would get: ok, request_id, and the
	// tool's fields or the error.
	Envelope json.RawMessage
	Images   []Image
}

// Image is an encoded picture.
type Image struct {
	Data          []byte
	MIME          string // image/png or image/jpeg
	Width, Height int
}

// Decode stores the envelope in v, as json.Unmarshal does.
func (r Result) Decode(v any) error { return json.Unmarshal(r.Envelope, v) }

// Error is a failed call. The envelope has its details.
type Error struct {
	Code        string // such as POLICY_DENIED
	Message     string
	Remediation string // the next step; may be empty
	Retryable   bool
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func (e *Error) fault() *fault.Error {
	return &fault.Error{Code: fault.Code(e.Code), Message: e.Message, Remediation: e.Remediation}
}

func resultOf(e dispatch.Envelope) (r Result, err error) {
	for _, p := range e.Images {
		r.Images = append(r.Images, Image(p))
	}
	r.Envelope, err = e.MarshalJSON()
	if e.Error != nil {
		err = &Error{string(e.Error.Code), e.Error.Message, e.Error.Remediation, e.Error.Code.Retryable()}
	}
	return r, err
}
