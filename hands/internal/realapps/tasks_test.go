//go:build desktop && linux

package realapps_test

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

// task is a whole job, which ends by checking a saved file or a posted form.
type task struct {
	name string
	run  func(*session, agent)
	// unchecked marks an app without elements, where the person is asked before typing.
	unchecked bool
}

func tasks() (list []task) {
	for _, browser := range []string{"chromium", "firefox"} {
		for _, job := range webJobs {
			list = append(list, task{name: browser + "-" + job.name, run: func(s *session, a agent) {
				job.run(s, a, func(page string) { s.browse(browser, page) })
			}})
		}
	}
	for _, toolkit := range xtest.Toolkits {
		list = append(list, task{name: toolkit + "-form", run: func(s *session, a agent) { fillsForm(s, a, toolkit) }})
	}
	return append(list,
		task{name: "calc-formula", run: calcAddsFormula},
		task{name: "calc-lookup", run: calcLooksUp},
		task{name: "calc-submenu", run: calcInsertsRow},
		task{name: "calc-sort", run: calcSorts},
		task{name: "calc-save-as", run: calcSavesAs},
		task{name: "writer-letter", run: writerTypes},
		task{name: "writer-replace", run: writerReplaces},
		task{name: "writer-submenu", run: writerChangesCase},
		task{name: "writer-long", run: writerReads},
		task{name: "qt6-focuswriter", run: focusWriterSaves},
		task{name: "gtk4-editor", run: textEditorSavesAs},
		task{name: "mousepad-open", run: mousepadOpens},
		task{name: "thunar-folder", run: thunarMakesFolder},
		task{name: "thunar-rename", run: thunarRenames},
		task{name: "terminal-command", run: bareTerminalRuns, unchecked: true},
		task{name: "terminal-scrollback", run: terminalReadsBack},
	)
}

// code is a word that a task can learn only by reading it.
func code() string { return "K" + rand.Text()[:6] }

func codeIn(s *session, text string) string {
	found := regexp.MustCompile(`code is (\w+)`).FindStringSubmatch(text)
	require.NotNil(s.t, found, "%.300s", text)
	return found[1]
}

var down, up = desktop.Scroll{DY: -10}, desktop.Scroll{DY: 8}

func (s *session) browse(browser, page string) {
	command := s.ChromiumCommand
	if browser == "firefox" {
		command = s.FirefoxCommand
	}
	s.launch(command(s.t, s.serve(page))...)
}

//go:embed testdata/signup.html
var signupPage string

var webJobs = []struct {
	name string
	run  func(s *session, a agent, browse func(page string))
}{
	{"signup", func(s *session, a agent, browse func(string)) {
		browse(signupPage)
		a.look("Create account")
		a.fill("Name", "Zoë Müller")
		a.fill("Email", "zoe@example.org")
		a.choose("Plan", "Business")
		a.fill("Seats", "12")
		a.slide("Volume", 7)
		a.date("Start", "2027-03-09")
		a.check("checkbox", "Newsletter")
		a.check("radiobutton", "Yearly")
		a.fill("Notes", "Ring twice.\nThen wait.")
		a.press("button", "Create account")
		s.received(map[string]string{
			"name": "Zoë Müller", "email": "zoe@example.org", "plan": "Business", "seats": "12", "volume": "7",
			"start": "2027-03-09", "news": "on", "billing": "yearly", "notes": "Ring twice.\r\nThen wait.",
		})
	}},
	{"offscreen", func(s *session, a agent, browse func(string)) {
		browse(`<title>Terms</title><style>html { scroll-behavior: smooth }</style><h1>Terms</h1><form method="post">
			<div style="height: 4000px"></div><label><input type="checkbox" name="agree"> I agree</label>
			<div style="height: 2000px"></div><button>Continue</button></form>`)
		a.look("Continue")
		a.check("checkbox", "I agree")
		a.press("button", "Continue")
		s.received(map[string]string{"agree": "on"})
	}},
	{"upload", func(s *session, a agent, browse func(string)) {
		path := s.Write(s.t, "papers/My résumé.txt", "Ten years of knitting")
		browse(`<title>Apply</title><form method="post" enctype="multipart/form-data">
			<input type="file" name="file" aria-label="Attachment"><button>Apply now</button></form>`)
		a.look("Apply now")
		a.attach("Attachment", path)
		a.press("button", "Apply now")
		s.received(map[string]string{"file": "Ten years of knitting"})
	}},
	{"long-page", func(s *session, a agent, browse func(string)) {
		secret := code()
		browse(longPage(secret))
		a.look("Answer")
		a.fill("Answer", codeIn(s, a.read("code is", down)))
		a.press("button", "Check")
		s.received(map[string]string{"answer": secret})
	}},
}

// longPage has 60 sections, and the code in the 57th.
func longPage(code string) string {
	var page strings.Builder
	page.WriteString(`<title>Manual</title><form method="post"><label>Answer <input name="answer"></label>
		<button>Check</button></form>`)
	for i := 1; i <= 60; i++ {
		fmt.Fprintf(&page, `<section><h2>Section %d</h2><p>Part %[1]d has <a href="#%[1]d">a link</a> in it. %s</p>`,
			i, strings.Repeat("Oil the hinges and sweep the floor. ", 5))
		if i == 57 {
			fmt.Fprintf(&page, "<p>The code is %s today.</p>", code)
		}
		page.WriteString("</section>")
	}
	return page.String()
}

func (s *session) launchForm(toolkit string) perceive.Window {
	return s.launch(append([]string{"sh", "-c", `exec "$0" "$1" >sent.json`}, s.FormCommand(s.t, toolkit)...)...)
}

func fillsForm(s *session, a agent, toolkit string) {
	s.launchForm(toolkit)
	a.look("Send")
	// A full clipboard and a visit to the password field must not get in the way.
	require.False(s.t, s.try("clipboard_set", `{"text": "the person's"}`).IsError)
	require.False(s.t, s.try("element_act", `{"name": "Saved"}`).IsError)
	a.fill("User", "Ann Lee")
	a.choose("Plan", "Campus")
	a.fill("Seats", "7")
	a.check("checkbox", "Newsletter")
	a.slide("Volume", 5)
	a.press("button", "Send")
	s.saved(
		"sent.json",
		`{"user": "Ann Lee", "saved": "Swordfish", "plan": "Campus", "seats": 7, "volume": 5, "news": true}`,
	)
}

// openSheet opens a CSV file in Calc, without the question about its form.
func (s *session) openSheet(a agent, name, text string) {
	s.launch(s.OfficeCommand(s.t, "--infilter=CSV:44,34,76", "--calc", s.Write(s.t, name, text))...)
	a.look("A1")
}

const stock = "Item,Count\nBolts,40\nNuts,2\n"

func calcAddsFormula(s *session, a agent) {
	s.openSheet(a, "stock.csv", stock)
	a.cells("A4", "Washers\t8\nTotal\t=SUM(B2:B4)")
	s.key("cmd+s")
	s.saved("stock.csv", stock+"Washers,8\nTotal,50")
}

func calcLooksUp(s *session, a agent) {
	secret, rows := code(), ""
	for i := 2; i <= 120; i++ {
		rows += fmt.Sprintf("Part %d,%d\n", i, 3*i)
	}
	rows += "The code is " + secret + ",0"
	s.openSheet(a, "parts.csv", "Answer,none\n"+rows)
	a.cells("B1", codeIn(s, a.read("code is", down)))
	s.key("cmd+s")
	s.saved("parts.csv", "Answer,"+secret+"\n"+rows)
}

func calcInsertsRow(s *session, a agent) {
	s.openSheet(a, "stock.csv", stock)
	a.menu("Sheet", "Insert Rows", "Rows Below")
	s.key("cmd+s")
	s.saved("stock.csv", "Item,Count\n,\nBolts,40\nNuts,2")
}

// The first click is on a cell, since Calc misplaces them until the pointer has come in.
func calcSorts(s *session, a agent) {
	s.openSheet(a, "stock.csv", stock+"Axles,7\n")
	a.press("cell", "A3")
	s.typeText("Pins\n")
	a.menu("Data", "Sort...")
	a.look("Descending")
	a.choose("Column", "Count")
	a.check("radiobutton", "Descending")
	a.press("button", "OK")
	s.key("cmd+s")
	s.saved("stock.csv", "Item,Count\nBolts,40\nAxles,7\nPins,2")
}

func calcSavesAs(s *session, a agent) {
	s.openSheet(a, "stock.csv", stock)
	a.menu("File", "Save As")
	a.file(s.path("copy of stock.html"))
	s.await("the sheet as a page", func() bool {
		page, _ := os.ReadFile(s.path("copy of stock.html"))
		return strings.Contains(string(page), ">Bolts</td>")
	})
}

func (s *session) openDocument(a agent, text string) {
	s.launch(s.OfficeCommand(s.t, "--infilter=Text (encoded):UTF8", "--writer", s.Write(s.t, "note.txt", text))...)
	a.look(text[:10])
}

func writerTypes(s *session, a agent) {
	s.openDocument(a, "Dear Zoë and all,\n")
	s.key("ctrl+End")
	s.typeText("\nThe crème brûlée costs 4 € in Köln.\nYours")
	s.key("cmd+s")
	s.saved("note.txt", "Dear Zoë and all,\nThe crème brûlée costs 4 € in Köln.\nYours")
}

func writerReplaces(s *session, a agent) {
	s.openDocument(a, "One cat met a second cat.\n")
	a.menu("Edit", "Find and Replace")
	a.look("Replace All")
	a.fill("Find", "cat")
	a.fill("Replace", "otter")
	a.press("button", "Replace All")
	a.press("button", "Close")
	a.look("One otter")
	s.key("cmd+s")
	s.saved("note.txt", "One otter met a second otter.")
}

func writerChangesCase(s *session, a agent) {
	s.openDocument(a, "mind the wet paint\n")
	s.key("cmd+a")
	a.menu("Format", "Text", "UPPERCASE")
	s.key("cmd+s")
	s.saved("note.txt", "MIND THE WET PAINT")
}

func writerReads(s *session, a agent) {
	secret := code()
	text := strings.Repeat("This line of the report says nothing new.\n", 150) + "The code is " + secret + " today."
	s.openDocument(a, text)
	found := codeIn(s, a.read("code is", desktop.Scroll{DY: -8}))
	s.key("ctrl+Home")
	s.typeText(found + "\n")
	s.key("cmd+s")
	s.saved("note.txt", secret+"\n"+text)
}

func focusWriterSaves(s *session, a agent) {
	s.launch("focuswriter", s.Write(s.t, "story.txt", "Once upon a time"))
	a.look("Once upon a time")
	s.key("ctrl+End")
	s.typeText(" in Łódź")
	a.menu("File", "Save As")
	a.file(s.path("second draft.txt"))
	s.saved("second draft.txt", "Once upon a time in Łódź")
}

func textEditorSavesAs(s *session, a agent) {
	s.launch("gnome-text-editor", "--standalone")
	a.look("Menu")
	s.typeText("milk\neggs")
	a.menu("Menu", "Save As")
	a.file(s.path("shopping.txt"))
	s.saved("shopping.txt", "milk\neggs")
}

func mousepadOpens(s *session, a agent) {
	path := s.Write(s.t, "lists/to do.txt", "water the plants")
	s.launch("mousepad", "--disable-server")
	a.look("File")
	a.menu("File", "Open...")
	a.file(path)
	a.look("water the plants")
	s.typeText("Done: ")
	a.menu("File", "Save")
	s.saved("lists/to do.txt", "Done: water the plants")
}

func (s *session) openFolder(a agent) {
	s.Write(s.t, "work/budget.txt", "1000")
	s.Write(s.t, "work/minutes.txt", "none")
	s.launch("thunar", s.path("work"))
	a.look("File")
}

func thunarMakesFolder(s *session, a agent) {
	s.openFolder(a)
	a.menu("File", "Create Folder")
	a.look("Cancel")
	s.typeText("Café 2027")
	a.press("button", "Create")
	s.await("the folder", func() bool {
		info, err := os.Stat(s.path("work/Café 2027"))
		return err == nil && info.IsDir()
	})
}

func thunarRenames(s *session, a agent) {
	s.openFolder(a)
	a.menu("View", "List View")
	a.press("cell", "budget.txt")
	a.menu("Edit", "Rename")
	a.look("Cancel")
	s.typeText("plan") // all but the ending is selected
	a.press("button", "Rename")
	s.saved("work/plan.txt", "1000")
}

// bareTerminalRuns uses a terminal that publishes no elements.
func bareTerminalRuns(s *session, _ agent) {
	if s.wayland {
		s.launch("foot", "sh")
	} else {
		s.launch("xterm", "-e", "sh")
	}
	s.typeText("echo $((6 * 7)) 'a|b' > answer.txt\n")
	s.saved("answer.txt", "42 a|b")
}

func terminalReadsBack(s *session, a agent) {
	secret := code()
	s.Write(s.t, "log.txt", "The code is "+secret+"\n"+strings.Repeat("all is well\n", 200)+"The log ends")
	s.launch("xfce4-terminal", "--disable-server", "-x", "sh")
	s.typeText("cat log.txt\n")
	s.until(holding("The log ends"), "find_element", `{"role": "terminal"}`)
	s.typeText("echo " + codeIn(s, a.read("code is", up)) + " > answer.txt\n")
	s.saved("answer.txt", secret)
}
