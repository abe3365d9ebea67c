//go:build unix

package macos_test

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var white, black = color.RGBA{255, 255, 255, 255}, color.RGBA{A: 255}

func hidesVault(app desktop.App) bool { return app.Is("com.apple.Passwords") }

func TestCapturesAcrossRetinaAndANegativeOrigin(t *testing.T) {
	m := newMac(t)
	displays, err := m.Displays(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []desktop.Display{
		{ID: 1, Bounds: desktop.Region{Width: 100, Height: 60}, Scale: 2, Main: true},
		{ID: 2, Bounds: desktop.Region{X: -80, Y: -20, Width: 80, Height: 60}, Scale: 1},
	}, displays)

	f, err := m.Capture(t.Context(), desktop.Region{X: -10, Y: -10, Width: 70, Height: 40}, hidesVault)
	require.NoError(t, err)
	assert.Equal(t, []string{"capture [1 20] {0 0 60 30} 120x60", "capture [2 20] {70 10 10 40} 20x80"}, m.drain())
	at := func(x, y int) color.RGBA { return f.Image.RGBAAt(2*(x+10), 2*(y+10)) }
	assert.Equal(
		t,
		[]color.RGBA{white, black, white, desktop.Blanked},
		[]color.RGBA{at(-5, -5), at(5, -5), at(35, 20), at(50, 20)},
	)
}

func TestCaptureOnMacOS13(t *testing.T) {
	m := newMac(t)
	m.hasKit = false
	var file string
	m.run = func(args []string) string {
		assert.Equal(t, []string{"/usr/sbin/screencapture", "-x", "-R", "0,0,60,30"}, args[:4])
		picture := canvas.PNG(canvas.New(120, 60, white))
		file = args[4]
		require.NoError(t, os.WriteFile(file, picture.Data, 0o600))
		return ""
	}
	f, err := m.Capture(t.Context(), desktop.Region{Width: 60, Height: 30}, hidesVault)
	require.NoError(t, err)
	assert.Equal(t, []color.RGBA{white, desktop.Blanked}, []color.RGBA{f.Image.RGBAAt(2, 2), f.Image.RGBAAt(70, 40)})
	assert.NoFileExists(t, file)
}

func TestAnAnswerAfterTheTimeoutIsHarmless(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMac(t)
		var late func()
		m.complete = func(call func(result, failure ref), result ref) { late = func() { call(result, 0) } }
		_, err := m.Capture(t.Context(), desktop.Region{Width: 9, Height: 9}, nil)
		assert.ErrorContains(t, err, "did not answer")
		late()
	})
}

func TestMissingPermissionIsNeverASilentSuccess(t *testing.T) {
	m := newMac(t)
	m.trusted = false
	m.complete = func(call func(result, failure ref), _ ref) {
		call(0, m.with("error", nil, map[string]ref{"code": ^ref(3801 - 1)}))
	}
	_, typeErr := m.Type(t.Context(), desktop.Target{}, "a")
	_, kitErr := m.Capture(t.Context(), desktop.Region{Width: 9, Height: 9}, nil)
	m.hasKit = false
	_, toolErr := m.Capture(t.Context(), desktop.Region{Width: 9, Height: 9}, nil)
	for _, err := range []error{typeErr, kitErr, toolErr, m.Move(t.Context(), desktop.Point{}), m.Press(t.Context(), desktop.Target{}, desktop.Chord{Key: "a"}, nil)} {
		assert.ErrorIs(t, err, desktop.ErrPermission)
	}
	assert.Empty(t, m.drain())
	findings := m.Check(t.Context())
	assert.Contains(t, findings[0].Fix, "?Privacy_ScreenCapture")
	assert.Contains(t, findings[1].Fix, "?Privacy_Accessibility")
}

func TestDragUsesDraggedEventsAndHaltReleases(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	require.NoError(
		t,
		m.Button(
			ctx,
			desktop.ButtonEvent{
				At:        desktop.Point{X: 1, Y: 1},
				Button:    desktop.RightButton,
				Down:      true,
				Count:     2,
				Modifiers: desktop.Shift,
			},
		),
	)
	require.NoError(t, m.Move(ctx, desktop.Point{X: -5, Y: 2}))
	require.NoError(t, m.Halt())
	require.NoError(t, m.Halt())
	require.NoError(t, m.Move(ctx, desktop.Point{X: 3, Y: 3}))
	require.NoError(t, m.Scroll(ctx, desktop.Scroll{At: desktop.Point{X: 3, Y: 3}, DX: 1, DY: -2}))
	assert.Equal(t, []string{
		"mouse 3 {1 1} b1 f1=2|20000",
		"mouse 7 {-5 2} b1 f1=2|20000",
		"mouse 4 {-5 2} b1 f1=2|20000",
		"mouse 5 {3 3} b0 f1=0|0",
		"scroll 1 2 -2 1 at {3 3}|0",
	}, m.drain())
	at, err := m.Cursor(ctx)
	require.NoError(t, err)
	assert.Equal(t, desktop.Point{X: -5, Y: 7}, at)
}

func TestTypingKeepsToTwentyUnitsAndWholePairs(t *testing.T) {
	m := newMac(t)
	nineteen := strings.Repeat("é", 19)
	n, err := m.Type(t.Context(), desktop.Target{}, nineteen+"😀\n")
	require.NoError(t, err)
	assert.Equal(t, 21, n)
	assert.Equal(
		t,
		[]string{"down 0 " + nineteen + "|0", "up 0 " + nineteen + "|0", "down 0 😀|0", "up 0 😀|0", "down 36|0", "up 36|0"},
		m.drain(),
	)
}

func TestChordsFollowTheLayout(t *testing.T) {
	const azerty, dvorak, russian = "qsdfhgwxcv bazeryt", "aoeudi;qjk x',.pfy123465]97[80=rg/cl nh-ts\\wzbmv", "фывапрячсм"
	for _, c := range []struct{ layout, chord, events string }{
		{azerty, "cmd+a", "down 55|100000 down 12|100000 up 12|100000 up 55|0"},
		{dvorak, "super+v", "down 55|100000 down 47|100000 up 47|100000 up 55|0"},
		{russian, "ctrl+c", "down 59|40000 down 8|40000 up 8|40000 up 59|0"},
		{usLayout, "cmd++", "down 55|100000 down 56|120000 down 24|120000 up 24|120000 up 56|100000 up 55|0"},
		{usLayout, "ü", "down 0 ü|0 up 0 ü|0"},
		{usLayout, "F20", "down 90|800000 up 90|800000"},
		{usLayout, "ctrl+Left", "down 59|40000 down 123|a40000 up 123|a40000 up 59|0"},
		{usLayout, "PageDown", "down 121|800000 up 121|800000"},
	} {
		m := newMac(t)
		m.layout = c.layout
		chord, err := desktop.ParseChord(c.chord)
		require.NoError(t, err)
		require.NoError(t, m.Press(t.Context(), desktop.Target{}, chord, nil))
		assert.Equal(t, c.events, strings.Join(m.drain(), " "), c.chord)
	}
}

func TestAFailedPressLeavesNoModifierDown(t *testing.T) {
	m := newMac(t)
	create := m.CGEventCreateKeyboardEvent
	m.CGEventCreateKeyboardEvent = func(source ref, code uint16, down bool) ref {
		if code == 48 {
			return 0
		}
		return create(source, code, down)
	}
	assert.Error(t, m.Press(t.Context(), desktop.Target{}, desktop.Chord{Modifiers: desktop.Cmd, Key: desktop.Tab}, nil))
	assert.Equal(t, []string{"down 55|100000", "up 55|0"}, m.drain())
}

func TestWindowsAreManagedByNumberNotByTitle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := newMac(t), t.Context()
		windows, err := m.Windows(ctx)
		require.NoError(t, err)
		require.Len(t, windows, 3)
		assert.Equal(t, desktop.Window{
			Ref: "10:1", App: desktop.App{BundleID: "com.example.Editor", Name: "Éditeur", PID: editor}, Title: "Report",
			Bounds: desktop.Region{X: 10, Y: 10, Width: 30, Height: 30}, Focused: true,
		}, windows[0])
		assert.Equal(t, []bool{false, true}, []bool{windows[2].Focused, windows[2].Minimized})

		require.NoError(t, m.Manage(ctx, "10:3", desktop.CloseWindow, desktop.Region{}))
		require.NoError(t, m.Manage(ctx, "10:3", desktop.MaximizeWindow, desktop.Region{}))
		require.NoError(t, m.Manage(ctx, "20:2", desktop.FocusWindow, desktop.Region{}))
		assert.Equal(
			t,
			[]string{
				"AXPress at {-70 -10}",
				"set AXPosition {-80 -20}",
				"set AXSize {80 60}",
				"set AXFrontmost true",
				"AXRaise at {30 10}",
			},
			m.drain(),
		)

		m.open(editor, "Report", m.windows[0].bounds)
		assert.ErrorIs(
			t,
			m.Manage(ctx, "10:1", desktop.CloseWindow, desktop.Region{}),
			desktop.ErrNotFound,
			"twins cannot be told apart",
		)
		m.AXUIElementGetWindow = func(element ref, out *uint32) int32 {
			for _, w := range m.windows {
				if w.element == element {
					*out = uint32(w.number)
				}
			}
			return 0
		}
		assert.NoError(t, m.Manage(ctx, "10:1", desktop.CloseWindow, desktop.Region{}))
	})
}

func TestOwners(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	owner, err := m.OwnerAt(ctx, desktop.Point{X: 50, Y: 20})
	require.NoError(t, err)
	assert.Equal(t, vault, owner.PID)
	owner, err = m.OwnerAt(ctx, desktop.Point{X: 90, Y: 50})
	require.NoError(t, err)
	assert.Nil(t, owner)
	m.front = 99
	_, err = m.Focused(ctx)
	assert.ErrorIs(t, err, desktop.ErrUnknownOwner)
}

func TestTreeAndRefs(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	tree, err := m.Tree(ctx, desktop.App{PID: vault}, desktop.TreeLimits{MaxDepth: 3, MaxNodes: 4})
	require.NoError(t, err)
	assert.False(t, tree.Truncated, "an exact fit")
	controls := tree.Root.Children[0].Children
	assert.Equal(
		t,
		[]string{"AXSecureTextField", "", "Remember", "1"},
		[]string{controls[0].Role, controls[0].Value, controls[1].Title, controls[1].Value},
	)

	again, err := m.Locate(ctx, tree.Root.Children[0].Ref)
	require.NoError(t, err)
	assert.Equal(t, []any{"Logins", vault}, []any{again.Title, again.App.PID})
	box, err := m.Locate(ctx, controls[1].Ref)
	require.NoError(t, err)
	assert.Equal(t, "Logins", box.Window.Title)
	m.get(m.windows[1].element, "element").props["AXTitle"] = m.str("Another")
	again, err = m.Locate(ctx, again.Ref)
	require.NoError(t, err)
	assert.True(t, again.Changed)

	m.get(m.fieldOf(m.windows[1]), "element").props["AXSubrole"] = 0 // "Show" was clicked
	tree, err = m.Tree(ctx, desktop.App{PID: vault}, desktop.TreeLimits{MaxDepth: 3, MaxNodes: 4})
	require.NoError(t, err)
	assert.Equal(t, controls, tree.Root.Children[0].Children, "refs last, and so does the mask")
	secrets, err := m.Secrets(ctx)
	require.NoError(t, err)
	require.Len(t, secrets, 1)
	assert.Equal(t, controls[0].Region, secrets[0].Region)
}

func TestClipboardReturnsWithEveryItemAndType(t *testing.T) {
	m, ctx := newMac(t), t.Context()
	was := []map[string]string{{"public.tiff": "a picture", "com.example.own": ""}, {"public.file-url": "file:///b"}}
	m.board = []ref{m.item(was[0]), m.item(was[1])}
	read := func() desktop.Content {
		content, err := m.ReadClipboard(ctx)
		require.NoError(t, err)
		return content
	}
	assert.Equal(t, "PNG of a picture", string(read().PNG))

	loan, err := m.LendClipboard(ctx, "新")
	require.NoError(t, err)
	assert.Equal(t, "新", read().Text)
	require.NoError(t, loan.Restore(ctx))
	require.Len(t, m.board, 2)
	assert.Equal(t, []any{was[0], was[1]}, []any{m.get(m.board[0], "").value, m.get(m.board[1], "").value})

	loan, err = m.LendClipboard(ctx, "ours")
	require.NoError(t, err)
	m.board, m.changes = []ref{
		m.item(map[string]string{"public.utf8-plain-text": "theirs", "org.nspasteboard.ConcealedType": ""}),
	}, m.changes+1
	require.NoError(t, loan.Restore(ctx))
	assert.Equal(t, desktop.Content{Text: "theirs", Concealed: true}, read())
}

func TestWordsAreBoxedFromTheTopLeft(t *testing.T) {
	lines, err := newMac(t).Recognize(t.Context(), canvas.New(100, 40, white).RGBA, 2, []string{"en-US"})
	require.NoError(t, err)
	require.Len(t, lines, 1)
	assert.Equal(t, desktop.Word{Text: "Save", Box: image.Rect(30, 0, 70, 10), Confidence: 0.5}, lines[0].Words[1])
}

func TestAppsStartByBundleIDOnly(t *testing.T) {
	m, ctx, home := newMac(t), t.Context(), t.TempDir()
	t.Setenv("HOME", home)
	path := filepath.Join(home, "Applications", "My Editor v1.2.app")
	require.NoError(t, os.MkdirAll(path, 0o700))
	_, err := m.FindApp(ctx, path)
	assert.ErrorIs(t, err, desktop.ErrNotFound)

	app, err := m.FindApp(ctx, "my editor v1.2")
	require.NoError(t, err)
	m.run = func(args []string) string { m.note("%v", args); return "" }
	launched, err := m.Launch(ctx, app)
	require.NoError(t, err)
	app = launched.App
	assert.Equal(t, editor, app.PID)
	assert.Equal(t, []string{"[/usr/bin/open -b com.example.Editor]"}, m.drain())
	assert.Error(t, m.Quit(ctx, app, false), "only a BOOL's low byte counts")
	assert.NoError(t, m.Quit(ctx, app, true))
}
