//go:build desktop

package main_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// Each test here is of input that was lost while its call said ok.

// starve lets a process run for only a tenth of the time, until the test ends.
func starve(t *testing.T, p *xtest.Process) {
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			p.Signal(syscall.SIGSTOP)
			time.Sleep(180 * time.Millisecond)
			p.Signal(syscall.SIGCONT)
			time.Sleep(20 * time.Millisecond)
		}
	}()
}

func TestClicksTakeEffectOnABusyManager(t *testing.T) {
	const form = `<!doctype html><meta charset="utf-8"><title>Form</title><form id="f">
		<input aria-label="Name" name="name"><input type="checkbox" aria-label="One" name="one">
		<input type="checkbox" aria-label="Two" name="two"><input type="radio" aria-label="Three" name="three">
		<input aria-label="City" name="city"></form>
		<button onclick="document.title = 'Sent ' + [...new FormData(f).values()]">Send</button>`
	s := small(t)
	s.x.Chromium(t, "file://"+s.x.Write(t, "form.html", form))
	s.x.AwaitWindow(t, "Form")
	click := func(name string) { s.do("mouse_click", `{"ref": %q}`, s.element("", name).Ref) }
	click("Name")
	starve(t, s.x.Manager())
	s.do("keyboard_type", `{"text": "Zoë Müller"}`)
	for _, name := range []string{"One", "Two", "Three", "City"} {
		click(name)
	}
	s.do("keyboard_type", `{"text": "Köln"}`)
	click("Send")
	s.x.AwaitWindow(t, "Sent")
	assert.Contains(t, s.windows()[0].Title, "Sent Zoë Müller,on,on,on,Köln")
}

func TestTypesAPathIntoTheOpenDialog(t *testing.T) {
	s := small(t)
	for i, name := range []string{"notes.txt", "letters/2026/to Zoë.txt", "letters/2026/to Zoë again.txt", "letters/b"} {
		path := s.x.Write(t, name, "")
		dialog := s.zenity(fmt.Sprint("Open ", i), "--file-selection")
		s.do("window_list", `{}`)
		s.do("keyboard_type", `{"text": %q}`, path+"\n")
		assert.Equal(t, path, dialog.Output(t))
	}
}

// slowDialog takes a while to close its dialog, and prints the first key that its
// window then gets.
const slowDialog = `
import gi, time
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
def close(dialog, _):
    end = time.time() + 0.5
    while time.time() < end: pass
    dialog.destroy()
def key(_, event):
    print(Gtk.accelerator_name(event.keyval, 0))
    Gtk.main_quit()
window = Gtk.Window(title="Main")
window.connect("key-press-event", key)
window.show()
dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Question", buttons=Gtk.ButtonsType.OK)
dialog.connect("response", close)
dialog.show()
Gtk.main()`

func TestAKeyAfterClosingADialogReachesTheWindowBehind(t *testing.T) {
	s := small(t)
	app := s.x.Spawn(t, "/usr/bin/python3", "-c", slowDialog)
	s.x.AwaitWindow(t, "Question")
	s.do("mouse_click", `{"ref": %q}`, s.element("button", "OK").Ref)
	s.do("key_press", `{"chord": "F5"}`)
	assert.Equal(t, "F5", app.Output(t))
}

func TestAGTK4MenuOpensAgainHoweverItWasClosed(t *testing.T) {
	s := small(t)
	s.x.Spawn(t, "gnome-text-editor", "--standalone")
	s.x.AwaitWindow(t, "Text Editor")
	button := s.element("button", "Menu").Ref
	time.Sleep(2 * time.Second) // a click can be lost while it starts, which is a known gap
	awaitClosed := func() {
		xtest.Await(t, "the menu to close", func() bool {
			return !strings.Contains(s.do("snapshot", `{}`).Text(), "Save As")
		})
	}
	for range 4 {
		assert.Contains(t, s.Fails("menu_select", `{"path": ["Menu"]}`), "Save As") // which closes it by Escape
		s.do("mouse_click", `{"ref": %q}`, button)
		s.element("menuitem", "Save As")
		s.do("mouse_click", `{"x": 300, "y": 400}`)
		awaitClosed()
	}
}

func TestTypingFailsWhereTheFieldDidNotTakeIt(t *testing.T) {
	const page = `<!doctype html><meta charset="utf-8"><title>Fields</title>
		<input aria-label="Short" maxlength="4"><input aria-label="Digits" type="number">
		<input aria-label="Loud" oninput="value = value.toUpperCase()"><textarea aria-label="Long"></textarea>
		<input aria-label="Late" onkeydown="event.preventDefault(); this.n = (this.n ?? 0) + 1;
			setTimeout(() => value += event.key, 400 * this.n)">`
	eachBrowser(t, page, func(t *testing.T, s *session) {
		s.x.AwaitWindow(t, "Fields")
		for _, c := range []struct{ field, text, want string }{
			{"Short", "abcdef", "INPUT_LOST"},
			{"Late", "onebyone", `"arrived":"exact"`},
			{"Loud", "quiet", `"arrived":"altered"`},
			{"Long", strings.Repeat("Съешь же ещё этих мягких французских булок, 测试 😀.\n", 8), `"arrived":"exact"`},
		} {
			s.do("mouse_click", `{"ref": %q}`, s.element("", c.field).Ref)
			assert.Contains(t, s.Try("keyboard_type", fmt.Sprintf(`{"text": %q}`, c.text)).Text(), c.want)
		}
	})
}

func TestASlowPageIsPastedTheTextAndNotThePersonsClipboard(t *testing.T) {
	const page = `<!doctype html><title>Slow</title><input aria-label="Note" oninput="document.title = 'Got ' + value"
		onkeydown="if (event.key == 'v') for (const end = Date.now() + 4000; Date.now() < end;);">`
	s := small(t)
	s.x.Spawn(t, "xclip", "-quiet", "-selection", "clipboard", s.x.Write(t, "copied", "private"))
	s.x.Chromium(t, "file://"+s.x.Write(t, "page.html", page))
	s.x.AwaitWindow(t, "Slow")
	s.do("mouse_click", `{"ref": %q}`, s.element("", "Note").Ref)
	assert.Contains(t, s.do("clipboard_paste", `{"text": "meant"}`).Text(), `"fetched":true`)
	s.x.AwaitWindow(t, "Got")
	assert.Contains(t, s.windows()[0].Title, "Got meant")
}

func TestADisplayWhoseSocketFileHasGoneIsReached(t *testing.T) {
	x := xtest.StartSize(t, 640, 480)
	require.NoError(t, os.RemoveAll("/tmp/.X11-unix/X"+strings.TrimPrefix(x.Display, ":")))
	assert.Contains(t, attach(t, x).do("get_state", `{}`).Text(), `"width":640`)
}

func (w witness) keymap() []xproto.Keysym {
	mapping, err := xproto.GetKeyboardMapping(w.Conn, 8, 248).Reply()
	require.NoError(w.t, err)
	return mapping.Keysyms
}

func (s *session) killWatchdog() {
	out, _ := exec.Command("pgrep", "-P", strconv.Itoa(s.server.Process.Pid), "-f", "hands-input-watchdog").Output()
	if pid, err := strconv.Atoi(strings.TrimSpace(string(out))); assert.NoError(s.t, err) {
		require.NoError(s.t, syscall.Kill(pid, syscall.SIGKILL))
	}
}

func TestKill9LeavesNothingBehind(t *testing.T) {
	for _, withWatchdog := range []bool{false, true} {
		t.Run(fmt.Sprint("watchdog killed too: ", withWatchdog), func(t *testing.T) {
			x := xtest.StartSize(t, 1024, 640)
			kill := func(s *session) {
				if withWatchdog {
					s.killWatchdog()
				}
				require.NoError(t, s.server.Process.Kill())
				if withWatchdog {
					attach(t, x).do("get_state", `{}`)
				}
			}
			s := attach(t, x)
			w := s.witness()
			terminal := s.recorder("terminal", "-geometry", "40x10+650+450")
			s.do("keyboard_type", `{"text": "a"}`)
			before := fmt.Sprint(w.keymap())
			s.start(
				"keyboard_type",
				fmt.Sprintf(`{"text": %q}`, strings.Repeat("Съешь же ещё этих мягких французских булок", 200)),
			)
			xtest.Await(t, "typing to begin", func() bool { return len(s.read(terminal.title)) > 100 })
			kill(s)
			xtest.Await(t, "the keymap to be as it was", func() bool { return fmt.Sprint(w.keymap()) == before })

			s = attach(t, x)
			s.do("keyboard_type", `{"text": "café"}`)
			assert.True(t, strings.HasSuffix(terminal.received(), "café"))
			s.start("mouse_drag", longDrag)
			xtest.Await(t, "the drag to begin", w.buttonDown)
			kill(s)
			xtest.Await(t, "the button to be released", func() bool { return !w.buttonDown() })
		})
	}
}

func TestASequencesPictureShowsWhatTheAppMadeOfIt(t *testing.T) {
	const page = `<!doctype html><title>Slow</title><button onclick="for (const end = Date.now() + 600; Date.now() < end;);
		document.body.style.background = '#0f0'">Go</button>`
	eachBrowser(t, page, func(t *testing.T, s *session) {
		s.x.AwaitWindow(t, "Slow")
		button := s.element("button", "Go")
		result := s.do("execute_sequence", `{"steps": [{"tool": "mouse_click", "args": {"ref": %q}}]}`, button.Ref)
		require.Contains(t, result.Text(), `"completed":1`)
		img, _, err := image.Decode(bytes.NewReader(result.Pictures[0].Data))
		require.NoError(t, err)
		below := button.Region.Center()
		assert.Equal(t, color.RGBA{G: 255, A: 255}, color.RGBAModel.Convert(img.At(int(below.X), int(below.Y)+100)))
	})
}

func BenchmarkTyping(b *testing.B) {
	text := strings.Repeat("Pack my box with five dozen liquor jugs, and then say so.\n", 35)
	for name, open := range map[string]func(*session){
		"mousepad": func(s *session) {
			s.x.Spawn(s.t, "mousepad", "--disable-server")
			s.x.AwaitWindow(s.t, "Mousepad")
		},
		"xterm": func(s *session) { s.recorder("terminal") },
		"chromium": func(s *session) {
			const page = `<textarea rows="30" cols="80" autofocus onfocus="document.title = 'Ready'"></textarea>`
			s.x.Chromium(s.t, "file://"+s.x.Write(s.t, "page.html", page))
			s.x.AwaitWindow(s.t, "Ready")
		},
	} {
		b.Run(name, func(b *testing.B) {
			s := attach(b, xtest.StartSize(b, 1024, 640))
			open(s)
			s.do("keyboard_type", `{"text": "a"}`)
			for b.Loop() {
				s.do("keyboard_type", `{"text": %q}`, text)
			}
			b.ReportMetric(float64(b.N*len(text))/b.Elapsed().Seconds(), "chars/s")
		})
	}
}
