package server_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

var white = color.RGBA{255, 255, 255, 255}

func TestScreenshotOfARetinaDisplay(t *testing.T) {
	r := newRig(t)
	r.desk.SetDisplays(desktop.Display{ID: 1, Bounds: desktop.Region{Width: 1440, Height: 900}, Scale: 2, Main: true})
	out := r.ok("screenshot", `{}`)
	assert.Equal(t, []int{1356, 848}, []int{out.pictures[0].Width, out.pictures[0].Height})
	assert.Equal(t, fmt.Sprint(1356.0/1440), out.at("px_per_pt"))
	assert.Equal(t, "ffffffffffffffff", out.at("phash"))
}

func TestScreenshotCacheTellsTheTruth(t *testing.T) {
	r := newRig(t, "SCREENSHOT__CACHE_TTL_S=3600", "SCREENSHOT__MAX_DIM=800")
	cached := func(args string) bool { return r.ok("screenshot", "%s", args).at("cached") == "true" }
	first := r.ok("screenshot", `{}`)
	assert.Equal(t, first.at("screenshot_id"), r.ok("screenshot", `{}`).at("screenshot_id"))
	assert.False(t, cached(`{"fresh": true}`))
	assert.Equal(t, "image/jpeg", r.ok("screenshot", `{"format": "jpeg"}`).pictures[0].MIME)
	assert.Equal(t, 100, r.ok("screenshot", `{"format": "jpeg", "max_dim": 100}`).pictures[0].Width)

	for name, event := range map[string]func(){
		"an action and a region": func() {
			r.ok("mouse_click", oneClick)
			r.ok("screenshot", `{"region": {"x": 0, "y": 0, "width": 9, "height": 9}}`)
		},
		"a failed action": func() { r.desk.FailNext("Button", errGlitch); r.try("mouse_click", `{}`) },
		"a wait":          func() { r.ok("wait", `{"duration_ms": 0}`) },
	} {
		cached(`{}`)
		require.True(t, cached(`{}`))
		event()
		assert.False(t, cached(`{}`), "after %s", name)
	}
	r.desk.On("Displays", func() error { return desktop.Errorf(desktop.ErrUnavailable, "gone") })
	r.fails(fault.DriverError, "screenshot", `{}`)
}

func TestOnlyWhatTheAgentSawIsFresh(t *testing.T) {
	r := newRig(t, "OBSERVE__REQUIRE_FRESH_DEFAULT=true", "OBSERVE__MAX_SCREENSHOT_AGE_S=3600")
	r.fails(fault.StaleScreenshot, "mouse_click", oneClick)
	r.ok("verify", `{"expect": {"type": "text_absent", "text": "a"}}`)
	r.fails(fault.StaleScreenshot, "mouse_click", oneClick)
	r.ok("mouse_click", `{"require_fresh_screenshot": false}`)

	r.ok("screenshot", `{}`)
	out := r.ok("execute_sequence", `{"steps": [{"tool": "mouse_click"}, {"tool": "mouse_click"}]}`)
	assert.Equal(t, []string{"true", "STALE_SCREENSHOT"}, []string{out.at("results.0.ok"), out.at("results.1.error.code")})
}

func TestSecondDisplay(t *testing.T) {
	r := newRig(t)
	r.ok("get_state", `{}`)
	r.desk.SetDisplays(
		desktop.Display{ID: 1, Bounds: desktop.Region{Width: 400, Height: 300}, Scale: 1, Main: true},
		desktop.Display{ID: 7, Bounds: desktop.Region{X: -400, Y: -100, Width: 400, Height: 300}, Scale: 2})
	r.desk.Open(fake.Notes, "Yonder", desktop.Region{X: -380, Y: -80, Width: 300, Height: 200})

	shot := r.ok("screenshot", `{"display_id": 7, "max_dim": 200}`)
	assert.Equal(
		t,
		[]string{"7", "0.5", "-400"},
		[]string{shot.at("display_id"), shot.at("px_per_pt"), shot.at("bounds_pt.x")},
	)
	id := shot.at("screenshot_id")
	assert.JSONEq(
		t,
		`{"x": -300, "y": -60}`,
		r.ok("mouse_click", `{"x": 50, "y": 20, "screenshot_id": %q}`, id).at("cursor"),
	)
	r.fails(fault.InvalidArgs, "mouse_click", `{"x": 200, "y": 20, "screenshot_id": %q}`, id)
	r.fails(fault.TargetNotFound, "mouse_click", `{"x": 1, "y": 1, "screenshot_id": "000000000000"}`)
	r.fails(fault.TargetNotFound, "screenshot", `{"display_id": 2}`)

	assert.JSONEq(t, `{"x": -10, "y": -10}`, r.ok("mouse_move", `{"x": -10, "y": -10, "clamp": true}`).at("cursor"))
	assert.JSONEq(t, `{"x": -400, "y": 0}`, r.ok("mouse_move", `{"x": -999, "y": 0, "clamp": true}`).at("cursor"))
	r.fails(fault.InvalidArgs, "mouse_move", `{"x": 10, "y": -10}`)
	assert.Equal(t, "-370", r.ok("find_text", `{"text": "Yonder"}`).at("matches.0.region.x"))
}

func TestTextIsReadAgainOnlyWhenAPixelChanges(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "Note", left)
	readings := 0
	r.desk.On("Recognize", func() error { readings++; return nil })
	const present = `{"expect": {"type": "text_present", "text": %q}}`

	r.ok("keyboard_type", `{"text": "Total 1"}`)
	assert.Equal(t, "true", r.ok("verify", present, "total 1").at("passed"))
	assert.Equal(t, "Total 1", r.ok("find_text", `{"text": "Total"}`).at("matches.0.line"))
	assert.Equal(t, 1, readings)

	r.ok("key_press", `{"chord": "Backspace"}`)
	r.ok("keyboard_type", `{"text": "7"}`)
	out := r.ok("verify", present, "total 1")
	assert.Equal(
		t,
		[]string{"false", "0", `["text_present"]`},
		[]string{out.at("passed"), out.at("confidence"), out.at("failed_clauses")},
	)
	assert.JSONEq(t, `["Note", "Total 7", "Clear"]`, out.at("evidence.seen"))
}

func TestRegionChangeAgainstAnyBaseline(t *testing.T) {
	for _, baseline := range []string{`{}`, `{"max_dim": 400}`, `{"format": "jpeg"}`, `{"region": {"x": 0, "y": 0, "width": 700, "height": 560}}`} {
		r := newRig(t, "STATE__MAX_SCREENSHOTS=1")
		r.desk.Open(fake.Notes, "Note", left)
		id := r.ok("screenshot", "%s", baseline).at("screenshot_id")
		r.desk.Paint(desktop.Region{X: 480, Y: 448, Width: 48, Height: 96}, white)
		const check = `{"baseline_screenshot_id": %q, "expect": {"type": %q, "region": {"x": %d, "y": %d, "width": 96, "height": 96}}}`

		out := r.ok("verify", check, id, "region_unchanged", 0, 0)
		assert.Equal(
			t,
			[]string{"true", "1", "0"},
			[]string{out.at("passed"), out.at("confidence"), out.at("evidence.changed_fraction")},
			baseline,
		)
		out = r.ok("verify", check, id, "region_changed", 480, 448)
		assert.Equal(t, []string{"true", "0.5"}, []string{out.at("passed"), out.at("evidence.changed_fraction")}, baseline)
		r.fails(fault.InvalidArgs, "verify", check, id, "region_changed", 900, 0)

		r.ok("screenshot", `{"fresh": true}`)
		r.fails(fault.TargetNotFound, "verify", check, id, "region_changed", 0, 0)
	}
}

func TestCompoundConditions(t *testing.T) {
	r := newRig(t)
	const near, far = `{"type": "cursor_at", "x": 3, "y": -3}`, `{"type": "cursor_at", "x": 3, "y": 0, "tolerance": 2}`
	for expect, want := range map[string][]string{
		`{"type": "all_of", "children": []}`:                                                            {"true", "1", "[]"},
		`{"type": "any_of", "children": []}`:                                                            {"false", "0", "[]"},
		`{"type": "all_of", "children": [` + near + `, ` + far + `]}`:                                   {"false", "0", `["cursor_at"]`},
		`{"type": "any_of", "children": [{"type": "window_gone"}, ` + far + `]}`:                        {"true", "1", `["cursor_at"]`},
		`{"type": "all_of", "children": [{"type": "any_of", "children": [` + far + `]}, ` + near + `]}`: {"false", "0", `["any_of"]`},
	} {
		out := r.ok("verify", `{"expect": %s}`, expect)
		assert.Equal(t, want, []string{out.at("passed"), out.at("confidence"), out.at("failed_clauses")}, expect)
	}
	deep := strings.Repeat(`{"type": "all_of", "children": [`, 100) + strings.Repeat(`]}`, 100)
	assert.Contains(t, r.fails(fault.InvalidArgs, "verify", `{"expect": %s}`, deep).Message, "at most 64 clauses")
}

func TestElementsAreClickedByRef(t *testing.T) {
	r := newRig(t)
	r.fails(fault.TargetNotFound, "get_ui_tree", `{}`)
	note := r.desk.Open(fake.Notes, "Note", left)
	r.fails(fault.TargetNotFound, "get_ui_tree", `{"app": "Absent"}`)
	r.ok("keyboard_type", `{"text": "unclear"}`)
	assert.Equal(t, "unclear", r.ok("get_ui_tree", `{}`).at("tree.children.0.children.0.value"))
	assert.Equal(t, "[]", r.ok("get_ui_tree", `{"max_depth": 2}`).at("tree.children.0.children"))

	found := r.ok("find_element", `{"name": "clear"}`)
	assert.Equal(
		t,
		[]string{"AXButton", "AXTextField"},
		[]string{found.at("elements.0.role"), found.at("elements.1.role")},
	)
	assert.Equal(t, "1", r.ok("find_element", `{"role": "text field"}`).at("elements.#"))
	ref := found.at("elements.0.ref")

	cover := r.desk.Open(fake.Browser, "Page", left)
	assert.Contains(t, r.fails(fault.TargetNotFound, "mouse_click", `{"ref": %q}`, ref).Message, "covered")
	require.NoError(t, r.desk.Manage(t.Context(), cover.Ref, desktop.CloseWindow, desktop.Region{}))
	require.NoError(t, r.desk.Manage(t.Context(), note.Ref, desktop.MoveWindow, right))
	r.ok("mouse_click", `{"ref": %q}`, ref)
	assert.Empty(t, r.desk.Text(note.Ref), "the click follows the button to where it now is")

	require.NoError(t, r.desk.Manage(t.Context(), note.Ref, desktop.CloseWindow, desktop.Region{}))
	assert.Contains(t, r.fails(fault.TargetNotFound, "mouse_click", `{"ref": %q}`, ref).Remediation, "stale")
}

func TestElementsOfTwoWindowsOfOneApp(t *testing.T) {
	r := newRig(t)
	back := r.desk.Open(fake.Notes, "Back", left)
	front := r.desk.Open(fake.Notes, "Front", left)
	r.ok("keyboard_type", `{"text": "keep"}`)
	found := r.ok("find_element", `{"role": "button"}`)
	assert.Equal(t, []string{"Front", "Back"}, []string{found.at("elements.0.window"), found.at("elements.1.window")})

	assert.Contains(
		t,
		r.fails(fault.TargetNotFound, "mouse_click", `{"ref": %q}`, found.at("elements.1.ref")).Message,
		"covered",
	)
	assert.Equal(t, "keep", r.desk.Text(front.Ref), "the other window's button in that place was not pressed")
	r.ok("window_focus", `{"window_ref": %q}`, back.Ref)
	r.ok("mouse_click", `{"ref": %q}`, found.at("elements.1.ref"))
}

func TestLargeTreeFitsAResult(t *testing.T) {
	r := newRig(t)
	root := desktop.Element{Role: "AXApplication"}
	for range 100 {
		root.Children = append(
			root.Children,
			desktop.Element{Role: "AXStaticText", Value: strings.Repeat("x", desktop.MaxValueLen)},
		)
	}
	r.desk.SetTree(r.desk.Open(fake.Notes, "Note", left).App, root)
	assert.Equal(t, "true", r.ok("get_ui_tree", `{}`).at("truncated"))
	assert.Equal(t, "true", r.ok("find_element", `{"name": "x", "limit": 200}`).at("truncated"))
}
