package windows_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image/color"
	"image/png"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var roomy = desktop.TreeLimits{MaxDepth: 20, MaxNodes: 5000}

// openPage gives the front window a tree, and returns its app and a page in it.
func openPage(t *testing.T, s *standIn, d desktop.Driver) (desktop.App, *element) {
	top := &element{facts: windows.Facts{ID: "top", Type: abi.UIA_WindowControlTypeId, Window: s.front, Web: true}}
	s.elements[s.front] = top
	app, err := d.Focused(t.Context())
	require.NoError(t, err)
	return *app, top.add(abi.UIA_PaneControlTypeId, "", "").add(abi.UIA_DocumentControlTypeId, "Sign in", "")
}

func findIn(t *testing.T, d desktop.Driver, app desktop.App, role string) desktop.Element {
	tree, err := d.Tree(t.Context(), app, roomy)
	require.NoError(t, err)
	found, ok := tree.Root.Find(func(e desktop.Element) bool { return e.Role == role })
	require.True(t, ok, role)
	return found
}

func TestElementsAreFoundAgainAndWorked(t *testing.T) {
	s, d := newStandIn()
	app, page := openPage(t, s, d)
	page.add(abi.UIA_TextControlTypeId, "Colour", "")
	list := page.add(abi.UIA_ComboBoxControlTypeId, "Colours", "Red").add(abi.UIA_ListControlTypeId, "list", "")
	list.add(abi.UIA_ListItemControlTypeId, "Red", "")
	blue := list.add(abi.UIA_ListItemControlTypeId, "Blue", "")

	box := findIn(t, d, app, desktop.RoleComboBox)
	assert.Equal(t, "Red", box.Value)
	assert.Equal(t, box.Ref, findIn(t, d, app, desktop.RoleComboBox).Ref)
	now, err := d.Locate(t.Context(), box.Ref)
	require.NoError(t, err)
	assert.True(t, now.InPage && now.App.Same(app) && !now.Changed)

	options, err := d.Options(t.Context(), box.Ref)
	require.NoError(t, err)
	assert.Equal(t, []string{"Red", "Blue"}, options)
	require.NoError(t, d.Perform(t.Context(), box.Ref, desktop.Choose, "Blue"))
	assert.Equal(t, []desktop.Operation{desktop.Select}, blue.performed)

	text, err := d.ReadText(t.Context(), findIn(t, d, app, desktop.RolePage).Ref, 100)
	require.NoError(t, err)
	assert.Equal(t, "Colour Red", text)

	list.parent.gone = true
	_, err = d.Locate(t.Context(), box.Ref)
	assert.ErrorIs(t, err, desktop.ErrNotFound)
}

func TestPasswordIsNeverReadEvenOnceItIsShown(t *testing.T) {
	s, d := newStandIn()
	app, page := openPage(t, s, d)
	field := page.add(abi.UIA_EditControlTypeId, "hunter2", "hunter2")
	field.facts.Password = true
	field.facts.Editable = true
	s.focused = field
	noted, err := d.NoteSecrets(t.Context(), app)
	require.NoError(t, err)
	assert.Len(t, noted, 1)
	field.facts.Password = false

	ref := findIn(t, d, app, desktop.RolePassword).Ref
	focus, err := d.Focus(t.Context(), app, 100)
	require.NoError(t, err)
	assert.True(t, focus.Password)
	text, err := d.ReadText(t.Context(), findIn(t, d, app, desktop.RolePage).Ref, 100)
	require.NoError(t, err)
	assert.Equal(t, "[password]", text)
	assert.ErrorIs(t, d.Perform(t.Context(), ref, desktop.SetText, "x"), desktop.ErrPassword)
	places, err := d.Secrets(t.Context())
	require.NoError(t, err)
	require.Len(t, places, 1)
	assert.Equal(t, desktop.Region{X: 10, Y: 10, Width: 80, Height: 20}, places[0].Region)
	assert.False(t, field.read)
}

func TestAnotherAppsDialogIsNoPartOfTheTree(t *testing.T) {
	s, d := newStandIn()
	app, page := openPage(t, s, d)
	prompt := page.add(abi.UIA_WindowControlTypeId, "Windows Security", "")
	prompt.facts.Window = s.open(20, "CredentialUIBroker", "Any", aside).Handle
	assert.Empty(t, findIn(t, d, app, desktop.RolePage).Children)
	assert.False(t, prompt.read)
}

func TestAppsThatCannotBeCheckedSaySo(t *testing.T) {
	s, d := newStandIn()
	for _, facts := range []windows.Facts{
		{Type: abi.UIA_PaneControlTypeId},
		{Type: abi.UIA_TextControlTypeId, Class: "TermControl"},
	} {
		s.focused = &element{facts: facts}
		focus, err := d.Focus(t.Context(), desktop.App{}, 0)
		require.NoError(t, err)
		assert.False(t, focus.Known)
	}
}

func TestWalksAreBoundedInSizeAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := newStandIn()
		app, page := openPage(t, s, d)
		for i := range 1500 {
			page.add(abi.UIA_TextControlTypeId, fmt.Sprint(i), "")
		}
		assert.True(t, findIn(t, d, app, desktop.RolePage).Partial)
		assert.False(t, page.children[1499].read)

		page.hang = time.Minute
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		_, err := d.Tree(brief, app, roomy)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(began))
		time.Sleep(page.hang) // for the abandoned call to end
	})
}

func TestScreenshotOnTheClipboardIsRead(t *testing.T) {
	s, d := newStandIn()
	header := abi.BITMAPINFOHEADER{
		BiSize: 40, BiWidth: 1, BiHeight: 1, BiPlanes: 1, BiBitCount: 32, BiCompression: abi.BI_BITFIELDS,
	}
	bitmap, _ := binary.Append(nil, binary.LittleEndian, header)
	bitmap, _ = binary.Append(bitmap, binary.LittleEndian, []uint32{0xff0000, 0xff00, 0xff, 0x00102030})
	s.clips = []windows.Clip{{Format: "#8", Data: bitmap}}
	content, err := d.ReadClipboard(t.Context())
	require.NoError(t, err)
	img, err := png.Decode(bytes.NewReader(content.PNG))
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{0x10, 0x20, 0x30, 0xff}, color.RGBAModel.Convert(img.At(0, 0)))

	require.NoError(t, d.WriteClipboard(t.Context(), content))
	s.clips = s.clips[1:] // as an app that takes only the bitmap
	again, err := d.ReadClipboard(t.Context())
	require.NoError(t, err)
	assert.Equal(t, content.PNG, again.PNG)
}
