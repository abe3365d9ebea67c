package bridge_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// events opens the stream, and returns a function that waits for the next event of a type.
func (c client) events() func(kind string) string {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.url()+"/v1/events", nil)
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := transport.RoundTrip(request)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(c.t, "text/event-stream", response.Header.Get("Content-Type"))
	lines := bufio.NewScanner(response.Body)
	return func(kind string) string {
		for lines.Scan() {
			if lines.Text() == "event: "+kind && lines.Scan() {
				return strings.TrimPrefix(lines.Text(), "data: ")
			}
		}
		c.t.Fatal("the stream ended")
		return ""
	}
}

func TestNotes(t *testing.T) {
	r := newRig(t)
	next := r.viewer.events()
	text := "100% dry\n\nevent: job\n<b>\"soffit\"</b>'); DROP TABLE log;--"
	first := call[api.LogEntry](r.agent, "POST /log", api.NoteRequest{Text: text, ProjectID: r.project})
	assert.Equal(
		t,
		api.LogEntry{EntryID: first.EntryID, At: first.At, Kind: "note", Text: text, Author: "agent", ProjectID: &r.project},
		first,
	)
	var announced api.LogEntry
	require.NoError(t, json.Unmarshal([]byte(next("log")), &announced))
	assert.Equal(t, first, announced)

	time.Sleep(2 * time.Millisecond)
	second := call[api.LogEntry](r.person, "POST /log", api.NoteRequest{Text: "no project"})
	since := second.At.In(time.FixedZone("", 3600)).Format(time.RFC3339Nano)
	for _, query := range []string{"since=" + url.QueryEscape(since), "since=" + since, "limit=1"} {
		assert.Equal(t, []api.LogEntry{second}, get[[]api.LogEntry](r.viewer, "/log?"+query), query)
	}
	assert.Equal(t, []api.LogEntry{first}, get[[]api.LogEntry](r.viewer, "/log?limit=1&project_id="+r.project))

	r.agent.refused("POST /log", api.NoteRequest{Text: " \n"}, api.InvalidRequest, "text is required")
	r.agent.refused("POST /log", api.NoteRequest{Text: strings.Repeat("é", 4001)}, api.InvalidRequest, "4001 characters")
	r.agent.refused("POST /log", api.NoteRequest{Text: "lost", ProjectID: "abc"}, api.NotFound, "No such project")
}
