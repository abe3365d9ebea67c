//go:build desktop && linux

package realapps_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// cost is what a task's calls add to a conversation.
type cost struct{ calls, bytes int }

// session is the built server on a stage.
type session struct {
	stage
	t      testing.TB
	client *mcptest.Client
	home   string
	cost   cost
	posted chan map[string]string

	wayland   bool
	sequences bool // actions wait in steps until their effect is needed
	steps     []json.RawMessage

	window   string // the ref of the one that was opened last
	outline  string // of the latest snapshot
	pictured bool
}

// attach starts the server with default settings, but for the rate limit, which no
// model is quick enough to meet.
func attach(t testing.TB, on stage, settings ...string) *session {
	env := append(append(on.Env(), "HANDS_SECURITY__MAX_ACTIONS_PER_S=1000"), settings...)
	cmd := mcptest.Build(t, "hands/cmd/hands-mcp").Command(t, env)
	s := &session{stage: on, t: t, client: mcptest.Start(t, cmd, mcpclient.Options{})}
	s.home = filepath.Dir(on.Write(t, ".home", ""))
	t.Cleanup(s.keepPicture)
	return s
}

// keepPicture shows how a failed test left the desktop, before its apps are ended.
func (s *session) keepPicture() {
	if !s.t.Failed() || s.pictured {
		return
	}
	s.pictured = true
	shot, err := s.client.Call(context.Background(), "screenshot", `{"fresh": true}`)
	if err == nil && len(shot.Pictures) > 0 {
		path := filepath.Join(s.t.ArtifactDir(), "desktop.png")
		s.t.Log("picture:", path, os.WriteFile(path, shot.Pictures[0].Data, 0o600))
	}
}

// format puts values into args as JSON, at each %s.
func (s *session) format(args string, values ...any) string {
	texts := make([]any, len(values))
	for i, v := range values {
		text, err := json.Marshal(v)
		require.NoError(s.t, err)
		texts[i] = text
	}
	return fmt.Sprintf(args, texts...)
}

// perform is do for an action whose result the task has no use for.
func (s *session) perform(tool, args string, values ...any) {
	s.t.Helper()
	if !s.sequences {
		s.do(tool, args, values...)
		return
	}
	s.steps = append(s.steps, fmt.Appendf(nil, `{"tool": %q, "args": %s}`, tool, s.format(args, values...)))
}

// flush sends the steps that are waiting.
func (s *session) flush() {
	s.t.Helper()
	steps := s.steps
	if len(steps) == 0 {
		return
	}
	s.steps = nil
	result := s.do("execute_sequence", `{"steps": %s, "screenshot_after": false}`, steps)
	sequence := decode[struct {
		Completed int
		Results   []json.RawMessage
	}](s, result)
	require.Len(s.t, sequence.Results, len(steps), result.Text())
	last := sequence.Results[min(sequence.Completed, len(steps)-1)]
	require.Equal(s.t, len(steps), sequence.Completed, "a step failed: %s", last)
}

// await waits for something outside the server.
func (s *session) await(what string, done func() bool) {
	s.t.Helper()
	s.flush()
	xtest.Await(s.t, what, done)
}

// try makes a call that is not counted, with args as for format.
func (s *session) try(tool, args string, values ...any) mcpclient.Result {
	s.t.Helper()
	s.flush()
	args = s.format(args, values...)
	result := s.client.Try(tool, args)
	s.t.Logf("%s %.200s\n\t%.600s", tool, args, result.Text())
	return result
}

// do makes a call that must succeed.
func (s *session) do(tool, args string, values ...any) mcpclient.Result {
	s.t.Helper()
	result := s.try(tool, args, values...)
	require.False(s.t, result.IsError, "%s failed: %s", tool, result.Text()) // words that retest looks for
	s.count(result)
	return result
}

func (s *session) count(result mcpclient.Result) {
	s.cost.calls++
	s.cost.bytes += len(result.Text())
}

// until repeats a reading until it shows what is awaited. It counts once: a script
// looks sooner than a model would.
func (s *session) until(shows func(mcpclient.Result) bool, tool, args string, values ...any) (result mcpclient.Result) {
	s.t.Helper()
	s.await(fmt.Sprint(tool, values), func() bool {
		result = s.try(tool, args, values...)
		return !result.IsError && shows(result)
	})
	s.count(result)
	return result
}

func holding(text string) func(mcpclient.Result) bool {
	return func(r mcpclient.Result) bool { return strings.Contains(r.Text(), text) }
}

func decode[T any](s *session, result mcpclient.Result) (v T) {
	s.t.Helper()
	require.NoError(s.t, result.Decode(&v))
	return v
}

// launch opens a command as an app, which ends with the test.
func (s *session) launch(command ...string) perceive.Window {
	s.t.Helper()
	s.Install(s.t, "Task", command...)
	return s.open("Task")
}

func (s *session) open(app string) perceive.Window {
	s.t.Helper()
	w := decode[struct{ Window perceive.Window }](s, s.do("app_open", `{"app": %s, "timeout_ms": 60000}`, app)).Window
	s.window = w.Ref
	group, err := syscall.Getpgid(w.PID)
	require.NoError(s.t, err)
	s.t.Cleanup(func() {
		s.keepPicture()
		_ = syscall.Kill(-group, syscall.SIGKILL)
	})
	return w
}

func (s *session) key(chords ...string) {
	s.t.Helper()
	for _, chord := range chords {
		s.perform("key_press", `{"chord": %s}`, chord)
	}
}

func (s *session) typeText(text string) {
	s.t.Helper()
	s.perform("keyboard_type", `{"text": %s}`, text)
}

func (s *session) path(name string) string { return filepath.Join(s.home, name) }

// saved waits for a file in the home folder to hold exactly that text, but for the
// space around it.
func (s *session) saved(name, want string) {
	s.t.Helper()
	var got string
	defer func() { s.t.Logf("%s holds %.300q", name, got) }()
	s.await(fmt.Sprintf("%s to hold %.300q", name, want), func() bool {
		data, _ := os.ReadFile(s.path(name))
		got = strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
		return got == want
	})
}

// serve puts a page on loopback, and returns its address. Its forms post to it.
func (s *session) serve(page string) string {
	s.posted = make(chan map[string]string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.Method != http.MethodPost {
			_, _ = io.WriteString(w, "<!doctype html>"+page)
			return
		}
		s.posted <- fieldsOf(r)
		_, _ = io.WriteString(w, "<!doctype html><title>Thanks</title><h1>Thanks</h1>")
	}))
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// fieldsOf gives a posted file as its content.
func fieldsOf(r *http.Request) map[string]string {
	fields := map[string]string{}
	if file, _, err := r.FormFile("file"); err == nil {
		data, _ := io.ReadAll(file) // a short read fails the comparison
		fields["file"] = string(data)
	}
	for name, values := range r.PostForm {
		fields[name] = strings.Join(values, ",")
	}
	return fields
}

func (s *session) received(want map[string]string) {
	s.t.Helper()
	s.await("the form to be posted", func() bool { return len(s.posted) > 0 })
	require.Equal(s.t, want, <-s.posted)
}
