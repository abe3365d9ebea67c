//go:build desktop && linux

package realapps_test

import (
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

func TestCalcOpensPastItsSplashAndStaysSmall(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.OfficeCommand(t) // for its profile
	s.open("LibreOffice Writer")
	w := s.open("LibreOffice Calc")
	assert.Contains(t, w.Title, "LibreOffice Calc")

	s.typeText("12\n")
	assert.Contains(t, s.do("get_ui_tree", `{"max_depth": 20}`).Text(), `"title":"A1","value":"12"`)
	s.key("cmd+a")
	a := named{s}
	a.cells("B2", "Item 1\nItem") // which Calc offers to complete
	a.cells("C900", "=A1*2")
	a.cells("B2", "first")
	assert.Equal(t, "12\n\tfirst\n\tItem", decode[perceive.Passage](s, s.do("read_text", `{}`)).Text)
	assert.Equal(t, "24", decode[perceive.Passage](s, s.do("read_text", `{"range": "C900"}`)).Text)
	s.do("element_act", `{"name": "H300", "action": "scroll_into_view"}`)

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.PID))
	require.NoError(t, err)
	peakKB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	assert.Less(t, peakKB, 700_000)
}

func TestALongDocumentSaysThatItIsCutAndIsReadWhole(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "Zeile %d: süß 😀 \"q\"\n", i)
	}
	s.launch("mousepad", "--disable-server", s.Write(t, "long.txt", text.String()))
	s.until(holding("Zeile 1"), "snapshot", `{}`)
	assert.True(t, decode[perceive.Tree](s, s.do("get_ui_tree", `{}`)).Truncated)

	var read string
	for p, calls := (perceive.Passage{}), 0; calls == 0 || p.NextOffset > 0; calls++ {
		p = decode[perceive.Passage](s, s.do("read_text", `{"offset": %s}`, p.NextOffset))
		read += p.Text
	}
	assert.True(t, read == text.String(), "%d bytes were read of %d", len(read), text.Len())

	stable := s.do("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 2500}, "timeout_ms": 7000}`)
	assert.Contains(t, stable.Text(), `"met":true`, "while the cursor blinks")

	wrong := s.try("menu_select", `{"path": ["Edit", "Convert", "To Klingon"]}`).Text()
	assert.Contains(t, wrong, "at step 3")
	assert.Contains(t, wrong, `"To Uppercase"`)
	assert.NotContains(t, s.do("snapshot", `{}`).Text(), "menuitem", "the menus were closed")
}

func TestATerminalIsReadWithItsScrollback(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[1].start(t))
	var want []string
	for i := 1; i <= 100; i++ {
		want = append(want, strconv.Itoa(i)+strings.Repeat("-", i)) // the later ones wrap
	}
	s.Write(t, "lines", strings.Join(want, "\n"))
	s.launch("xfce4-terminal", "--disable-server", "-x", "sh", "-c", "cat lines; sleep 600")
	shown := s.until(holding("100-"), "find_element", `{"role": "terminal"}`)
	assert.Equal(t, strings.Join(want, "\n"), decode[perceive.Passage](s, s.do("read_text", `{}`)).Text)
	again := s.do("find_element", `{"role": "terminal"}`)
	assert.Equal(t, decode[perceive.Found](s, shown), decode[perceive.Found](s, again), "it was scrolled back")
}

func TestAnAppWithoutElementsIsReadFromItsPixels(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.launch(
		"xterm",
		"-fa",
		"DejaVu Sans Mono",
		"-fs",
		"14",
		"-e",
		"sh",
		"-c",
		"echo Harbour lights; echo Second line; sleep 600",
	)
	snapshot := decode[perceive.Snapshot](s, s.until(holding("Harbour"), "snapshot", `{}`))
	assert.True(t, snapshot.Recognized)
	assert.Regexp(t, `\d+,\d+ 'Harbour lights'`, snapshot.Outline)
	assert.Contains(t, decode[perceive.Passage](s, s.do("read_text", `{}`)).Text, "Harbour lights\nSecond line")
}

const awkwardPage = `<title>Awkward</title><form method="post">
	<p>Rent <button type="button">Edit</button></p><p>Water <button type="button">Edit</button></p>
	<label>Short <input name="short" maxlength="3"></label>
	<label>When <input name="when" type="datetime-local"></label>
	<label>Size <select name="size"><optgroup label="Tea"><option>Cup<option>Pot</optgroup></select></label>
	<label>Locked <input type="checkbox" onclick="return false"></label>
	<details><summary>More</summary><label>Extra <input name="extra"></label></details>
	<div style="height: 80px; overflow: auto"><div style="height: 900px"></div>
		<label><input type="checkbox" name="deep"> Deep</label></div>
	<div style="position: fixed; bottom: 0; height: 45%; width: 100%; background: gold">We use cookies</div>
	<button style="position: fixed; bottom: 20px; z-index: -1">Send</button></form>`

func TestAwkwardControlsWorkOrFail(t *testing.T) {
	inBrowsers(t, awkwardPage, "Deep", func(t *testing.T, a named) {
		two := a.try("element_act", `{"name": "Edit"}`).Text()
		assert.Contains(t, two, "2 elements fit")
		assert.Contains(t, two, "after 'Water'")
		assert.Contains(
			t,
			a.try("element_act", `{"name": "Short", "action": "set_value", "value": "abcdef"}`).Text(),
			"INPUT_LOST",
		)
		assert.Contains(t, a.try("element_act", `{"name": "Locked", "action": "check"}`).Text(), "INPUT_LOST")
		assert.Contains(
			t,
			a.try("element_act", `{"name": "Size", "action": "select", "value": "Urn"}`).Text(),
			`"Cup","Pot"`,
		)
		a.choose("Size", "pot")
		a.date("When", "2027-12-31T15:04")
		a.do("element_act", `{"name": "More", "action": "expand"}`)
		a.fill("Extra", "found")
		classic(a).check("checkbox", "Deep")
		send := classic(a).find("button", "Send", nil)
		assert.Contains(t, a.try("mouse_click", `{"ref": %s}`, send.Ref).Text(), "covered")
		a.press("button", "Send")
		a.received(
			map[string]string{"short": "abc", "when": "2027-12-31T15:04", "size": "Pot", "extra": "found", "deep": "on"},
		)
	})
}

//go:embed testdata/widgets.html
var widgetsPage string

func TestControlsThatAPageMakesItselfAreWorked(t *testing.T) {
	inBrowsers(t, widgetsPage, "combobox 'Fruit' = 'Apple ▾'", func(t *testing.T, a named) {
		a.press("combobox", "Country") // and it is left open
		a.choose("Country", "Land 3-12")
		a.choose("Fruit", "Pear")
		a.choose("City", "Parma")
		a.choose("Colour", "Green")
		a.slide("Zoom", 35)
		a.menu("Actions", "Copy")
		a.fill("Message", "New text")
		a.fill("Card", "4242")
		a.press("button", "Send")
		a.received(map[string]string{
			"country": "Land 3-12", "fruit": "Pear", "city": "Parma", "colour": "Green", "zoom": "35",
			"actions": "Copy", "message": "New text", "card": "4242",
		})
	})
}

// While it is stopped, the app gets the pointer's motions all at once.
func TestAClickAfterAGTK4PopoverHasClosedArrives(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t), "HANDS_OBSERVE__AFTER_ACTIONS=false")
	pid := s.launchForm("gtk4").PID
	a := classic{s}
	seats := a.find("textfield", "Seats", nil).Region.Center()
	a.choose("Plan", "Campus")
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	time.AfterFunc(300*time.Millisecond, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	s.do("mouse_click", `{"x": %s, "y": %s}`, seats.X, seats.Y)
	assert.Contains(t, s.do("keyboard_type", `{"text": "7"}`).Text(), `"arrived":"exact"`)
}

func TestAFormIsOutlinedInLittleRoomWithRefsThatLast(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.browse("chromium", signupPage)
	first := s.until(holding("Create account"), "snapshot", `{}`)
	assert.Less(t, len(first.Text()), 1500)
	outline := decode[perceive.Snapshot](s, first).Outline
	assert.Regexp(t, `^\[\S+\] page 'Sign up'`, outline)
	ref := regexp.MustCompile(`\[(\S+)\] checkbox 'Newsletter' unchecked`).FindStringSubmatch(outline)[1]
	s.do("element_act", `{"ref": %s, "action": "check"}`, ref)
	assert.Contains(t, s.do("snapshot", `{}`).Text(), "["+ref+"] checkbox 'Newsletter' checked")
}

// BenchmarkSnapshot times whole calls on a page of 60 sections and on a spreadsheet.
func BenchmarkSnapshot(b *testing.B) {
	for name, open := range map[string]func(*session){
		"chromium": func(s *session) { s.browse("chromium", longPage("")) },
		"firefox":  func(s *session) { s.browse("firefox", longPage("")) },
		"calc":     func(s *session) { s.openSheet(named{s}, "parts.csv", strings.Repeat("Section 1,2,3,4,5,6\n", 500)) },
	} {
		b.Run(name, func(b *testing.B) {
			s := attach(b, onX11[0].start(b))
			open(s)
			named{s}.look("Section 1")
			s.do("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 2000}}`)
			for b.Loop() {
				s.client.OK("snapshot", nil)
			}
		})
	}
}
