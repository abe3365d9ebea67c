//go:build linux

package x11_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	fakeinput "github.com/jezek/xgb/xtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// The contract suite runs on X11 as the binary's self-test. These are the cases
// that it cannot set up on a user's desktop.

func TestMain(m *testing.M) { os.Exit(helper.Main(x11.Jobs, m.Run)) }

type rig struct {
	*x11.Driver
	t *testing.T
	x *xtest.Desktop
}

func start(t *testing.T) *rig {
	x := xtest.StartSize(t, 1024, 640)
	x.Setenv(t)
	r := &rig{x11.New(desktop.Session{Env: x.Env()}), t, x}
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func (r *rig) zenity(args ...string) *xtest.Process {
	title := fmt.Sprint("dialog ", rand.Int())
	p := r.x.Spawn(r.t, "zenity", append(args, "--title="+title)...)
	r.x.AwaitWindow(r.t, title)
	return p
}

func (r *rig) target() desktop.Target {
	target, err := r.Target(r.t.Context())
	require.NoError(r.t, err)
	return target
}

func (r *rig) write(text string) {
	n, err := r.Type(r.t.Context(), r.target(), text)
	require.NoError(r.t, err)
	require.Equal(r.t, len([]rune(text)), n)
}

func (r *rig) press(text string) {
	chord, err := desktop.ParseChord(text)
	require.NoError(r.t, err)
	require.NoError(r.t, r.Press(r.t.Context(), r.target(), chord, nil))
}

// keyboard is the keymap, the modifiers and the keys that are down, as the server has them.
func (r *rig) keyboard() string {
	c, err := xgb.NewConnDisplay(r.x.Display)
	require.NoError(r.t, err)
	defer c.Close()
	mapping, err := xproto.GetKeyboardMapping(c, 8, 248).Reply()
	require.NoError(r.t, err)
	pointer, err := xproto.QueryPointer(c, xproto.Setup(c).DefaultScreen(c).Root).Reply()
	require.NoError(r.t, err)
	down, err := xproto.QueryKeymap(c).Reply()
	require.NoError(r.t, err)
	return fmt.Sprintf("%x %x %x", pointer.Mask, down.Keys, mapping.Keysyms)
}

func (r *rig) clipboard(target string) string {
	return r.x.Run(r.t, "xclip", "-o", "-selection", "clipboard", "-t", target)
}

// copy has another program own the clipboard.
func (r *rig) copy(target string, data []byte) {
	file := filepath.Join(r.t.TempDir(), "data")
	require.NoError(r.t, os.WriteFile(file, data, 0o600))
	r.x.Spawn(r.t, "xclip", "-quiet", "-selection", "clipboard", "-t", target, file)
	xtest.Await(r.t, "xclip to own the clipboard", func() bool {
		out, _ := r.x.Command(r.t, "xclip", "-o", "-selection", "clipboard", "-t", target).Output()
		return bytes.Equal(out, data)
	})
}

const awkward = "Spaß ÀÉÑ 测试中文 😀"

func TestTypesExactlyWhateverTheKeyboardsState(t *testing.T) {
	r := start(t)
	var manyNew string // more than there are spare keys
	for char := '一'; char < '一'+40; char++ {
		manyNew += string(char)
	}
	const capsLock, scrollLock, keyY = 66, 78, 29
	for _, c := range []struct {
		layout  string
		lock    byte
		text, y string // y is what the key Y of a US keyboard gives in that state
	}{
		{"de", 0, "XYZ yz'@/^`", "z"},
		{"fr", 0, "aq1!" + manyNew, "y"},
		{"us", capsLock, awkward + " aB", "Y"},
		{"us,de", scrollLock, "a/b.c yz", "z"},
		{"us,ru", scrollLock, "a/b.c Привет", "н"},
	} {
		r.x.Run(t, "setxkbmap", "-layout", c.layout, "-option", "grp:sclk_toggle")
		dialog := r.zenity("--entry")
		r.write("old")
		r.strike(c.lock)
		before := r.keyboard()
		r.press("cmd+a")
		r.write(c.text)
		r.strike(keyY)
		r.press("Return")
		require.NoError(t, r.Halt())
		assert.Equal(t, c.text+c.y, dialog.Output(t), c.layout)
		assert.True(t, before == r.keyboard(), "the keyboard is as it was under %s", c.layout)
		r.strike(c.lock)
	}
}

// strike is the user at the keyboard. 0 is no key.
func (r *rig) strike(code byte) {
	c, err := xgb.NewConnDisplay(r.x.Display)
	require.NoError(r.t, err)
	defer c.Close()
	require.NoError(r.t, fakeinput.Init(c))
	for event := byte(xproto.KeyPress); event <= xproto.KeyRelease && code != 0; event++ {
		require.NoError(r.t, fakeinput.FakeInputChecked(c, event, code, 0, 0, 0, 0, 0).Check())
	}
}

func TestTypesIntoChromiumTwentyTimes(t *testing.T) {
	r := start(t)
	page := filepath.Join(r.x.Home, "page.html")
	require.NoError(
		t,
		os.WriteFile(
			page,
			[]byte(`<!doctype html><meta charset="utf-8"><textarea id="a" autofocus onfocus="document.title = 'ready'"
		oninput="if (a.value.endsWith('\n')) document.title = 'done ' +
			a.value.split('`+awkward+`').length + '/' + [...a.value].length"></textarea>`),
			0o600,
		),
	)
	r.x.Chromium(t, "file://"+page)
	r.x.AwaitWindow(t, "ready")
	for range 20 {
		r.write(awkward)
	}
	r.write("\n")
	r.x.AwaitWindow(t, "done")
	windows, err := r.Windows(t.Context())
	require.NoError(t, err)
	assert.Contains(t, windows[0].Title, fmt.Sprintf("done 21/%d ", 20*len([]rune(awkward))+1))
}

func TestPasteIntoAnAppThatReadsLate(t *testing.T) {
	r := start(t)
	old := bytes.Repeat([]byte("large and of no known type"), 50_000)
	r.copy("application/x-own", old)
	dialog := r.zenity("--entry")

	loan, err := r.LendClipboard(t.Context(), "new")
	require.NoError(t, err)
	dialog.Signal(syscall.SIGSTOP)
	r.press("cmd+v")
	assert.Equal(t, "new", r.clipboard("UTF8_STRING"), "as a clipboard history would")
	early, cancel := context.WithTimeout(t.Context(), 800*time.Millisecond)
	defer cancel()
	require.Error(t, loan.AwaitFetch(early))
	dialog.Signal(syscall.SIGCONT)
	late, cancel := context.WithTimeout(t.Context(), xtest.Patience)
	defer cancel()
	require.NoError(t, loan.AwaitFetch(late))
	require.NoError(t, loan.Restore(t.Context()))
	r.press("Return")
	assert.Equal(t, "new", dialog.Output(t))
	assert.True(t, string(old) == r.clipboard("application/x-own"))

	loan, err = r.LendClipboard(t.Context(), "new")
	require.NoError(t, err)
	r.copy("UTF8_STRING", []byte("the user's"))
	require.NoError(t, loan.Restore(t.Context()))
	assert.Equal(t, "the user's", r.clipboard("UTF8_STRING"))
}

func TestClipboardOutlivesTheDriver(t *testing.T) {
	r := start(t)
	r.copy("x-kde-passwordManagerHint", []byte("secret"))
	content, err := r.ReadClipboard(t.Context())
	require.NoError(t, err)
	assert.True(t, content.Concealed)

	require.NoError(t, r.WriteClipboard(t.Context(), desktop.Content{Text: awkward}))
	require.NoError(t, r.Close())
	assert.Equal(t, awkward, r.clipboard("UTF8_STRING"))
}

func TestMenuOfAHiddenAppIsItsOwn(t *testing.T) {
	r := start(t)
	focused, err := r.Focused(t.Context())
	require.NoError(t, err)
	require.Nil(t, focused, "an empty desktop")

	r.zenity("--entry", "--class=Vault")
	windows, err := r.Windows(t.Context())
	require.NoError(t, err)
	box := windows[0].Bounds
	at := box.Center()
	require.NoError(t, r.Move(t.Context(), at))
	r.press("Menu")
	xtest.Await(t, "the menu, blanked, to reach below the window", func() bool {
		f, err := r.Capture(
			t.Context(),
			desktop.Region{Y: box.Y + box.Height + 5, Width: 1024, Height: 1},
			func(app desktop.App) bool { return app.Is("vault") },
		)
		require.NoError(t, err)
		x := bytes.Index(f.Image.Pix, []byte{64, 64, 64, 255}) / 4
		at = desktop.Point{X: float64(x + 30), Y: f.Bounds.Y}
		return x > 0
	})
	for _, p := range []desktop.Point{at, {X: box.X + 40, Y: box.Y + 5}} { // the menu and the title bar
		owner, err := r.OwnerAt(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, "Vault", owner.BundleID)
	}
}

func TestAFrozenServerDoesNotHoldACall(t *testing.T) {
	r := start(t)
	_, err := r.Cursor(t.Context())
	require.NoError(t, err)
	r.x.Server().Signal(syscall.SIGSTOP)
	defer r.x.Server().Signal(syscall.SIGCONT)
	xtest.Await(t, "a call to time out", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := r.Cursor(ctx)
		return err != nil
	})
}

func TestCaptureWithoutSharedMemory(t *testing.T) {
	x := xtest.StartBare(t, "-screen", "0", "320x200x24", "-extension", "MIT-SHM")
	x.Setenv(t)
	x.Run(t, "xsetroot", "-solid", "#102030")
	d := x11.New(desktop.Session{Env: x.Env()})
	defer d.Close()
	f, err := d.Capture(t.Context(), desktop.Region{X: 300, Y: 190, Width: 99, Height: 99}, nil)
	require.NoError(t, err)
	assert.Equal(t, bytes.Repeat([]byte{0x10, 0x20, 0x30, 255}, 20*10), f.Image.Pix)
}
