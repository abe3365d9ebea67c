//go:build desktop

package winapps

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// The test binary also plays the programs that the tests need.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "form":
		showForm(os.Args[2:])
	case "plugin":
		servePlugin()
	case "sleep":
		time.Sleep(time.Hour)
	default:
		os.Exit(m.Run())
	}
}

// binary is built here, unless it is given, as it must be where there is no Go.
func binary(t *testing.T) mcptest.Binary {
	if given := os.Getenv("DEVICEMCP_HANDS_EXE"); given != "" {
		return mcptest.Binary(given)
	}
	return mcptest.Build(t, "hands/cmd/hands-mcp")
}

// session is the built server on this desktop.
type session struct {
	*mcptest.Client
	t      *testing.T
	server *exec.Cmd
}

func attach(t *testing.T, settings ...string) *session {
	env := append([]string{"HANDS_SECURITY__MAX_ACTIONS_PER_S=100000"}, settings...)
	cmd := binary(t).Command(t, env)
	return &session{mcptest.Start(t, cmd, mcpclient.Options{}), t, cmd}
}

// do is OK with arguments from a format.
func (s *session) do(tool, args string, values ...any) string {
	s.t.Helper()
	return s.OK(tool, fmt.Sprintf(args, values...)).Text()
}

// start makes a call in the background, and gives its text.
func (s *session) start(tool, args string) <-chan string {
	done := make(chan string, 1)
	go func() {
		result, err := s.Call(s.t.Context(), tool, args)
		done <- fmt.Sprint(result.Text(), err)
	}()
	return done
}

func (s *session) element(role, name string) perceive.Element {
	s.t.Helper()
	found := mcptest.Get[perceive.Found](s.Client, "find_element", fmt.Sprintf(`{"role": %q, "name": %q}`, role, name))
	require.NotEmpty(s.t, found.Elements, "no %s is called %s", role, name)
	return found.Elements[0]
}

// picture is of a region, at one pixel to a point.
func (s *session) picture(area image.Rectangle) image.Image {
	result := s.OK("screenshot", fmt.Sprintf(`{"format": "png", "region": {"x": %d, "y": %d, "width": %d, "height": %d}}`,
		area.Min.X, area.Min.Y, area.Dx(), area.Dy()))
	img, _, err := image.Decode(bytes.NewReader(result.Pictures[0].Data))
	require.NoError(s.t, err)
	return img
}

// app is a running form.
type app struct {
	t     *testing.T
	title string
	file  string
}

// openForm starts the form as a program of that name, which is also its title.
func openForm(t *testing.T, name string, left int, blur time.Duration) app {
	a := app{t: t, title: name, file: filepath.Join(t.TempDir(), "filled")}
	spawn(t, copyOfSelf(t, name), "form", name, a.file, fmt.Sprint(left), fmt.Sprint(blur.Milliseconds()))
	await(t, name+" to show", func() bool { return a.window() != 0 && len(read(a.file)) > 0 })
	a.focusAsPerson()
	return a
}

func copyOfSelf(t *testing.T, name string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), name+".exe")
	require.NoError(t, os.WriteFile(program, read(self), 0o700))
	return program
}

func spawn(t *testing.T, program string, args ...string) {
	cmd := exec.Command(program, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func (a app) window() uintptr { return windowTitled(a.title) }

func (a app) frame() image.Rectangle { return frameOf(a.window()) }

// bare is a place where the form shows its red ground.
func (a app) bare() image.Point { return a.frame().Max.Sub(image.Pt(60, 60)) }

func (a app) focusAsPerson() {
	await(a.t, a.title+" to be in front", func() bool {
		clickAsPerson(a.bare())
		return frontTitle() == a.title
	})
}

func (a app) filled() (now filled) {
	lines := bytes.Split(read(a.file), []byte("\n"))
	require.NoError(a.t, json.Unmarshal(lines[len(lines)-2], &now)) // the last is unfinished
	return now
}

// received has the person press Send, and gives what the form then holds.
func (a app) received() filled {
	a.focusAsPerson()
	before := a.filled().Sent
	pressAsPerson(a.t, call("GetDlgItem", a.window(), sendButton), func() bool { return a.filled().Sent > before })
	now := a.filled()
	now.Sent = before
	return now
}

func windowTitled(title string) uintptr { return call("FindWindowW", 0, uintptr(wide(title))) }

func frameOf(window uintptr) image.Rectangle {
	var r sys.Rect
	call("GetWindowRect", window, uintptr(unsafe.Pointer(&r)))
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

func frontTitle() string {
	var units [256]uint16
	call("GetWindowTextW", call("GetForegroundWindow"), uintptr(unsafe.Pointer(&units)), uintptr(len(units)))
	return sys.UTF16ToString(units[:])
}

func awaitFront(t *testing.T, title string) {
	t.Helper()
	await(t, title+" to be in front", func() bool { return strings.Contains(frontTitle(), title) })
}

// The person's input is any that lacks the driver's mark.
func clickAsPerson(at image.Point) {
	const leftDown, leftUp = 0x2, 0x4
	call("SetCursorPos", uintptr(at.X), uintptr(at.Y))
	call("mouse_event", leftDown, 0, 0, 0, 0)
	call("mouse_event", leftUp, 0, 0, 0, 0)
}

// pressAsPerson clicks until that has its effect. Under Wine, a late event from X can
// move the pointer off a button between the press and the release.
func pressAsPerson(t *testing.T, button uintptr, pressed func() bool) {
	at := middle(frameOf(button))
	var clicked time.Time
	await(t, "the person's click to take", func() bool {
		if time.Since(clicked) > 3*time.Second {
			clickAsPerson(at)
			clicked = time.Now()
		}
		return pressed()
	})
}

func strikeAsPerson(key uintptr) {
	const keyUp = 0x2
	call("keybd_event", key, 0, 0, 0)
	call("keybd_event", key, 0, keyUp, 0)
}

func isDown(key uintptr) bool { return int16(call("GetAsyncKeyState", key)) < 0 }

func read(path string) []byte {
	data, _ := os.ReadFile(path)
	return data
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for pause := 10 * time.Millisecond; !done(); pause = min(2*pause, time.Second) {
		require.False(t, time.Now().After(deadline), "gave up waiting for %s", what)
		time.Sleep(pause)
	}
}
