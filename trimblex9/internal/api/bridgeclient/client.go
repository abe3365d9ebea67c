// Package bridgeclient calls a bridge's HTTP API. Replies pass through as they came, so it also suits
// a bridge that knows more fields than we do.
package bridgeclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

// How long the bridge may stay silent.
const (
	Ordinary = 30 * time.Second
	Slow     = 180 * time.Second // it may first have to fetch and decode scans
	Download = 600 * time.Second
)

// Client calls one bridge with one token.
type Client struct {
	link    *httplink.Link
	base    string
	token   string
	silence time.Duration
}

// New returns a client for the API at base, which ends in /v1.
func New(base, token string) Client {
	return Client{link: httplink.New("bridge", base), base: base, token: token, silence: Ordinary}
}

// Within returns the client with another limit on silence.
func (c Client) Within(silence time.Duration) Client {
	c.silence = silence
	return c
}

// Route is a method and a path, or the reason why an id cannot go in one.
type Route struct {
	method, path string
	err          error
}

// To fills the names of a pattern with ids, in order. Each stays within its segment.
func To(pattern route.Pattern, ids ...string) Route {
	var r Route
	r.method, r.path = pattern.Split()
	for _, id := range ids {
		if id == "" || id == "." || id == ".." {
			r.err = fmt.Errorf("invalid id '%s'", id)
		}
		before, rest, _ := strings.Cut(r.path, "{")
		_, after, _ := strings.Cut(rest, "}")
		r.path = before + escape(id) + after
	}
	return r
}

// Query adds a parameter, unless its value is empty.
func (r Route) Query(name, value string) Route {
	switch {
	case value == "":
	case strings.Contains(r.path, "?"):
		r.path += "&" + name + "=" + escape(value)
	default:
		r.path += "?" + name + "=" + escape(value)
	}
	return r
}

// escape keeps only letters, digits and -._~ as they are.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// Refusal is a reply outside 2xx. It unwraps to its *api.Problem, if it has one.
type Refusal struct {
	Status  int
	Body    []byte
	problem *api.Problem
}

func (r *Refusal) Error() string {
	if r.problem != nil {
		return r.problem.Error()
	}
	return fmt.Sprintf("HTTP %d: %.200s", r.Status, r.Body)
}

func (r *Refusal) Unwrap() error {
	if r.problem == nil {
		return nil
	}
	return r.problem
}

// IsUnknownRoute reports whether err says that the bridge has no such route.
func IsUnknownRoute(err error) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.problem == nil && (r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed)
}

// hide blanks the token, should something at the other end echo it.
func (c Client) hide(body []byte) []byte {
	if len(c.token) < 8 {
		return body
	}
	return bytes.ReplaceAll(body, []byte(c.token), []byte("***"))
}

func (c Client) explain(err error) error {
	status, ok := errors.AsType[*httplink.StatusError](err)
	if !ok {
		return err
	}
	refusal := &Refusal{Status: status.Status, Body: c.hide(status.Body)}
	var p api.Problem
	if json.Unmarshal(refusal.Body, &p) == nil && (p.Code != "" || p.Title != "") {
		p.Status = status.Status
		p.Code = cmp.Or(p.Code, api.Code(strconv.Itoa(status.Status)))
		refusal.problem = &p
	}
	if IsUnknownRoute(refusal) && !strings.HasSuffix(strings.TrimRight(c.base, "/"), "/v1") {
		return fmt.Errorf("%w(the URL of a bridge's API ends in /v1, and the one given does not)", refusal)
	}
	return refusal
}

func (c Client) request(r Route, body any) httplink.Request {
	return httplink.Request{Method: r.method, Path: r.path, Token: c.token, Body: body, Silence: c.silence}
}

// Bytes returns a reply as it is. A body other than nil is sent as JSON.
func (c Client) Bytes(ctx context.Context, r Route, body any) ([]byte, error) {
	if r.err != nil {
		return nil, r.err
	}
	_, reply, err := c.link.Fetch(ctx, c.request(r, body))
	return reply, c.explain(err)
}

// JSON returns a reply that must be JSON. An empty one is null.
func (c Client) JSON(ctx context.Context, r Route, body any) (json.RawMessage, error) {
	reply, err := c.Bytes(ctx, r, body)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(reply)) == 0 {
		return json.RawMessage("null"), nil
	}
	if err := json.Unmarshal(reply, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("bridge sent a response that is not JSON (%w)", err)
	}
	return c.hide(reply), nil
}

// Copy streams a reply to w, and fails if it is cut short. A w with an Expect method is told the size first.
func (c Client) Copy(ctx context.Context, r Route, w io.Writer) (int64, error) {
	if r.err != nil {
		return 0, r.err
	}
	response, err := c.link.Open(ctx, c.Within(Download).request(r, nil))
	if err != nil {
		return 0, c.explain(err)
	}
	defer response.Body.Close()
	if sized, ok := w.(interface{ Expect(size int64) error }); ok && response.ContentLength > 0 {
		if err := sized.Expect(response.ContentLength); err != nil {
			return 0, err
		}
	}
	return io.Copy(w, response.Body)
}

// Reply is a reply as it came, with the part of it that we read.
type Reply[T any] struct {
	Raw   json.RawMessage
	Value T
}

// Call is JSON, decoded. A field of an unexpected type is left zero.
func Call[T any](ctx context.Context, c Client, r Route, body any) (reply Reply[T], err error) {
	reply.Raw, err = c.JSON(ctx, r, body)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(reply.Raw, &reply.Value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return reply, nil
	}
	if err != nil {
		return reply, fmt.Errorf("bridge sent a response of the wrong shape (%s)", api.Explain(err))
	}
	return reply, nil
}
