//go:build desktop && linux

package realapps_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// Each test here is of a kind of widget that plain forms lack.

// inBrowsers runs a test on a page in each browser, once its snapshot holds a text.
func inBrowsers(t *testing.T, page, shown string, test func(t *testing.T, a named)) {
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			a := named{attach(t, onX11[0].start(t))}
			a.browse(browser, page)
			a.look(shown)
			test(t, a)
		})
	}
}

// inScript opens a Python program, whose output goes to the file "said".
func inScript(t *testing.T, toolkit, script string) named {
	a := named{attach(t, xtest.StartSize(t, 640, 480))}
	a.launch("sh", "-c", `exec "$0" "$1" >said`, a.FormCommand(t, toolkit)[0], a.Write(t, "app.py", script))
	return a
}

const greyedQt = `
from PyQt6.QtWidgets import *
app, window = QApplication(["greyed"]), QWidget()
column = QVBoxLayout(window)
column.addWidget(QPushButton("Apply", enabled=False))
column.addWidget(QCheckBox("Wrap", enabled=False))
column.addWidget(QSlider(accessibleName="Volume", enabled=False))
window.show()
app.exec()`

func TestQtsGreyedControlsAreDisabled(t *testing.T) {
	t.Parallel()
	a := inScript(t, "qt6", greyedQt)
	a.look("Volume")
	for _, name := range []string{"Apply", "Wrap", "Volume"} {
		assert.Regexp(t, name+".* disabled", a.outline)
		assert.Contains(t, a.try("element_act", `{"name": %s, "timeout_ms": 0}`, name).Text(), "is disabled")
	}
}

const pickerPage = `<title>Trip</title><form method="post">
	<label>Arrival <input name="arrival" readonly onclick="value = 'picked'"></label>
	<label>Code <input disabled readonly></label>
	<label>Seats <input type="range" disabled></label>
	<button type="button" disabled>Pay</button><button>Send</button></form>`

func TestAReadOnlyFieldIsNotDisabled(t *testing.T) {
	inBrowsers(t, pickerPage, "Send", func(t *testing.T, a named) {
		for _, name := range []string{"Code", "Seats", "Pay"} {
			assert.Regexp(t, name+".* disabled", a.outline)
		}
		assert.Contains(t, a.try("element_act", `{"name": "Arrival", "action": "set_value", "value": "x"}`).Text(), "error")
		a.press("textfield", "Arrival")
		a.press("button", "Send")
		a.received(map[string]string{"arrival": "picked"})
	})
}

const tabbedQt = `
from PyQt6.QtWidgets import *
app, tabs = QApplication(["tabs"]), QTabWidget()
for name in "Fonts", "Colours":
    tabs.addTab(QWidget(), name)
tabs.currentChanged.connect(lambda index: print(index, flush=True))
tabs.show()
app.exec()`

func TestQtsCurrentTabIsSelected(t *testing.T) {
	t.Parallel()
	a := inScript(t, "qt6", tabbedQt)
	a.look("Colours")
	assert.Contains(t, a.outline, "tab 'Fonts' selected")
	assert.NotContains(t, a.outline, "tab 'Colours' selected")
	a.do("element_act", `{"name": "Colours", "action": "select"}`)
	a.saved("said", "1")
}

const soldOutPage = `<title>Plans</title><form method="post">
	<label>Plan <select name="plan"><option>Free<option disabled>Pro<option>Pro Plus</select></label>
	<button>Send</button></form>`

func TestADisabledOptionLeavesTheChoiceAsItWas(t *testing.T) {
	inBrowsers(t, soldOutPage, "Send", func(t *testing.T, a named) {
		refusal := a.try("element_act", `{"name": "Plan", "action": "select", "value": "Pro"}`)
		assert.Contains(t, refusal.Text(), "option is disabled")
		a.press("button", "Send")
		a.received(map[string]string{"plan": "Free"})
	})
}

const codePage = `<title>Code</title><div style="white-space: pre"><div>if late:</div><div>    <b>run</b>()</div></div>
	<div><button>Send</button></div>`

func TestCodeIsReadWithItsIndents(t *testing.T) {
	inBrowsers(t, codePage, "Send", func(t *testing.T, a named) {
		assert.Contains(t, a.do("read_text", `{}`).Text(), `"if late:\n    run()\nSend`)
	})
}

// editorPage has an editor as rich text libraries make it: without a role, and with a block for each line.
const editorPage = `<title>Mail</title>
	<form method="post" onsubmit="said.value = editor.innerText.trim().split(/\n+/).join('|')">
	<div id="editor" contenteditable aria-label="Message" style="white-space: pre-wrap"><div>one</div><div>two</div></div>
	<input type="hidden" name="said"><button>Send</button></form>`

func TestAnEditorWithoutARoleIsAField(t *testing.T) {
	inBrowsers(t, editorPage, "Send", func(t *testing.T, a named) {
		assert.Contains(t, a.outline, "textfield 'Message'")
		a.do("element_act", `{"name": "Message", "action": "set_value", "value": "Dear Ann,\n\n  hello\n"}`)
		a.press("button", "Send")
		a.received(map[string]string{"said": "Dear Ann,|  hello"})
	})
}

const squeezingPage = `<title>Post</title><textarea aria-label="Notes" oninput="value = value.replace(/\n+/g, '\n')">
	</textarea><button>Send</button>`

func TestATextAreaThatDropsBlankLinesIsNotOK(t *testing.T) {
	inBrowsers(t, squeezingPage, "Send", func(t *testing.T, a named) {
		reply := a.try("element_act", `{"name": "Notes", "action": "set_value", "value": "one\n\ntwo"}`)
		assert.Contains(t, reply.Text(), "INPUT_LOST")
	})
}

func TestAnAreaThatDrawsItselfIsReadFromItsPixels(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 800, 600))
	s.openFolder(named{s})
	s.until(holding("budget"), "snapshot", `{}`)
	assert.Regexp(t, `budget.*"recognized":true`, s.do("read_text", `{}`).Text())
}

// suggestingPage closes its list when the field loses the focus, as react-select and Tom Select do.
const suggestingPage = `<title>Ship</title><form method="post">
	<input role="combobox" aria-label="Country" aria-expanded="false" aria-controls="offers" name="country" id="box"
		autocomplete="off" oninput="offer(['Nigeria', 'Niger'])" onblur="offer([])">
	<div role="listbox" id="offers" onmousedown="event.preventDefault()"
		onclick="box.value = event.target.textContent; taken.value = 'yes'; offer([])"></div>
	<input type="hidden" name="taken" id="taken"><button>Send</button></form>
	<script>function offer(names) {
		offers.innerHTML = names.map(name => '<div role="option" tabindex="-1">' + name + '</div>').join('')
		box.ariaExpanded = names.length > 0
	}</script>`

func TestASuggestionIsTakenBeforeItsListCloses(t *testing.T) {
	inBrowsers(t, suggestingPage, "Send", func(_ *testing.T, a named) {
		a.choose("Country", "Niger")
		a.press("button", "Send")
		a.received(map[string]string{"country": "Niger", "taken": "yes"})
	})
}

// hidingPage hides all but the list while that is open, as Radix and MUI do.
const hidingPage = `<title>Order</title><form method="post" id="order">
	<button type="button" role="combobox" aria-label="Fruit" aria-expanded="false" id="box"
		onclick="show(true)">Choose</button>
	<input type="hidden" name="fruit" id="fruit"><button>Send</button></form>
	<div role="listbox" id="offers" hidden
		onclick="fruit.value = box.textContent = event.target.textContent; show(false)">
	<div role="option">Pear</div><div role="option">Plum</div></div>
	<script>function show(open) {
		offers.hidden = !open
		box.ariaExpanded = order.ariaHidden = open
		if (open) { box.blur() }
	}</script>`

func TestABoxThatItsListHidesIsReadBack(t *testing.T) {
	inBrowsers(t, hidingPage, "Send", func(_ *testing.T, a named) {
		a.choose("Fruit", "Plum")
		a.press("button", "Send")
		a.received(map[string]string{"fruit": "Plum"})
	})
}

// expanderGTK has a button in the middle of the open expander. It takes GTK's version.
const expanderGTK = `
import gi
gi.require_version("Gtk", "%s")
from gi.repository import GLib, Gtk
window, expander, button = Gtk.Window(), Gtk.Expander(label="More", expanded=True), Gtk.Button(label="Erase")
button.set_size_request(300, 200)
button.connect("clicked", lambda _: print("erased", flush=True))
expander.connect("notify::expanded", lambda *_: print(expander.get_expanded(), flush=True))
if Gtk.MAJOR_VERSION == 3:
    expander.add(button)
    window.add(expander)
    window.show_all()
else:
    expander.set_child(button)
    window.set_child(expander)
    window.present()
GLib.MainLoop().run()`

func TestAnExpanderIsWorkedAndNotWhatItHolds(t *testing.T) {
	for toolkit, version := range map[string]string{"gtk3": "3.0", "gtk4": "4.0"} {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			a := inScript(t, toolkit, fmt.Sprintf(expanderGTK, version))
			a.look("Erase")
			a.do("element_act", `{"name": "More", "action": "collapse"}`)
			a.do("element_act", `{"name": "More", "action": "expand"}`)
			a.press("button", "More")
			a.saved("said", "False\nTrue\nFalse")
		})
	}
}
