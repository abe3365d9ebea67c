package main_test

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func small(t *testing.T, settings ...string) *session {
	return attach(t, xtest.StartSize(t, 1024, 640), settings...)
}

func TestTypesIntoADialog(t *testing.T) {
	s := small(t)
	for layout, text := range map[string]string{"us": "Spaß ÀÉÑ 测试中文 😀", "de": "XYZ yz'@/", "fr": "azerty 1"} {
		s.x.Run(t, "setxkbmap", layout)
		dialog := s.zenity("Name "+layout, "--entry", "--entry-text=old")
		field := s.element("textfield", "").Region.Center()
		s.OK("mouse_move", field)
		s.OK("mouse_click", nil)
		s.do("key_press", `{"chord": "cmd+a"}`)
		s.do("keyboard_type", `{"text": %q}`, text)
		s.do("mouse_click", `{"ref": %q}`, s.element("button", "OK").Ref)
		assert.Equal(t, text, dialog.Output(t), layout)
	}
}

func TestEditsAndSavesAFile(t *testing.T) {
	s := small(t, "HANDS_SECURITY__PROFILE=trusted")
	s.write("list.txt", "")
	s.write(".local/share/applications/list.desktop", fmt.Sprintf(
		"[Desktop Entry]\nType=Application\nName=Shopping\nExec=%s --disable-server %s\n",
		testenv.Program(t, "mousepad"),
		s.path("list.txt"),
	))
	s.write(".local/share/applications/broken.desktop", "[Desktop Entry]\nType=Application\nName=Broken\nExec=false\n")
	assert.Contains(t, s.Fails("app_open", `{"app": "touch pwned"}`), "TARGET_NOT_FOUND")
	assert.Contains(
		t,
		s.Fails("app_open", `{"app": "Broken", "timeout_ms": 60000}`),
		"ended before it showed a window (exit status 1)",
	)

	opened := mcptest.Get[struct{ Window perceive.Window }](
		s.Client,
		"app_open",
		`{"app": "Shopping", "timeout_ms": 60000}`,
	)
	assert.Contains(t, opened.Window.Title, "list.txt")
	s.x.AwaitWindow(t, "list.txt")
	s.do("clipboard_set", `{"text": "mine"}`)
	result := s.do("execute_sequence", `{"steps": [
		{"tool": "keyboard_type", "args": {"text": "bread\n"}},
		{"tool": "clipboard_paste", "args": {"text": "crème fraîche"}},
		{"tool": "key_press", "args": {"chord": "cmd+s"}}]}`)
	require.Contains(t, result.Text(), `"completed":3`)
	xtest.Await(t, "the file to be saved", func() bool {
		text, _ := os.ReadFile(s.path("list.txt"))
		return strings.TrimSpace(string(text)) == "bread\ncrème fraîche"
	})
	assert.Equal(t, "mine", s.x.Run(t, "xclip", "-o", "-selection", "clipboard"))

	field := s.element("textfield", "")
	s.do("key_press", `{"chord": "cmd+shift+s"}`)
	s.x.AwaitWindow(t, "Save As")
	assert.Contains(t, s.Fails("mouse_click", fmt.Sprintf(`{"ref": %q}`, field.Ref)), "covered", "by the app's own dialog")
	s.do("key_press", `{"chord": "cmd+a"}`)
	s.do("key_press", `{"chord": "Backspace"}`)
	xtest.Await(t, "Save to be disabled", func() bool { return s.element("button", "Save").Disabled })
	assert.Contains(t, s.Fails("mouse_click", fmt.Sprintf(`{"ref": %q}`, s.element("button", "Save").Ref)), "disabled")
	xtest.Await(t, "the list of names and then the dialog to close", func() bool {
		s.do("key_press", `{"chord": "Escape"}`)
		return len(s.windows()) == 1
	})
	s.x.AwaitWindow(t, "list.txt")

	assert.Contains(t, s.do("find_element", `{"role": "menuitem"}`).Text(), `"elements":[]`, "no menu is open")
	s.do("mouse_click", `{"ref": %q}`, s.element("menu", "File").Ref)
	item := s.element("menuitem", "Save As...")
	assert.Equal(t, "Save As...", *item.Title)
	s.do("key_press", `{"chord": "Escape"}`)
	xtest.Await(
		t,
		"the menu to close",
		func() bool { return !strings.Contains(s.do("find_element", `{"role": "menuitem"}`).Text(), "Save") },
	)
	assert.Contains(t, s.Fails("mouse_click", fmt.Sprintf(`{"ref": %q}`, item.Ref)), "stale")

	s.do("app_close", `{"app": %q}`, opened.Window.AppName)
	assert.Contains(t, s.do("wait", `{"condition": {"type": "window_gone"}, "timeout_ms": 60000}`).Text(), `"met":true`)
}

func TestFillsAWebFormButNotItsPassword(t *testing.T) {
	s := small(t)
	s.write("form.html", `<!doctype html><meta charset="utf-8"><title>Sign in</title>
		<input aria-label="User" id="u"><input aria-label="Secret" type="password" id="p">
		<button onclick="document.title = '[' + u.value + '|' + p.value + ']'">Send</button>`)
	s.x.Chromium(t, "file://"+s.path("form.html"))
	s.x.AwaitWindow(t, "Sign in")
	s.do("mouse_click", `{"ref": %q}`, s.element("textfield", "User").Ref)
	xtest.Await(t, "the field to have the focus", func() bool { return s.element("textfield", "User").Focused })
	s.do("keyboard_type", `{"text": "Spaß 测试\t"}`)
	xtest.Await(t, "the password field to have the focus", func() bool { return s.element("", "Secret").Focused })
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "hunter2"}`), "secure input")
	assert.Contains(t, s.Fails("clipboard_paste", `{"text": "hunter2"}`), "secure input")
	s.do("mouse_click", `{"ref": %q}`, s.element("button", "Send").Ref)
	s.x.AwaitWindow(t, "[Spaß 测试|]")
}

func TestABrowserThatTheAgentOpensGuardsItsPasswordFromTheFirstKey(t *testing.T) {
	s := small(t)
	s.write("form.html", `<!doctype html><input type="password" autofocus onfocus="document.title = 'Sign in'">`)
	s.write(
		".local/share/applications/web.desktop",
		fmt.Sprintf("[Desktop Entry]\nType=Application\nName=Web\nExec=%s '%s' file://%s\n",
			testenv.Program(t, "chromium"), strings.Join(s.x.ChromiumFlags(t), "' '"), s.path("form.html")),
	)
	opened := mcptest.Get[struct{ App perceive.App }](s.Client, "app_open", `{"app": "Web", "timeout_ms": 60000}`)
	t.Cleanup(func() { _ = syscall.Kill(-opened.App.PID, syscall.SIGKILL) })
	s.x.AwaitWindow(t, "Sign in")
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "hunter2"}`), "secure input")
}

func TestDeniedAppOnX11(t *testing.T) {
	s := small(t)
	notes := s.zenity("Notes", "--entry")
	ref := s.window("Notes").Ref
	s.do("window_manage", `{"window_ref": %q, "action": "move", "bounds": {"x": 0, "y": 0}}`, ref)
	s.zenity("Bank", "--entry", "--class=KeePassXC", "--text=Swordfish")
	vault := s.window("")
	require.True(t, vault.Withheld)

	assert.Contains(t, s.Fails("keyboard_type", `{"text": "a"}`), "POLICY_DENIED")
	assert.Contains(t, s.Fails("mouse_click", vault.Bounds.Center()), "POLICY_DENIED")
	assert.NotContains(t, s.OK("get_ui_tree", nil).Text(), "Swordfish")
	_, img := s.screenshot(`{"window_ref": %q}`, vault.Ref)
	for i, size := 0, img.Bounds().Size(); i < size.X*size.Y; i++ {
		require.Equal(t, desktop.Blanked, img.At(i%size.X, i/size.X))
	}

	s.do("window_focus", `{"window_ref": %q}`, ref)
	s.do("keyboard_type", `{"text": "allowed\n"}`)
	assert.Equal(t, "allowed", notes.Output(t))
}

func TestAgentCannotAnswerTheDialog(t *testing.T) {
	s := small(t)
	s.do("clipboard_set", `{"text": "mine"}`)
	asking := s.start("clipboard_get", `{}`)
	s.x.AwaitWindow(t, "Hands")
	allow := s.element("button", "Allow").Region.Center()
	click := s.start("mouse_click", fmt.Sprintf(`{"x": %g, "y": %g}`, allow.X, allow.Y))
	assert.Contains(
		t,
		s.do("wait", `{"condition": {"type": "window_gone", "title": "Hands"}, "timeout_ms": 500}`).Text(),
		`"met":false`,
	)
	s.x.Run(t, "xdotool", "key", "Escape")
	assert.Contains(t, <-asking, "did not allow")
	<-click

	asking = s.start("clipboard_get", `{}`)
	s.x.AwaitWindow(t, "Hands")
	allow = s.element("button", "Allow").Region.Center()
	s.x.Run(t, "xdotool", "mousemove", fmt.Sprint(int(allow.X)), fmt.Sprint(int(allow.Y)), "click", "1")
	assert.Contains(t, <-asking, `"text":"mine"`)
}

const longDrag = `{"path": [{"x": 10, "y": 10}, {"x": 600, "y": 400}], "duration_ms": 10000}`

func TestEveryWayOutReleasesTheButton(t *testing.T) {
	x := xtest.StartSize(t, 1024, 640)
	for name, stop := range map[string]func(*session){
		"kill switch":  func(s *session) { s.write(".hands/KILL", "") },
		"SIGTERM":      func(s *session) { require.NoError(t, s.server.Process.Signal(syscall.SIGTERM)) },
		"end of input": func(s *session) { require.NoError(t, s.Close()) },
	} {
		s := attach(t, x, "HANDS_SECURITY__AUDIT_PATH="+x.Home+"/"+name)
		w := s.witness()
		dragging := s.start("mouse_drag", longDrag)
		xtest.Await(t, "the drag to begin", w.buttonDown)
		stop(s)
		<-dragging
		xtest.Await(t, "the release after "+name, func() bool { return !w.buttonDown() })
		xtest.Await(t, "the cut to be audited after "+name, func() bool {
			log, _ := os.ReadFile(s.path(name))
			return strings.Contains(string(log), "KILL_SWITCH") || strings.Contains(string(log), "CANCELLED")
		})
		require.NoError(t, os.RemoveAll(s.path(".hands/KILL")))
	}
}

func TestSecondMonitorLeftOfThePrimary(t *testing.T) {
	testenv.Program(t, "tesseract")
	s := attach(t, xtest.StartSize(t, 1400, 600))
	s.x.Run(t, "xrandr", "--setmonitor", "side", "700/180x600/150+0+0", "screen")
	s.x.Run(t, "xrandr", "--setmonitor", "*main", "700/180x500/130+700+100", "none")
	dialog := s.zenity("Yonder", "--question", "--text=Choose one", "--ok-label=Refuse", "--extra-button=Proceed")
	s.do(
		"window_manage",
		`{"window_ref": %q, "action": "move", "bounds": {"x": -600, "y": -50, "width": 1, "height": 1}}`,
		s.window("Yonder").Ref,
	)
	require.Contains(
		t,
		s.do("wait", `{"condition": {"type": "text_present", "text": "Proceed"}, "timeout_ms": 60000}`).Text(),
		`"met":true`,
	)

	word := mcptest.Get[struct{ Matches []perceive.Match }](s.Client, "find_text", `{"text": "proceed"}`).Matches[0].Center
	button := s.element("button", "Proceed").Region.Center()
	assert.InDelta(t, button.X, word.X, 2)
	assert.InDelta(t, button.Y, word.Y, 2)

	side := mcptest.Get[struct{ Displays []desktop.Display }](s.Client, "get_state", nil).Displays[1]
	shot, _ := s.screenshot(`{"display_id": %d, "max_dim": 350}`, side.ID)
	require.Equal(t, desktop.Region{X: -700, Y: -100, Width: 700, Height: 600}, shot.Bounds)
	s.do("mouse_click", `{"screenshot_id": %q, "x": %.0f, "y": %.0f}`, shot.ID, (word.X+700)/2, (word.Y+100)/2)
	assert.Equal(t, "Proceed", dialog.Output(t))
	var at image.Point
	xtest.Await(t, "the pointer's place", func() bool { // xdotool fails if the window under it is just going
		out, _ := s.x.Command(t, "xdotool", "getmouselocation").Output()
		_, err := fmt.Sscanf(string(out), "x:%d y:%d", &at.X, &at.Y)
		return err == nil
	})
	assert.InDelta(t, word.X+700, at.X, 2)
	assert.InDelta(t, word.Y+100, at.Y, 2)
}

func TestNoisy4KScreenAndThenNone(t *testing.T) {
	s := attach(t, xtest.StartBare(t, "-screen", "0", "3840x2160x24"), "HANDS_SCREENSHOT__CACHE_TTL_S=3600")
	box := image.Rect(3000, 1800, 3200, 2000)
	s.witness().paint(image.Pt(3840, 2160), box)
	shot, img := s.screenshot(`{}`)
	assert.LessOrEqual(t, len(shot.Picture.Data), canvas.MaxBytes)
	assert.Equal(t, "image/"+string(shot.Format), shot.Picture.MIME)

	var white image.Rectangle
	for i, size := 0, img.Bounds().Size(); i < size.X*size.Y; i++ {
		if x, y := i%size.X, i/size.X; color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y > 235 {
			white = white.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	for want, got := range map[int]int{
		box.Min.X: white.Min.X,
		box.Min.Y: white.Min.Y,
		box.Max.X: white.Max.X,
		box.Max.Y: white.Max.Y,
	} {
		assert.InDelta(t, float64(want)*shot.PxPerPt, got, 1)
	}

	s.x.Kill()
	assert.Contains(t, s.Fails("screenshot", nil), "X server")
}

func TestWithoutAUsableDesktopTheToolsSayWhy(t *testing.T) {
	gnome := []string{"WAYLAND_DISPLAY=wayland-test", "XDG_CURRENT_DESKTOP=ubuntu:GNOME", "XDG_RUNTIME_DIR=" + t.TempDir()}
	for says, env := range map[string][]string{"DISPLAY is not set": nil, "hands-mcp setup": gnome} {
		c := mcptest.Start(t, binary(t).Command(t, env), mcpclient.Options{})
		assert.Contains(t, c.Fails("screenshot", nil), says)
		assert.Contains(t, c.Fails("keyboard_type", `{"text": "a"}`), says)
		assert.Equal(t, 1, binary(t).Run(t, env, "doctor").Status)
	}
}

func TestSelfTestRunsTheDriverContract(t *testing.T) {
	testenv.Program(t, "zenity")
	testenv.Program(t, "tesseract")
	env := xtest.StartSize(t, 1024, 640).Env()
	out := binary(t).Run(t, env, "doctor", "--self-test")
	assert.Equal(t, 1, out.Status, "it asks first")
	assert.NotContains(t, out.Stdout, "displays")

	out = binary(t).Run(t, env, "doctor", "--self-test", "--yes")
	assert.Zero(t, out.Status, out.Stdout)
	assert.Contains(t, out.Stdout, "ok    quits an app")

	assert.Contains(t, binary(t).Run(t, env, "permissions").Stdout, "screen_recording: granted")
	out = binary(t).Run(t, nil, "permissions")
	assert.Equal(t, 1, out.Status)
	assert.Contains(t, out.Stdout, "accessibility: MISSING")
}
