package main_test

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// session is the built server on an X desktop of its own.
type session struct {
	*mcptest.Client
	t      testing.TB
	x      *xtest.Desktop
	server *exec.Cmd
}

func attach(t testing.TB, x *xtest.Desktop, settings ...string) *session {
	// Observing would wait after each action, and so hide the races that tests here set up.
	env := append(x.Env(), "HANDS_SECURITY__MAX_ACTIONS_PER_S=100000", "HANDS_OBSERVE__AFTER_ACTIONS=false")
	env = append(env, settings...)
	cmd := binary(t).Command(t, env)
	return &session{mcptest.Start(t, cmd, mcpclient.Options{}), t, x, cmd}
}

// do is OK with arguments from a format.
func (s *session) do(tool, args string, values ...any) mcpclient.Result {
	s.t.Helper()
	return s.OK(tool, fmt.Sprintf(args, values...))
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

// zenity shows a dialog and waits until it has the focus.
func (s *session) zenity(title string, args ...string) *xtest.Process {
	p := s.x.Spawn(s.t, "zenity", append(args, "--title="+title)...)
	s.x.AwaitWindow(s.t, title)
	return p
}

// element waits until the frontmost app publishes an element on screen.
func (s *session) element(role, name string) perceive.Element {
	var found perceive.Found
	var last mcpclient.Result
	defer func() {
		if s.t.Failed() {
			s.t.Log("find_element said:", last.Text())
		}
	}()
	xtest.Await(s.t, role+" "+name, func() bool {
		last = s.Try("find_element", fmt.Sprintf(`{"role": %q, "name": %q}`, role, name))
		_ = last.Decode(&found)
		return len(found.Elements) > 0 && !found.Elements[0].Region.Empty()
	})
	return found.Elements[0]
}

func (s *session) windows() []perceive.Window {
	return mcptest.Get[struct{ Windows []perceive.Window }](s.Client, "window_list", nil).Windows
}

func (s *session) window(title string) perceive.Window {
	for _, w := range s.windows() {
		if w.Title == title {
			return w
		}
	}
	require.FailNow(s.t, "no window is titled "+title)
	return perceive.Window{}
}

func (s *session) screenshot(args string, values ...any) (shot perceive.Shot, img image.Image) {
	result := s.do("screenshot", args, values...)
	require.NoError(s.t, result.Decode(&shot))
	shot.Picture = result.Pictures[0]
	img, _, err := image.Decode(bytes.NewReader(shot.Picture.Data))
	require.NoError(s.t, err)
	return shot, img
}

func (s *session) path(name string) string { return filepath.Join(s.x.Home, name) }

func (s *session) write(name, text string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

func (s *session) awaitFile(name string) {
	xtest.Await(s.t, name, func() bool {
		_, err := os.Stat(s.path(name))
		return err == nil
	})
}

func (s *session) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

// witness is a connection to the X server that owes nothing to the driver.
type witness struct {
	*xgb.Conn
	t    testing.TB
	root xproto.Window
}

func (s *session) witness() witness {
	xgb.Logger.SetOutput(io.Discard)
	s.t.Setenv("XAUTHORITY", s.path(".Xauthority"))
	conn, err := xgb.NewConnDisplay(s.x.Display)
	require.NoError(s.t, err)
	s.t.Cleanup(conn.Close)
	return witness{conn, s.t, xproto.Setup(conn).DefaultScreen(conn).Root}
}

func (w witness) buttonDown() bool {
	pointer, err := xproto.QueryPointer(w.Conn, w.root).Reply()
	require.NoError(w.t, err)
	return pointer.Mask&xproto.KeyButMaskButton1 != 0
}

// paint covers the root window with noise, but for a white box.
func (w witness) paint(size image.Point, box image.Rectangle) {
	gc, err := xproto.NewGcontextId(w.Conn)
	require.NoError(w.t, err)
	root := xproto.Drawable(w.root)
	xproto.CreateGC(w.Conn, gc, root, xproto.GcForeground, []uint32{0xffffff})
	random, row := rand.NewChaCha8([32]byte{}), make([]byte, 4*size.X)
	for y := range size.Y {
		_, _ = random.Read(row)
		xproto.PutImage(w.Conn, xproto.ImageFormatZPixmap, root, gc, uint16(size.X), 1, 0, int16(y), 0, 24, row)
	}
	fill := xproto.Rectangle{X: int16(box.Min.X), Y: int16(box.Min.Y), Width: uint16(box.Dx()), Height: uint16(box.Dy())}
	require.NoError(w.t, xproto.PolyFillRectangleChecked(w.Conn, root, gc, []xproto.Rectangle{fill}).Check())
}
