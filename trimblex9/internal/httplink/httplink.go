// Package httplink is HTTP to a peer on a private link: the scanner or the
// bridge. It uses no proxy, follows no redirect and repeats no request.
package httplink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/lan"
)

const (
	connectTime = 5 * time.Second
	// maxReply bounds a reply that is held in memory, in bytes.
	maxReply = 32 << 20
)

// Link is the way to one peer.
type Link struct {
	Peer   string // what errors call it, such as "instrument"
	Base   string // a URL without a trailing slash
	client *http.Client
}

// New returns a link. It connects only when used.
func New(peer, base string) *Link {
	return &Link{peer, strings.TrimRight(base, "/"), &http.Client{
		// A kept connection that has gone stale would look like a lost reply.
		Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: connectTime}).DialContext, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Request is one exchange.
type Request struct {
	Method, Path string
	Token        string        // a bearer token, if any
	Body         any           // sent as JSON, unless nil
	Silence      time.Duration // how long the peer may send nothing
}

// Fetch returns the body of a 2xx reply. Any other is a *StatusError.
func (l *Link) Fetch(ctx context.Context, r Request) (status int, body []byte, err error) {
	response, err := l.Open(ctx, r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if len(body) > maxReply {
		return response.StatusCode, nil, fmt.Errorf("%s sent a response of over %d MiB", l.Peer, maxReply>>20)
	}
	return response.StatusCode, body, err
}

// Open is Fetch for a body of any size, which the caller closes. Errors in
// reading it are *Unreachable.
func (l *Link) Open(ctx context.Context, r Request) (*http.Response, error) {
	w := &watched{peer: l.Peer, silence: r.Silence}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(r.Silence, func() { w.cancel(errSilent) })
	response, err := l.send(w, r)
	if err != nil {
		_ = w.Close()
		return nil, err
	}
	w.body = response.Body
	response.Body = w
	if response.StatusCode/100 != 2 {
		defer w.Close()
		body, _ := io.ReadAll(io.LimitReader(w, 64<<10)) // the status is the news
		return nil, &StatusError{response.StatusCode, response.Request.URL.Redacted(), body}
	}
	return response, nil
}

func (l *Link) send(w *watched, r Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		var err error
		body, err = json.Marshal(r.Body)
		if err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(w.ctx, r.Method, l.Base+r.Path, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("the %s's URL is not valid: %w", l.Peer, errors.Unwrap(err))
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	response, err := l.client.Do(request)
	return response, w.explain(err)
}

var errSilent = errors.New("silence")

// watched is a reply's body, which ends when the peer falls silent.
type watched struct {
	peer    string
	silence time.Duration
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	body    io.ReadCloser
}

func (w *watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.silence)
	n, err := w.body.Read(p)
	if err == io.EOF {
		return n, err
	}
	return n, w.explain(err)
}

func (w *watched) Close() error {
	w.timer.Stop()
	w.cancel(nil)
	if w.body == nil {
		return nil
	}
	return w.body.Close()
}

func (w *watched) explain(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	op, _ := errors.AsType[*net.OpError](err)
	switch cause := context.Cause(w.ctx); {
	case err == nil:
		return nil
	case errors.Is(cause, errSilent):
		return &Unreachable{w.peer, "ReadTimeout", fmt.Errorf("nothing came for %v", w.silence)}
	case cause != nil:
		return w.ctx.Err()
	case op != nil && op.Op == "dial" && op.Timeout():
		return &Unreachable{w.peer, "ConnectTimeout", err}
	case op != nil && op.Op == "dial":
		return &Unreachable{w.peer, "ConnectError", err}
	}
	return &Unreachable{w.peer, "ReadError", err}
}

// Unreachable is a failure to connect, a timeout or a broken transfer.
type Unreachable struct {
	Peer, Kind string
	Cause      error
}

func (u *Unreachable) Error() string {
	return fmt.Sprintf("%s unreachable (%s: %v)%s", u.Peer, u.Kind, u.Cause, lan.Hint(u.Cause))
}

// NeverSent reports whether the peer cannot have seen the request.
func (u *Unreachable) NeverSent() bool { return strings.HasPrefix(u.Kind, "Connect") }

// StatusError is a reply outside 2xx.
type StatusError struct {
	Status int
	URL    string
	Body   []byte
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d from %s: %.200s", e.Status, e.URL, e.Body)
}
