package bridge_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// patience is far longer than anything takes, so that only a hang fails a test.
const patience = 2 * time.Minute

// client calls the API with one token.
type client struct {
	t     testing.TB
	url   func() string
	token string
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// try sends "METHOD /path". A string body goes as it is, and anything else but nil as JSON.
func (c client) try(route string, body any, header ...string) (reply, error) {
	method, path, _ := strings.Cut(route, " ")
	var data []byte
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		data, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, c.url()+"/v1"+path, bytes.NewReader(data))
	if err != nil {
		return reply{}, err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if len(header) == 2 {
		request.Header.Set(header[0], header[1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, data}, err
}

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

func (c client) send(route string, body any, header ...string) reply {
	c.t.Helper()
	r, err := c.try(route, body, header...)
	require.NoError(c.t, err)
	return r
}

// ok requires success, and returns the body.
func (c client) ok(route string, body any, header ...string) []byte {
	c.t.Helper()
	r := c.send(route, body, header...)
	require.Less(c.t, r.status, 300, "%s: %s", route, r.body)
	return r.body
}

// refused requires a problem of one kind whose text has some words.
func (c client) refused(route string, body any, code api.Code, words string) {
	c.t.Helper()
	r := c.send(route, body)
	require.Equal(c.t, "application/problem+json", r.header.Get("Content-Type"), "%s: %d %.300s", route, r.status, r.body)
	var p api.Problem
	require.NoError(c.t, json.Unmarshal(r.body, &p))
	require.Equal(c.t, code, p.Code, p.Error())
	require.Equal(c.t, r.status, p.Status)
	require.Contains(c.t, p.Error(), words)
}

func call[T any](c client, route string, body any) (value T) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal(c.ok(route, body), &value))
	return value
}

func get[T any](c client, path string) T {
	c.t.Helper()
	return call[T](c, "GET "+path, nil)
}

// until reads a path until its value is as wanted.
func until[T any](c client, path string, wanted func(T) bool) T {
	c.t.Helper()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		value := get[T](c, path)
		if wanted(value) {
			return value
		}
		if time.Since(began) > patience {
			c.t.Fatalf("%s stayed at %s", path, c.ok("GET "+path, nil))
		}
	}
}

// ended waits for a job to end, and requires that it ends in a state.
func (c client) ended(j api.Job, state api.State) api.Job {
	c.t.Helper()
	j = until(c, "/jobs/"+j.JobID, func(j api.Job) bool { return j.State.Final() })
	require.Equal(c.t, state, j.State, fmt.Sprint(j.Problem))
	return j
}

// job does a request that starts a job, and returns what the job made.
func (c client) job(route string, body any) api.JobResult {
	c.t.Helper()
	made := c.ended(call[api.Job](c, route, body), api.Succeeded).Result
	if made == nil {
		return api.JobResult{}
	}
	return *made
}

// log returns the field log as one text.
func (c client) log() string {
	c.t.Helper()
	var text strings.Builder
	for _, entry := range get[[]api.LogEntry](c, "/log") {
		fmt.Fprintf(&text, "%s: %s\n", entry.Author, entry.Text)
	}
	return text.String()
}
