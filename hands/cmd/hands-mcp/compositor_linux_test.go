package main_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

var compositors = []xtest.Compositor{xtest.GNOME43, xtest.GNOME48, xtest.KWin5, xtest.KWin6, xtest.Sway}

// onWayland is the built server on a compositor.
type onWayland struct {
	*session
	compositor xtest.Compositor
}

func startWayland(t testing.TB, c xtest.Compositor, monitors ...xtest.Monitor) *xtest.Desktop {
	return xtest.StartWayland(t, xtest.Wayland{Compositor: c, Server: string(binary(t)), Monitors: monitors})
}

// awaitWindow waits for a window whose title holds title, and gives it the focus.
func (s onWayland) awaitWindow(title string) (found perceive.Window) {
	s.t.Helper()
	xtest.Await(s.t, "a window titled "+title, func() bool {
		all := s.windows()
		i := slices.IndexFunc(all, func(w perceive.Window) bool { return strings.Contains(w.Title, title) })
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	s.do("window_focus", `{"window_ref": %q}`, found.Ref)
	return found
}

// BenchmarkWayland times whole calls on X11 and on each compositor, at 1920x1080 with
// a page of prose in an editor.
func BenchmarkWayland(b *testing.B) {
	const x11 = "x11"
	licence, err := os.ReadFile("../../../LICENSE")
	require.NoError(b, err)
	for _, c := range append([]xtest.Compositor{x11}, compositors...) {
		b.Run(string(c), func(b *testing.B) {
			var x *xtest.Desktop
			if c == x11 {
				x = xtest.Start(b)
			} else {
				x = startWayland(b, c, xtest.Monitor{Width: 1920, Height: 1080, Scale: 1})
			}
			s := onWayland{attach(b, x, "HANDS_MOUSE__CLICK_DELAY_MS=0"), c}
			s.write(".config/gtk-3.0/settings.ini", "[Settings]\ngtk-cursor-blink=false\n")
			x.Spawn(b, "mousepad", "--disable-server", x.Write(b, "notes.txt", string(licence)))
			editor := s.awaitWindow("notes.txt")
			const bounds = `{"window_ref": %q, "action": %q, "bounds": {"x": 40, "y": 40, "width": 1100, "height": 900}}`
			s.do("window_manage", bounds, editor.Ref, "resize")
			s.do("window_manage", bounds, editor.Ref, "move")
			call := func(tool, args string) func() { return func() { s.OK(tool, args) } }
			if c != xtest.KWin6 {
				measure(b, "screenshot", nil, call("screenshot", `{"fresh": true}`))
			}
			measure(b, "click", nil, call("mouse_click", `{"x": 1000, "y": 900}`))
			text := fmt.Sprintf(`{"text": %q}`, strings.Repeat("Some words ", 50)[:500])
			measure(b, "500-characters", func(int) { s.OK("key_press", `{"chord": "cmd+a"}`) }, call("keyboard_type", text))
		})
	}
}
