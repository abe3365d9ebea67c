//go:build desktop && linux

package realapps_test

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// agent turns what a task wants into calls. Each leaves the task knowing that the
// step has worked.
type agent interface {
	// look surveys a window that has just come up, once it shows the text.
	look(text string)
	press(role, name string)
	fill(name, text string)
	choose(name, option string)
	check(role, name string)
	slide(name string, to int)
	date(name, iso string)
	cells(first, rows string)
	menu(path ...string)
	// file enters a path in the file dialog that is coming up.
	file(path string)
	// attach chooses a file with a button.
	attach(button, path string)
	// read returns text of the window that holds the marker, which is out of view.
	read(marker string, scroll desktop.Scroll) string
}

// named works by name, and relies on each action to read its result back.
type named struct{ *session }

func (a named) look(text string) {
	a.outline = decode[perceive.Snapshot](a.session, a.until(holding(text), "snapshot", `{}`)).Outline
}

// target gives an element by its name or, of several of that name, the first by its ref.
func (a named) target(name string) (key, value string) {
	same := regexp.MustCompile(`\[(\S+)\] \w+ '`+regexp.QuoteMeta(name)+`'`).FindAllStringSubmatch(a.outline, -1)
	if len(same) > 1 {
		return "ref", same[0][1]
	}
	return "name", name
}

func (a named) act(action, name, value string) {
	a.t.Helper()
	by, target := a.target(name)
	a.perform("element_act", `{"action": %s, %s: %s, "value": %s, "timeout_ms": 30000}`, action, by, target, value)
}

func (a named) press(role, name string) {
	if by, ref := a.target(name); by == "ref" {
		a.perform("element_act", `{"ref": %s}`, ref)
		return
	}
	a.perform("element_act", `{"role": %s, "name": %s, "timeout_ms": 30000}`, role, name)
}

func (a named) check(_, name string) {
	by, target := a.target(name)
	a.perform("element_act", `{"action": "check", %s: %s}`, by, target)
}

func (a named) fill(name, text string)     { a.act("set_value", name, text) }
func (a named) choose(name, option string) { a.act("select", name, option) }
func (a named) slide(name string, to int)  { a.act("set_value", name, strconv.Itoa(to)) }
func (a named) date(name, iso string)      { a.act("set_value", name, iso) }
func (a named) cells(first, rows string)   { a.act("set_value", first, rows) }
func (a named) attach(button, path string) { a.act("set_value", button, path) }
func (a named) menu(path ...string)        { a.perform("menu_select", `{"path": %s}`, path) }

func (a named) file(path string) {
	a.perform("element_act", `{"role": "filedialog", "action": "set_value", "value": %s, "timeout_ms": 30000}`, path)
}

func (a named) read(marker string, _ desktop.Scroll) string {
	return decode[perceive.Passage](a.session, a.until(holding(marker), "read_text", `{}`)).Text
}

// classic has only pointer, keyboard, the element tree and recognition. It finds
// an element, works it, and finds it again to see the result.
type classic struct{ *session }

func (a classic) look(text string) {
	a.until(holding(text), "get_ui_tree", `{"max_depth": 20}`)
}

// find waits for an element of exactly that name, if it has one, that is as wanted.
func (a classic) find(role, name string, wanted func(perceive.Element) bool) (found perceive.Element) {
	a.t.Helper()
	a.until(func(r mcpclient.Result) bool {
		for _, found = range decode[perceive.Found](a.session, r).Elements {
			same := found.Title == nil || strings.HasPrefix(*found.Title, name)
			if same && !found.Disabled && (!found.Region.Empty() || found.Offscreen) && (wanted == nil || wanted(found)) {
				return true
			}
		}
		return false
	}, "find_element", `{"role": %s, "name": %s}`, role, name)
	return found
}

func (a classic) holds(role, name, value string) {
	a.t.Helper()
	a.find(role, name, func(e perceive.Element) bool { return e.Value != nil && *e.Value == value })
}

func (a classic) press(role, name string) {
	a.do("mouse_click", `{"ref": %s}`, a.find(role, name, nil).Ref)
}

func (a classic) fill(name, text string) {
	a.press("textfield", name)
	a.key("cmd+a")
	a.typeText(text)
}

// choose goes by the pixels, since not every pop-up has elements.
func (a classic) choose(name, option string) {
	box := a.find("combobox", name, nil)
	a.do("mouse_click", `{"ref": %s}`, box.Ref)
	a.clickText(option, box.Region)
	a.find("combobox", name, func(e perceive.Element) bool { return e.Value == nil || *e.Value == option })
}

// clickText looks where the list of a box hangs.
func (a classic) clickText(text string, box desktop.Region) {
	column := desktop.Region{X: box.X, Y: box.Y, Width: box.Width + 2*box.Height, Height: 8 * box.Height}
	found := a.until(holding(`"center"`), "find_text", `{"text": %s, "region": %s}`, text, column)
	a.do("mouse_click", `%s`, decode[struct{ Matches []perceive.Match }](a.session, found).Matches[0].Center)
}

func (a classic) check(role, name string) {
	a.press(role, name)
	a.holds(role, name, "1")
}

func (a classic) slide(name string, to int) {
	a.press("slider", name)
	a.key("Home")
	a.do("key_press", `{"chord": "Right", "repeat": %s}`, to)
	a.holds("slider", name, strconv.Itoa(to))
}

func (a classic) date(name, iso string) {
	box := a.find("datefield", name, nil).Region
	a.do("mouse_click", `%s`, desktop.Point{X: box.X + box.Height/2, Y: box.Center().Y})
	a.typeText(iso[5:7] + iso[8:] + iso[:4])
	a.find(
		"datefield",
		name,
		func(e perceive.Element) bool { return e.Value != nil && strings.HasSuffix(*e.Value, iso[:4]) },
	)
}

func (a classic) cells(first, rows string) {
	a.key("ctrl+shift+F5") // to the name box
	a.typeText(first + "\n")
	a.typeText(rows + "\n")
	a.find("cell", first, nil)
}

func (a classic) menu(path ...string) {
	for _, name := range path {
		a.do("mouse_click", `{"ref": %s}`, a.find("", name, func(e perceive.Element) bool {
			return strings.HasPrefix(e.Role, desktop.RoleMenu) || e.Role == desktop.RoleButton && name == "Menu"
		}).Ref)
	}
}

func (a classic) file(path string) { a.confirmFile(path, "Return") }

func (a classic) confirmFile(path, chord string) {
	var dialog perceive.Window
	a.until(func(r mcpclient.Result) bool {
		windows := decode[struct{ Windows []perceive.Window }](a.session, r).Windows
		dialog = windows[0]
		return dialog.Ref != a.window && dialog.Focused
	}, "window_list", `{}`)
	a.do("wait", `{"condition": {"type": "screen_stable"}}`)
	a.key("ctrl+l", "cmd+a")
	a.typeText(path)
	a.do("wait", `{"condition": {"type": "screen_stable"}}`)
	a.key(chord)
	a.until(func(r mcpclient.Result) bool { return !holding(dialog.Ref)(r) }, "window_list", `{}`)
}

func (a classic) attach(button, path string) {
	a.press("button", button)
	a.confirmFile(path, "alt+o") // Return would cancel Chromium's dialog
}

// read scrolls until the tree holds the marker.
func (a classic) read(marker string, scroll desktop.Scroll) string {
	window := decode[struct{ Windows []perceive.Window }](a.session, a.do("window_list", `{}`)).Windows[0]
	at := window.Bounds.Center()
	for range 40 {
		found := decode[perceive.Found](a.session, a.do("find_element", `{"name": %s}`, marker)).Elements
		if len(found) > 0 && found[0].Value != nil {
			return *found[0].Value
		}
		a.do("mouse_scroll", `{"x": %s, "y": %s, "dy": %s}`, at.X, at.Y, scroll.DY)
		a.do("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 200}}`)
	}
	require.FailNow(a.t, "scrolling did not bring up "+marker)
	return ""
}
