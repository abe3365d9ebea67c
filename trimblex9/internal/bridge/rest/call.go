package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
)

const (
	maxBody       = 1 << 20
	maxWorkerBody = 256 << 20
)

// call is one request from a known caller.
type call struct {
	w        http.ResponseWriter
	r        *http.Request
	tokens   token.Set // that are good where the request arrived
	by       api.Caller
	patience time.Duration // with a body that stands still
}

// handler writes a reply, or returns an error and writes nothing.
type handler func(*call) error

func (c *call) ctx() context.Context     { return c.r.Context() }
func (c *call) id() string               { return c.r.PathValue("id") }
func (c *call) query(name string) string { return c.r.URL.Query().Get(name) }
func (c *call) origin() job.Origin       { return job.Origin{Caller: c.by} }

// number returns a query parameter within bounds, or a default if it is absent.
func (c *call) number(name string, absent, least, most int) (int, error) {
	if c.query(name) == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(c.query(name))
	if err != nil || n < least || n > most {
		return 0, api.InvalidRequest.Errorf(
			"%s is %.32q; it must be a whole number from %d to %d",
			name,
			c.query(name),
			least,
			most,
		)
	}
	return n, nil
}

func (c *call) limit() (int, error) { return c.number("limit", 0, 1, 1_000_000) }

// Read reads the body, which may take as long as it keeps coming: a worker's upload can be slow.
func (c *call) Read(p []byte) (int, error) {
	connection := http.NewResponseController(c.w)
	if c.by.Name != "" { // a stranger's request keeps the server's one deadline
		_ = connection.SetReadDeadline(time.Now().Add(c.patience)) // not every writer has deadlines
	}
	n, err := c.r.Body.Read(p)
	if err == io.EOF {
		_ = connection.SetReadDeadline(time.Time{}) // else it would end a slow handler's context
	}
	return n, err
}

func (c *call) body() ([]byte, error) {
	limit := int64(maxBody)
	if c.by.Role == api.Worker {
		limit = maxWorkerBody
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.w, io.NopCloser(c), limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, api.InvalidRequest.Errorf("the body is over %d bytes", limit)
	} else if err != nil {
		return nil, api.InvalidRequest.Errorf("the body could not be read: %v", err)
	}
	return data, nil
}

// decode reads the body as JSON, whatever its content type. An empty one is an empty object.
func decode[T any](c *call) (value T, err error) {
	data, err := c.body()
	data = bytes.TrimSpace(data)
	if err != nil || len(data) == 0 {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, api.InvalidRequest.Errorf("%s", api.Explain(err))
	}
	return value, nil
}

// send ignores a failed write, which only means that the caller has gone.
func (c *call) send(status int, contentType string, data []byte) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	c.w.WriteHeader(status)
	_, _ = c.w.Write(data)
}

func (c *call) reply(status int, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		c.send(status, "application/json", append(data, '\n'))
	}
	return err
}

func (c *call) refuse(p *api.Problem) {
	data, _ := json.Marshal(p) // it has only strings and a number
	c.send(p.Status, "application/problem+json", append(data, '\n'))
}

// get makes a handler of a function that needs no body.
func get[T any](fn func(*call) (T, error)) handler {
	return func(c *call) error {
		value, err := fn(c)
		if err != nil {
			return err
		}
		return c.reply(http.StatusOK, value)
	}
}

// post makes a handler of a function from a body to a reply.
func post[In, Out any](status int, fn func(*call, In) (Out, error)) handler {
	return func(c *call) error {
		in, err := decode[In](c)
		if err != nil {
			return err
		}
		out, err := fn(c, in)
		if err != nil {
			return err
		}
		return c.reply(status, out)
	}
}

// act makes a handler that answers 204.
func act(fn handler) handler {
	return func(c *call) error {
		err := fn(c)
		if err == nil {
			c.w.WriteHeader(http.StatusNoContent)
		}
		return err
	}
}

// take is act with a body.
func take[In any](fn func(*call, In) error) handler {
	return act(func(c *call) error {
		in, err := decode[In](c)
		if err != nil {
			return err
		}
		return fn(c, in)
	})
}

// blob makes a handler that answers with bytes.
func blob(contentType string, fn func(*call) ([]byte, error)) handler {
	return func(c *call) error {
		data, err := fn(c)
		if err == nil {
			c.send(http.StatusOK, contentType, data)
		}
		return err
	}
}

func png(fn func(*call) ([]byte, error)) handler { return blob("image/png", fn) }

// file makes a handler that answers with a file, or with the range of it that is asked for.
func file(contentType string, fn func(*call) (*os.File, error)) handler {
	return func(c *call) error {
		f, err := fn(c)
		if err != nil {
			return err
		}
		defer f.Close()
		c.w.Header().Set("Content-Type", contentType)
		http.ServeContent(c.w, c.r, "", time.Time{}, f)
		return nil
	}
}
