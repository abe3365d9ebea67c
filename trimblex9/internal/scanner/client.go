// Package scanner drives a Trimble X9 through its REST API.
//
// The API is as the TrimbleX9-mcp project observed it on a real instrument; this
// code has met only our simulator. The laser pointer's routes are never called:
// switched on without angles, it sweeps the head with the laser lit.
package scanner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/devicemcp/devicemcp/shared/filelock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

// How long the scanner may stay silent.
const (
	callSilence     = 15 * time.Second
	downloadSilence = 600 * time.Second
)

// ErrNoTurn marks an action that never began, for want of the lock.
var ErrNoTurn = errors.New("nothing was done: cannot take the scanner's lock")

// Client talks to one scanner. It is safe for concurrent use.
type Client struct {
	link *httplink.Link
	// acting is held from an action's checks to its confirmation, since ids shift.
	acting *filelock.Queue
}

// New returns a client for the API at base. It connects only when used. By the
// file at lockPath, unless that is "", the processes of one user take turns to act.
func New(base, lockPath string) *Client {
	return &Client{link: httplink.New("instrument", base), acting: filelock.NewQueue(lockPath)}
}

// Raw returns the JSON at a path, with its secrets masked.
func (c *Client) Raw(ctx context.Context, path string) (json.RawMessage, error) {
	return c.exchange(ctx, http.MethodGet, path, nil)
}

func (c *Client) exchange(ctx context.Context, method, path string, body any) (json.RawMessage, error) {
	_, reply, err := c.link.Fetch(ctx, httplink.Request{Method: method, Path: path, Body: body, Silence: callSilence})
	if err != nil {
		return nil, maskError(err)
	}
	if err := json.Unmarshal(reply, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("instrument sent a response that is not JSON (%w)", err)
	}
	return mask(reply), nil
}

// remove never reads the reply's body.
func (c *Client) remove(ctx context.Context, collection string, id *int) (status int, err error) {
	if id == nil {
		return 0, errors.New("invalid value (KeyError: the instrument listed it without an id)")
	}
	response, err := c.link.Open(
		ctx,
		httplink.Request{Method: http.MethodDelete, Path: fmt.Sprintf("/%s/%d", collection, *id), Silence: callSilence},
	)
	if err != nil {
		return 0, maskError(err)
	}
	return response.StatusCode, response.Body.Close()
}

func decode[T any](reply json.RawMessage, err error) (v T, _ error) {
	if err != nil {
		return v, err
	}
	// A null list of tasks must not pass for an idle scanner.
	if string(reply) == "null" {
		return v, errors.New("invalid value (TypeError: the instrument sent null)")
	}
	err = json.Unmarshal(reply, &v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v, fmt.Errorf(
			"invalid value (TypeError: the instrument sent an unexpected %s at %q)",
			wrong.Value,
			wrong.Field,
		)
	}
	return v, err
}

// Status returns the scanner's readings.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return decode[Status](c.Raw(ctx, "/status"))
}

// Projects lists the projects.
func (c *Client) Projects(ctx context.Context) ([]Project, error) {
	return decode[[]Project](c.Raw(ctx, "/projects"))
}

// Scans lists the scans, oldest first.
func (c *Client) Scans(ctx context.Context) ([]Scan, error) {
	return decode[[]Scan](c.Raw(ctx, "/scans"))
}

// Modes lists the scan modes.
func (c *Client) Modes(ctx context.Context) ([]Mode, error) {
	return decode[[]Mode](c.Raw(ctx, "/scans/modes"))
}

// Tasks lists what the scanner is doing.
func (c *Client) Tasks(ctx context.Context) ([]Task, error) {
	return decode[[]Task](c.Raw(ctx, "/tasks"))
}

// File describes the scan file that has this id now.
func (c *Client) File(ctx context.Context, id int) (File, error) {
	return decode[File](c.Raw(ctx, fmt.Sprint("/tzfs/", id)))
}

// lock waits for the caller's turn to act.
func (c *Client) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(
		ctx,
		2*callSilence,
		errors.New("another call or server is acting on the scanner"),
	)
	defer cancel()
	unlock, err = c.acting.Enter(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoTurn, err)
	}
	return unlock, nil
}
