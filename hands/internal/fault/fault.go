// Package fault is the error that a failed call reports.
package fault

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Code is the kind of a failure.
type Code string

// The codes.
const (
	InvalidArgs       Code = "INVALID_ARGS"
	PermissionMissing Code = "PERMISSION_MISSING"
	PolicyDenied      Code = "POLICY_DENIED"
	KillSwitch        Code = "KILL_SWITCH"
	TargetNotFound    Code = "TARGET_NOT_FOUND"
	StaleScreenshot   Code = "STALE_SCREENSHOT"
	DriverError       Code = "DRIVER_ERROR"
	Timeout           Code = "TIMEOUT"
	FocusMoved        Code = "FOCUS_MOVED"
	Interrupted       Code = "INTERRUPTED"
	TakenOver         Code = "TAKEN_OVER"
	InputLost         Code = "INPUT_LOST"
	ToolError         Code = "TOOL_ERROR"
	AuditFailed       Code = "AUDIT_FAILED"
	Cancelled         Code = "CANCELLED"
	Internal          Code = "INTERNAL"
)

var meanings = map[Code]string{
	InvalidArgs:       "the arguments were not valid",
	PermissionMissing: "the system has not granted access",
	PolicyDenied:      "the policy or the person refused",
	KillSwitch:        "the kill switch was on",
	TargetNotFound:    "the target was not found",
	StaleScreenshot:   "there was no fresh screenshot",
	DriverError:       "the desktop failed",
	Timeout:           "time ran out",
	FocusMoved:        "the focus was not where the agent expected it",
	Interrupted:       "the person used the keyboard or mouse",
	TakenOver:         "the person had taken the desktop over",
	InputLost:         "typed text did not arrive",
	ToolError:         "an added tool failed",
	AuditFailed:       "the audit log could not be written",
	Cancelled:         "the call was cancelled",
	Internal:          "the server failed",
}

// Retryable reports whether the same call may succeed later.
func (c Code) Retryable() bool {
	return c == TargetNotFound || c == StaleScreenshot || c == DriverError || c == Timeout
}

// Error is a failure as the caller sees it. It never repeats text that was to
// be typed, searched for or put on the clipboard.
type Error struct {
	Code        Code
	Message     string
	Remediation string // the next step, if there is one
	Details     Details
}

// Details are the facts of a failure that a program can use.
type Details struct {
	Errors     []Problem       `json:"errors,omitempty"`
	Known      []string        `json:"known,omitempty"`
	DidYouMean []string        `json:"did_you_mean,omitzero"`
	MainBounds *desktop.Region `json:"main_bounds,omitempty"`
	Candidates []Candidate     `json:"candidates,omitzero"`
	Focus      *Candidate      `json:"focus,omitempty"`
	Installed  []string        `json:"installed,omitempty"`
	App        string          `json:"app,omitempty"`
	Tool       string          `json:"tool,omitempty"`
	Figures
}

// Figures are the details that can hold no text.
type Figures struct {
	MaxActionsPerS *float64 `json:"max_actions_per_s,omitempty"`
	Step           *int     `json:"step,omitempty"` // from 0
	// SideEffect says that input had reached the desktop.
	SideEffect bool           `json:"side_effect,omitempty"`
	CharsTyped *int           `json:"chars_typed,omitempty"`
	ReleasedAt *desktop.Point `json:"released_at,omitempty"`
}

// Problem is one argument that does not fit.
type Problem struct {
	Path string `json:"path"`
	Rule string `json:"rule"`
}

// Candidate is a window that the caller may have meant.
type Candidate struct {
	Ref   string `json:"window_ref"`
	Title string `json:"title"`
	App   string `json:"app"`
}

// New makes an Error.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid makes an Error for arguments that cannot be used.
func Invalid(format string, args ...any) *Error { return New(InvalidArgs, format, args...) }

// Fix sets the next step and returns e.
func (e *Error) Fix(format string, args ...any) *Error {
	e.Remediation = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Bare returns e without any of its words, which may quote a window's title,
// an unknown argument or whatever a plugin said.
func (e *Error) Bare() *Error {
	return &Error{Code: e.Code, Message: meanings[e.Code], Details: Details{Figures: e.Details.Figures}}
}

// MarshalJSON always writes all five keys.
func (e *Error) MarshalJSON() ([]byte, error) {
	var remediation *string
	if e.Remediation != "" {
		remediation = &e.Remediation
	}
	return json.Marshal(struct {
		Code        Code    `json:"code"`
		Message     string  `json:"message"`
		Retryable   bool    `json:"retryable"`
		Remediation *string `json:"remediation"`
		Details     Details `json:"details"`
	}{e.Code, e.Message, e.Code.Retryable(), remediation, e.Details})
}

// From gives any error its code, in an Error of the caller's own. One of no
// known kind is a failed call to the system.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return new(*e)
	}
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		return fromProblems(problems)
	}
	if e, ok := errors.AsType[*desktop.Error](err); ok {
		return fromDesktop(e)
	}
	return New(DriverError, "%v", err)
}

func fromProblems(problems schema.Problems) *Error {
	e := &Error{Code: InvalidArgs}
	var parts []string
	for _, p := range problems {
		e.Details.Errors = append(e.Details.Errors, Problem{p.Path, p.Rule})
		parts = append(parts, cmp.Or(p.Path, "the input")+" "+p.Rule)
	}
	e.Message = strings.Join(parts, ". ")
	return e
}

func fromDesktop(cause *desktop.Error) *Error {
	e := &Error{Code: DriverError, Message: cause.Message, Remediation: cause.Fix}
	e.Details.DidYouMean = cause.Near
	switch {
	case errors.Is(cause, desktop.ErrPermission):
		e.Code = PermissionMissing
	case errors.Is(cause, desktop.ErrNotFound):
		e.Code = TargetNotFound
		e.Details.Installed = cause.Known
	case errors.Is(cause, desktop.ErrInvalid):
		e.Code = InvalidArgs
		e.Details.Known = cause.Known
	case errors.Is(cause, desktop.ErrExposed):
		e.Code = PolicyDenied
		e.Message = "no picture was taken: " + cause.Message
	case errors.Is(cause, desktop.ErrUnknownOwner):
		e.Code = PolicyDenied
		e.Message = "the app that would receive this cannot be determined: " + cause.Message
		e.Remediation = cmp.Or(cause.Fix, "Bring a known app to the front with app_open or window_focus.")
	}
	return e
}
