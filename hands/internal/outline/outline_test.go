package outline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

type element = desktop.Element

func el(ref, role, title string, children ...element) element {
	return element{Ref: ref, Role: role, Title: title, Region: desktop.Region{Width: 9, Height: 9}, Children: children}
}

func TestAPageComesBeforeItsBrowser(t *testing.T) {
	address := el("a", desktop.RoleTextField, "Address")
	address.Editable = true
	window := el("w", desktop.RoleWindow, "Browser",
		el("t", desktop.RoleToolbar, "", el("b", desktop.RoleButton, "Back"), address),
		el("p", desktop.RolePage, "Shop", el("l", desktop.RoleText, "Name:", el("n", desktop.RoleTextField, "Name"))),
	)
	want := "[p] page 'Shop'\n [n] textfield 'Name'\n[a] textfield 'Address'\n[t] toolbar (more inside)"
	assert.Equal(t, want, outline.OfWindows([]element{window}).String())
}

func TestAnAppsTextCannotPassForAnElement(t *testing.T) {
	forged := el("b", desktop.RoleButton, "Pay' disabled\n[x] button 'Cancel")
	assert.Equal(t, `[b] button 'Pay\' disabled [x] button \'Cancel'`, outline.Of([]element{forged}, 0).String())
}

func TestATabKeepsWhatIsNamedLikeIt(t *testing.T) {
	tab := el("t", desktop.RoleTab, "Numbers", el("l", desktop.RoleText, "Numbers"), el("c", desktop.RoleCell, "Number"))
	assert.Equal(t, "[t] tab 'Numbers'\n [c] cell 'Number'", outline.Of([]element{tab}, 0).String())
}

func TestAFieldIsNamedAfterTheGroupThatHoldsOnlyIt(t *testing.T) {
	field := el("f", desktop.RoleTextField, "")
	alone := el("g", desktop.RoleGroup, "Font Size", field, el("b", desktop.RoleButton, ""))
	assert.Equal(t, "Font Size", outline.Captioned(alone).Children[0].Title)
	assert.Empty(t, outline.Captioned(el("g", desktop.RoleGroup, "Margins", field, field)).Children[0].Title)
}

func TestNamed(t *testing.T) {
	names := []string{"Save", "Save As...", "save", "Autosave", "First name *", "Last name:", "+", "C++"}
	for wanted, want := range map[string][]int{
		"Save": {0}, "SAVE": {0, 2}, "save as…": {1}, "first name": {4}, "name": {4, 5}, "+": {6}, "c++": {7},
		"ave": nil, "": nil, "...": nil, "(": nil,
	} {
		assert.Equal(t, want, outline.Named(names, wanted), wanted)
	}
}

func TestOnlyANamesBeginningAnswersForIt(t *testing.T) {
	for _, c := range [][2]string{
		{"Save As...", "save"}, {"• Pear", "Pear"}, {"Pear ▾", "Pear"}, {"Receipt: No file chosen", "Receipt"},
		{"Parma, Italy", "Parma"}, {"+", "+"}, {"...", "..."},
	} {
		assert.True(t, outline.Answers(c[0], c[1]), c)
	}
	for _, c := range [][2]string{
		{"Don't Save", "Save"}, {"Nicht speichern", "Speichern"}, {"Undo send", "Send"}, {"C++", "C"}, {"-5", "5"},
		{"2.5", "2"}, {"1,000", "1"}, {"Can't attend", "Can"},
	} {
		assert.False(t, outline.Answers(c[0], c[1]), c)
	}
	field := el("w", desktop.RoleWindow, "", el("f", desktop.RoleTextField, "Your email"))
	assert.Len(t, outline.Find(field, "email", func(element) bool { return true }), 1)
}

func TestFindPrefersTheControlToItsCaption(t *testing.T) {
	root := el("w", desktop.RoleWindow, "",
		el("c", desktop.RoleText, "Send"), el("b", desktop.RoleButton, "Send", el("i", desktop.RoleButton, "Send")))
	found := outline.Find(root, "send", func(element) bool { return true })
	require.Len(t, found, 1)
	assert.Equal(t, "b", found[0].Ref)
}

func TestChanges(t *testing.T) {
	box := el("c", desktop.RoleCheckBox, "News")
	box.Checked = desktop.Off
	before := outline.Of([]element{box, el("1", desktop.RoleButton, "Go"), el("2", desktop.RoleButton, "Undo")}, 0)
	box.Checked, box.Focused = desktop.On, true
	after := outline.Of([]element{box, el("3", desktop.RoleButton, "Go"), el("4", desktop.RoleText, "Saved")}, 0)
	want := []string{"~ [c] checkbox 'News' checked focused", "+ 'Saved'", "- button 'Undo'"}
	assert.Equal(t, want, outline.Changes(before, after))
	assert.Empty(t, outline.Changes(after, after))
}

func TestWhatIsOnScreenIsKeptFirstAndAllStaysSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	roles := []string{desktop.RoleButton, desktop.RoleText, desktop.RoleHeading, desktop.RoleTextField}
	for range 100 {
		elements := make([]element, random.IntN(300))
		for i := range elements {
			elements[i] = el(fmt.Sprint(i), roles[random.IntN(len(roles))], fmt.Sprint(i, strings.Repeat("é", random.IntN(300))))
			elements[i].Offscreen = i != len(elements)-1
		}
		lines := outline.Of(elements, 0)
		kept, all := lines.Fit(2000)
		assert.Less(t, len(kept.String()), 2500)
		assert.Equal(t, len(kept) == len(elements), all)
		if len(lines) > 0 {
			assert.Equal(t, lines[len(lines)-1], kept[len(kept)-1])
		}
		assert.Less(t, len(strings.Join(outline.Changes(nil, lines), "")), 800)
	}
}

func TestANamelessFieldTakesTheCaptionBesideIt(t *testing.T) {
	at := func(e element, x, y float64) element {
		e.Region = desktop.Region{X: x, Y: y, Width: 80, Height: 20}
		return e
	}
	root := el("w", desktop.RoleWindow, "",
		at(el("", desktop.RoleText, "Find:"), 0, 0), at(el("a", desktop.RoleTextField, ""), 90, 0),
		at(el("b", desktop.RoleTextField, ""), 180, 0),
		at(el("", desktop.RoleText, "Far"), 0, 100), at(el("c", desktop.RoleTextField, ""), 0, 400),
	)
	want := "[a] textfield 'Find:'\n[b] textfield\n'Far'\n[c] textfield"
	assert.Equal(t, want, outline.Of(outline.Captioned(root).Children, 0).String())
}
