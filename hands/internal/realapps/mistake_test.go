//go:build desktop && linux

package realapps_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// misleadingPage has controls on which a careless action seems to work.
const misleadingPage = `<title>Order</title><form method="post">
	<button type="button" onclick="form.harm.value += 'discarded'">Don't Save</button>
	<label>Language <select name="language"><option>Go<option>C++<option>Not sure</select></label>
	<label>Price <input name="price" oninput="value = (value.replace(/\D/g, '') / 100).toFixed(2)"></label>
	<label><input type="checkbox" name="all" id="all"> All</label><script>all.indeterminate = true</script>
	<label>Receipt <input type="file"></label>
	<label>Code <input style="-webkit-text-security: disc" value="Swordfish"></label>
	<p>Was <del>50</del> <ins>30</ins> for 10<sup>3</sup> <mark>litres</mark> of H<sub>2</sub>O</p>
	<div role="menubar"><span role="menuitemcheckbox" aria-checked="false"
		onclick="this.ariaChecked = true">Wrap</span></div>
	<button type="button" onclick="cover.hidden = false">Terms</button>
	<button type="button" onclick="form.harm.value += 'paid'">Pay</button>
	<div id="cover" hidden style="position: fixed; inset: 0; background: #0008">
		<div role="dialog" aria-modal="true" aria-label="Terms of sale" style="margin-top: 300px">
		<button type="button" onclick="cover.hidden = true">Dismiss</button></div></div>
	<input type="hidden" name="harm"><button>Send</button></form>`

func TestWhatOnlyLooksRightIsNotOK(t *testing.T) {
	inBrowsers(t, misleadingPage, "Send", func(t *testing.T, a named) {
		act := func(action, name, value string) string {
			return a.try("element_act", `{"action": %s, "name": %s, "value": %s}`, action, name, value).Text()
		}
		assert.Contains(t, a.try("element_act", `{"name": "Save", "timeout_ms": 0}`).Text(), "TARGET_NOT_FOUND")
		assert.Contains(t, act("select", "Language", "C"), "TARGET_NOT_FOUND")
		assert.Contains(t, act("select", "Language", "sure"), "TARGET_NOT_FOUND")
		assert.Regexp(t, `INPUT_LOST.*'Price' = '1.25'`, act("set_value", "Price", "125"))
		a.fill("Price", "125.00")

		assert.Contains(t, a.outline, "checkbox 'All' mixed")
		assert.Contains(t, a.do("element_act", `{"name": "All", "action": "uncheck"}`).Text(), "'All' unchecked")
		assert.Contains(t, act("set_value", "Code", "1234"), "POLICY_DENIED")
		text := a.do("read_text", `{}`).Text()
		assert.NotContains(t, text, "Swordfish")
		assert.Contains(t, text, "Was ~~50~~ 30 for 10^3 litres of H_2O")
		assert.Contains(t, a.outline, "litres")
		assert.Contains(t, a.do("menu_select", `{"path": ["Wrap"]}`).Text(), `"was":"unchecked"`)

		a.press("button", "Terms")
		a.look("Dismiss")
		assert.Contains(t, a.try("element_act", `{"name": "Pay"}`).Text(), "TARGET_NOT_FOUND")
		a.press("button", "Dismiss")
		assert.Contains(t, act("set_value", "Receipt", a.path("missing.pdf")), "no file at that path")
		a.press("button", "Receipt")
		const choose = `{"role": "filedialog", "action": "set_value", "value": %s, "timeout_ms": 20000}`
		assert.Contains(t, a.try("element_act", choose, a.path("missing.pdf")).Text(), "no file at that path")
		a.do("element_act", choose, a.Write(t, "receipt.pdf", ""))
		a.press("button", "Send")
		a.received(map[string]string{"language": "Go", "price": "125.00", "harm": ""})
	})
}

func TestAnEditorsSearchBoxesAreWorked(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.launch("mousepad", "--disable-server", s.Write(t, "list.txt", "milk"))
	a := named{s}
	a.look("milk")
	a.menu("Search", "Find and Replace")
	a.fill("Search for", "milk")
	a.fill("Replace with", "tea")
	a.press("button", "Replace")
	a.press("button", "Close")
	a.menu("File", "Save")
	s.saved("list.txt", "tea")
}

func TestTextForNoWindowIsNotOK(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 640, 480))
	for _, tool := range []string{"keyboard_type", "clipboard_paste"} {
		assert.Contains(t, s.try(tool, `{"text": "lost"}`).Text(), "no window has the focus", tool)
	}
	s.key("alt+Tab") // which the window manager may have a use for
	s.launch("zenity", "--info")
	assert.Contains(t, s.try("clipboard_paste", `{"text": "lost"}`).Text(), "INPUT_LOST")
}

func TestAClickByRefDoesNotLandOnAMenuAboveIt(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 800, 600))
	s.launchForm("gtk3")
	a := classic{s}
	below := a.find("textfield", "Seats", nil)
	a.press("combobox", "Plan")
	a.find("menuitem", "Campus", nil)
	assert.Contains(t, s.try("mouse_click", `{"ref": %s}`, below.Ref).Text(), "covered")
}

func TestATerminalIsReadToItsEndAndARelayedPromptGetsNoText(t *testing.T) {
	// The terminal is raw, as under ssh, and so tells nothing of the echo at the far end.
	const relay = `seq 100; stty raw -echo; printf '[sudo] password for ann: '
		head -c 1 >got; printf '\r\n$ '; cat >>got`
	for _, terminal := range [][]string{{"xfce4-terminal", "--disable-server", "-x"}, {"konsole", "-e"}} {
		t.Run(terminal[0], func(t *testing.T) {
			t.Parallel()
			s := attach(t, xtest.StartSize(t, 800, 600))
			s.launch(append(terminal, "sh", s.Write(t, "relay", relay))...)
			text := s.until(holding("for ann"), "read_text", `{}`).Text()
			assert.Regexp(t, `"1\\n(\d+\\n){98}100\\n\[sudo`, text)
			assert.NotContains(t, s.do("snapshot", `{}`).Text(), "1 2 3 4")
			s.refused("keyboard_type", `{"text": "secret"}`)
			s.key("ctrl+c")
			s.typeText("ls")
			s.saved("got", "\x03ls")
		})
	}
}

func TestABrowsersOwnDialogsComeBeforeItsPage(t *testing.T) {
	const page = `<title>Order</title><form method="post"><input aria-label="Name" name="name">
		<select multiple aria-label="Colours" name="colours"><option>Red<option>Green<option>Blue</select>
		<input type="password" aria-label="Secret"><input type="hidden" name="note">
		<button onclick="form.note.value = prompt('Note?')">Send</button></form>`
	inBrowsers(t, page, "Send", func(t *testing.T, a named) {
		for _, colour := range []string{"Red", "Blue"} {
			a.do("element_act", `{"name": "Colours", "action": "select", "value": %s}`, colour)
		}
		a.do("element_act", `{"name": "Secret", "action": "focus"}`)
		a.key("cmd+s")
		a.do("element_act", `{"role": "filedialog", "action": "set_value", "value": %s, "timeout_ms": 20000}`,
			a.path("order.html"))
		a.await("the page to be saved", func() bool {
			_, err := os.Stat(a.path("order.html"))
			return err == nil
		})
		a.do("mouse_click", `{"x": 400, "y": 600}`) // which closes the list of downloads
		a.press("button", "Send")
		a.look("Note?")
		a.do("element_act", `{"role": "textfield", "action": "set_value", "value": "soon"}`)
		a.press("button", "OK")
		a.received(map[string]string{"name": "", "colours": "Red,Blue", "note": "soon"})
	})
}
