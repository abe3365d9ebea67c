package main_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/private"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

const privately = "HANDS_DESKTOP=private"

// headless starts a server with a private desktop for a person who has only a home
// folder, and an app Ask that saves its answer there.
func headless(t testing.TB, options mcpclient.Options) *session {
	for _, program := range []string{"Xvfb", "openbox", "dbus-daemon", "zenity"} {
		testenv.Program(t, program)
	}
	person := &xtest.Desktop{Home: t.TempDir()}
	person.Install(t, "Ask", "sh", "-c", "zenity --entry --title=Ask > "+person.Home+"/answer")
	cmd := binary(t).Command(t, []string{privately, "HOME=" + person.Home, "XDG_SESSION_TYPE=wayland"})
	return &session{mcptest.Start(t, cmd, options), t, person, cmd}
}

func (s *session) ownDesktop() *private.Running {
	running := private.Find(s.path(".hands"), 0)
	require.NotNil(s.t, running)
	return running
}

func (s *session) openAsk() {
	s.do("app_open", `{"app": "Ask", "wait_for_window": false}`)
	s.element("textfield", "")
}

func (s *session) answer() string {
	xtest.Await(s.t, "the answer", func() bool { return strings.HasSuffix(s.read("answer"), "\n") })
	return strings.TrimSpace(s.read("answer"))
}

func TestAPrivateDesktopEndsWithItsServer(t *testing.T) {
	for name, end := range map[string]func(*session) error{
		"end of input": func(s *session) error { return s.Close() },
		"kill -9":      func(s *session) error { return s.server.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s := headless(t, mcpclient.Options{})
			assert.Nil(t, private.Find(s.path(".hands"), 0), "it starts on first use")
			stubborn := `trap "" TERM HUP; echo $$ > ` + s.path("pid") + `; exec sleep 600`
			s.x.Install(t, "Stubborn", "sh", s.x.Write(t, "stubborn", stubborn))
			s.do("app_open", `{"app": "Stubborn", "wait_for_window": false}`)
			s.openAsk()
			xtest.Await(t, "the stubborn app", func() bool { return strings.HasSuffix(s.read("pid"), "\n") })
			pid, err := strconv.Atoi(strings.TrimSpace(s.read("pid")))
			require.NoError(t, err)
			running := s.ownDesktop()
			marker := "XAUTHORITY=" + desktop.Session{Env: running.Env}.Getenv("XAUTHORITY")
			pids := proc.Marked(marker)
			require.Contains(t, pids, pid)

			require.NoError(t, end(s))
			xtest.Await(t, "its folder to go", func() bool {
				_, err := os.Stat(running.Scratch)
				return err != nil
			})
			for _, pid := range pids {
				xtest.Await(t, "each process to end", func() bool { return !proc.Alive(pid) })
			}
		})
	}
}

func TestAPrivateDesktopLeavesThePersonsAlone(t *testing.T) {
	s := small(t, privately)
	s.x.Install(t, "Ask", "sh", "-c", "zenity --entry --title=Ask > "+s.path("answer"))
	s.zenity("Diary", "--entry")
	s.x.Spawn(t, "xclip", "-quiet", "-selection", "clipboard", s.x.Write(t, "copied", "mine"))
	pointer := s.x.Run(t, "xdotool", "getmouselocation")

	s.openAsk()
	s.do("clipboard_set", `{"text": "the agent's"}`)
	s.do("mouse_move", `{"x": 5, "y": 5}`)
	assert.Len(t, s.windows(), 1)
	assert.Equal(t, pointer, s.x.Run(t, "xdotool", "getmouselocation"))
	assert.Equal(t, "mine", s.x.Run(t, "xclip", "-o", "-selection", "clipboard"))

	stranger := s.x.Command(t, "xdotool", "getmouselocation")
	stranger.Env = append(stranger.Env, "DISPLAY="+desktop.Session{Env: s.ownDesktop().Env}.Display())
	assert.Error(t, stranger.Run(), "the display needs its cookie")

	asking := s.start("clipboard_get", `{}`)
	s.x.AwaitWindow(t, "Hands")
	assert.Len(t, s.windows(), 1, "the question is on the person's desktop")
	s.x.Run(t, "xdotool", "key", "Escape")
	assert.Contains(t, <-asking, "did not allow")
	s.do("keyboard_type", `{"text": "héllo\n"}`)
	assert.Equal(t, "héllo", s.answer())
}

func TestWithNoDisplayQuestionsGoToTheChat(t *testing.T) {
	s := headless(t, mcpclient.Options{Answer: mcpclient.Agree})
	assert.Contains(t, s.do("clipboard_get", `{}`).Text(), `"kind":"empty"`)
}

func TestMissingProgramsAreNamedWithTheirPackages(t *testing.T) {
	c := mcptest.Start(t, binary(t).Command(t, []string{privately, "PATH=" + t.TempDir()}), mcpclient.Options{})
	refusal := c.Fails("screenshot", nil)
	assert.Contains(t, refusal, "needs Xvfb, openbox, dbus-daemon")
	assert.Contains(t, refusal, "apt install xvfb openbox dbus")
}

// watch runs the command for a session's private desktop, and returns the page's address.
func (s *session) watch() string {
	cmd := binary(s.t).Command(s.t, []string{"HOME=" + s.x.Home}, "watch", "--no-open")
	out, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(s.t, err)
	return strings.TrimSpace(line)
}

func fetch(t *testing.T, method, url, body string) (status int, text string) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(data)
}

func TestWatchShowsStopsAndTakesOver(t *testing.T) {
	s := headless(t, mcpclient.Options{})
	page := s.watch()
	get := func(path string) string {
		_, text := fetch(t, http.MethodGet, page+path, "")
		return text
	}
	post := func(path, body string) int {
		status, _ := fetch(t, http.MethodPost, page+path, body)
		return status
	}
	assert.Contains(t, get("state"), `"desktop":0`)
	s.openAsk()
	assert.Contains(t, get("state"), `"tool":"app_open"`)
	assert.True(t, strings.HasPrefix(get("frame"), "\x89PNG"))
	origin := page[:strings.LastIndex(strings.TrimSuffix(page, "/"), "/")]
	for _, path := range []string{"/", "/frame", "/wrong/frame", "//state"} {
		status, _ := fetch(t, http.MethodGet, origin+path, "")
		assert.Equal(t, http.StatusForbidden, status, path)
	}

	const typing = `{"kind": "text", "text": "pässword"}`
	assert.Equal(t, http.StatusConflict, post("input", typing), "only after taking over")
	waiting := s.start("wait", `{"duration_ms": 60000}`)
	require.Equal(t, http.StatusOK, post("take-over", ""))
	assert.Contains(t, <-waiting, "TAKEN_OVER")
	require.Equal(t, http.StatusOK, post("input", typing))
	for _, tool := range []string{"screenshot", "get_ui_tree", "window_list", "mouse_click"} {
		assert.Contains(t, s.Fails(tool, nil), "TAKEN_OVER")
	}
	require.Equal(t, http.StatusOK, post("input", `{"kind": "chord", "text": "Enter"}`))
	assert.Equal(t, "pässword", s.answer())
	require.Equal(t, http.StatusOK, post("hand-back", ""))
	s.do("screenshot", `{}`)
	assert.NotContains(t, s.read(".hands/audit.jsonl"), "ssword")

	require.Equal(t, http.StatusOK, post("stop", ""))
	assert.Contains(t, s.Fails("screenshot", nil), "KILL_SWITCH")
	require.Equal(t, http.StatusOK, post("resume", ""))
	s.do("screenshot", `{}`)
}

// BenchmarkPrivateDesktop times a first call, which starts the desktop.
func BenchmarkPrivateDesktop(b *testing.B) {
	var s *session
	measure(b, "first-screenshot", func(int) {
		if s != nil {
			require.NoError(b, s.Close())
		}
		s = headless(b, mcpclient.Options{})
	}, func() { s.do("screenshot", `{}`) })
}
