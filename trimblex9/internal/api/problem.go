package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Problem is the body of every refusal, and the cause of a failed job or run. Clients branch on Code.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   Code   `json:"code"`
	Detail string `json:"detail,omitempty"`
	Hint   string `json:"hint,omitempty"`

	cause error
}

// Unwrap returns the fault of storage that the problem stands for, if any.
func (p *Problem) Unwrap() error { return p.cause }

func (p *Problem) Error() string {
	text := fmt.Sprintf("%s: %s", p.Code, p.Title)
	if p.Detail != "" {
		text += " — " + p.Detail
	}
	if p.Hint != "" {
		text += " (hint: " + p.Hint + ")"
	}
	return text
}

// WithHint adds the next step to a new problem.
func (p *Problem) WithHint(hint string) *Problem {
	p.Hint = hint
	return p
}

// Code names a kind of problem.
type Code string

// The codes.
const (
	Unauthorized        Code = "unauthorized"
	Forbidden           Code = "forbidden"
	NotFound            Code = "not_found"
	InvalidRequest      Code = "invalid_request"
	ConfirmMismatch     Code = "confirm_mismatch"
	Conflict            Code = "conflict"
	ScannerDisconnected Code = "scanner_disconnected"
	ScannerBusy         Code = "scanner_busy"
	ScannerError        Code = "scanner_error"
	CacheError          Code = "cache_error"
	InternalError       Code = "internal_error"
	BatteryLow          Code = "battery_low"
	StorageLow          Code = "storage_low"
	InstrumentMoved     Code = "instrument_moved"
	DecodeFailed        Code = "decode_failed"
	CheckFailed         Code = "check_failed"
	MeasureFailed       Code = "measure_failed"
)

func (c Code) heading() (status int, title string) {
	switch c {
	case Unauthorized:
		return http.StatusUnauthorized, "Missing or unknown bearer token"
	case Forbidden:
		return http.StatusForbidden, "Your role can't"
	case NotFound:
		return http.StatusNotFound, "No such"
	case InvalidRequest:
		return http.StatusBadRequest, "Invalid request"
	case ConfirmMismatch:
		return http.StatusPreconditionFailed, "Delete not confirmed"
	case Conflict:
		return http.StatusConflict, "Conflict"
	case ScannerDisconnected:
		return http.StatusServiceUnavailable, "The scanner is not reachable"
	case ScannerBusy:
		return http.StatusConflict, "The scanner is busy"
	case ScannerError:
		return http.StatusBadGateway, "The scanner refused the request"
	case InternalError:
		return http.StatusInternalServerError, "The bridge met a fault of its own"
	case BatteryLow:
		return http.StatusConflict, "Battery too low to scan"
	case StorageLow:
		return http.StatusConflict, "Not enough space on the scanner"
	case InstrumentMoved:
		return http.StatusConflict, "The scanner moved since its last scan"
	case DecodeFailed:
		return http.StatusUnprocessableEntity, "Could not decode the scan"
	case CheckFailed:
		return http.StatusConflict, "A recipe check failed"
	case MeasureFailed:
		return http.StatusUnprocessableEntity, "Could not measure the opening"
	}
	return http.StatusInternalServerError, "The bridge could not read or write its files"
}

// Errorf returns a problem of this kind with a detail.
func (c Code) Errorf(format string, args ...any) *Problem {
	status, title := c.heading()
	return &Problem{
		Type: "https://x9-bridge.local/problems/" + string(c), Title: title, Status: status, Code: c,
		Detail: fmt.Sprintf(format, args...),
	}
}

// Is reports whether err is a problem of this kind.
func (c Code) Is(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Code == c
}

// NoSuch returns the problem of a missing thing.
func NoSuch(thing, id string) *Problem {
	p := NotFound.Errorf("%.80s", id)
	p.Title += " " + thing
	return p
}

// Cannot returns the problem of a role that may not do something.
func Cannot(action string) *Problem {
	p := Forbidden.Errorf("")
	p.Title += " " + action
	return p
}

// AsProblem returns the problem in err. Any other error but a panic is a fault of the bridge's own storage.
func AsProblem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if errors.Is(err, rescue.ErrPanic) {
		return InternalError.Errorf("%v", err)
	}
	p := CacheError.Errorf("%v", err).WithHint("Check the free space in the bridge's data folder.")
	p.cause = err
	return p
}
