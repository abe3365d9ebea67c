//go:build desktop && linux

package realapps_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// Each test here is of something that an app publishes wrongly, or not at all.

const tableDocument = `<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
	xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
	xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
	office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>
	<text:p>Stock</text:p><t:table><t:table-column t:number-columns-repeated="2"/>
	<t:table-row><t:table-cell><text:p>Bolts</text:p></t:table-cell><t:table-cell><text:p>40</text:p></t:table-cell>
	</t:table-row><t:table-row><t:table-cell><text:p/></t:table-cell><t:table-cell><text:p>2</text:p></t:table-cell>
	</t:table-row></t:table><text:p>The end</text:p></office:text></office:body></office:document>`

func TestLibreOfficesCellsAreReadAsTheyAre(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	a := named{s}
	s.launch(s.OfficeCommand(t, s.Write(t, "stock.fodt", tableDocument))...)
	a.look("Bolts")
	assert.NotContains(t, s.outline, "= '0'")
	assert.Contains(t, s.do("read_text", `{}`).Text(), `Stock\nBolts\t40\n\t2\nThe end`)

	a.menu("File", "New", "Spreadsheet")
	a.look("Sheet1")
	a.cells("A1", "old\tkept")
	s.do("element_act", `{"name": "A1", "action": "focus"}`)
	assert.Contains(t, s.do("read_text", `{"range": "A1:B1"}`).Text(), `"old\tkept"`)
	s.key("ForwardDelete")
	assert.Contains(t, s.do("read_text", `{"range": "A1:B1"}`).Text(), `"\tkept"`)
}

func TestASnapshotHasTheFilesOfAnIconView(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 800, 600))
	s.openFolder(named{s})
	s.until(holding("budget"), "snapshot", `{}`)
}

func TestAFieldGoesByItsCaptionAndNotItsTooltip(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.launch("xfce4-terminal", "--disable-server", "--preferences")
	s.do("element_act", `{"name": "Scrollback", "action": "set_value", "value": "5000", "timeout_ms": 20000}`)
}

func TestNoPictureShowsTheSwitchersPreviewOfADeniedApp(t *testing.T) {
	t.Parallel()
	x := xtest.StartWith(t, xtest.Options{Manager: "xfwm4", Composites: true, Width: 640, Height: 480})
	s := attach(t, x)
	for _, class := range []string{"KeePassXC", "Notes"} {
		x.Spawn(t, "xterm", "-class", class, "-T", class)
		x.AwaitWindow(t, class)
	}
	s.do("screenshot", `{}`)
	x.Run(t, "xdotool", "keydown", "alt", "key", "Tab")
	s.await("a refusal", func() bool { return holding("POLICY_DENIED")(s.try("screenshot", `{"fresh": true}`)) })
	x.Run(t, "xdotool", "keyup", "alt")
	s.until(holding("screenshot_id"), "screenshot", `{"fresh": true}`)
}

func TestTheBoxesOfAGTK3ListAreChecked(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 640, 480))
	s.launch(
		"sh",
		"-c",
		"exec zenity --list --checklist --column=Pick --column=Item FALSE Tea FALSE Milk TRUE Jam >picked",
	)
	a := named{s}
	a.look("Milk")
	a.check("checkbox", "Milk")
	s.do("element_act", `{"name": "Jam", "action": "uncheck"}`)
	a.press("button", "OK")
	s.saved("picked", "Milk")
}

// deafMenu passes over the first release of a button on its item, as GTK does with one
// that it takes for the end of the click that opened the menu.
const deafMenu = `
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
releases = iter([True])
window, bar, menu, item = Gtk.Window(), Gtk.MenuBar(), Gtk.Menu(), Gtk.MenuItem(label="Go")
def swallow(*_):
    return item.get_state_flags() & Gtk.StateFlags.PRELIGHT and next(releases, False)
menu.connect("button-release-event", swallow)
item.connect("activate", lambda _: print("chosen", flush=True))
menu.append(item)
bar.append(Gtk.MenuItem(label="File", submenu=menu))
window.add(bar)
window.show_all()
Gtk.main()`

func TestAnItemIsChosenOnceThoughItsMenuMissedTheClick(t *testing.T) {
	t.Parallel()
	s := attach(t, xtest.StartSize(t, 640, 480))
	s.launch("sh", "-c", `exec "$0" "$1" >said`, s.FormCommand(t, "gtk3")[0], s.Write(t, "menu.py", deafMenu))
	named{s}.look("File")
	s.do("menu_select", `{"path": ["File", "Go"]}`)
	s.saved("said", "chosen")
}
