package server_test

import (
	"bytes"
	"image"
	"image/color"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

func TestWorksAWindowByName(t *testing.T) {
	r := newRig(t)
	notes := r.desk.Open(fake.Notes, "List", left)
	r.desk.Open(fake.Browser, "News", right)
	assert.Contains(t, r.ok("snapshot", `{"window": "list"}`).at("outline"), "button 'Clear'")

	r.ok("element_act", `{"window": "Notes", "role": "textfield", "action": "set_value", "value": "tea"}`)
	out := r.ok("element_act", `{"role": "textbox", "action": "set_value", "value": "oolong\r\nsencha"}`)
	assert.Contains(t, out.at("element"), "= 'oolong sencha'")
	assert.Equal(t, "oolong\nsencha", r.desk.Text(notes.Ref))
	assert.Equal(t, `oolong\nsencha`, r.ok("read_text", `{}`).at("text"))
	assert.NotContains(t, r.auditText(), "oolong")

	missing := r.fails(fault.TargetNotFound, "element_act", `{"name": "Celar", "timeout_ms": 0}`)
	assert.Equal(t, []string{"Clear"}, missing.Details.DidYouMean)
	r.ok("element_act", `{"name": "clear"}`)
	assert.Empty(t, r.desk.Text(notes.Ref))
	assert.NotContains(t, r.auditText(), "Celar")
}

func TestNothingNewReadsOrWritesADeniedApp(t *testing.T) {
	r := newRig(t)
	vault := r.desk.Open(fake.Passwords, "Swordfish", left)
	r.desk.SetTree(vault.App, desktop.Element{Role: desktop.RoleApp, Children: []desktop.Element{{
		Ref: "w", Role: desktop.RoleWindow, Title: "Swordfish", Region: left, Children: []desktop.Element{
			{Ref: "f", Role: desktop.RoleTextField, Title: "Swordfish", Value: "Swordfish", Region: left, Editable: true},
			{Ref: "d", Role: desktop.RoleButton, Title: "Swordfish", Region: left, Disabled: true},
		},
	}}})
	for _, args := range []string{`{}`, `{"ref": "f"}`, `{"window": "Passwords"}`} {
		for _, tool := range []string{"snapshot", "read_text"} {
			out := r.ok(tool, "%s", args)
			assert.Equal(t, "true", out.at("withheld"), tool, args)
			assert.NotContains(t, out.text, "Swordfish")
		}
	}
	assert.NotContains(t, r.ok("screenshot", `{"marks": true}`).text, "Swordfish")
	r.fails(fault.PolicyDenied, "menu_select", `{"path": ["File"]}`)
	r.desk.Open(fake.Notes, "List", right)
	r.fails(fault.TargetNotFound, "snapshot", `{"window": "Swordfish"}`)
	r.fails(fault.PolicyDenied, "element_act", `{"ref": "f", "action": "set_value", "value": "x"}`)
	r.fails(fault.PolicyDenied, "element_act", `{"window": "Passwords", "name": "Swordfish"}`)
	assert.Empty(t, r.desk.Events())
}

func TestAValueIsJudgedLikeTypedText(t *testing.T) {
	r := newRig(t, `SECURITY__SECRET_PATTERNS=["sk-\\w+"]`)
	notes := r.desk.Open(fake.Notes, "List", left)
	r.fails(fault.PolicyDenied, "element_act", `{"role": "textfield", "action": "set_value", "value": "sk-123"}`)
	assert.Len(t, r.questions(), 1)
	assert.Empty(t, r.desk.Text(notes.Ref))
}

func decoded(t *testing.T, out reply) image.Image {
	img, _, err := image.Decode(bytes.NewReader(out.pictures[0].Data))
	require.NoError(t, err)
	return img
}

func TestPicturesAreNotShrunkByClients(t *testing.T) {
	r := newRig(t)
	for _, size := range []desktop.Region{{Width: 1920, Height: 1080}, {Width: 1200, Height: 1600}, {Width: 3440, Height: 900}} {
		r.desk.SetDisplays(desktop.Display{ID: 1, Bounds: size, Scale: 1, Main: true})
		p := r.ok("screenshot", `{"fresh": true}`).pictures[0]
		assert.LessOrEqual(t, p.Width*p.Height, 1_150_000, size)
		assert.LessOrEqual(t, max(p.Width, p.Height), perceive.UnshrunkSide, size)
	}
	assert.Equal(t, 2000, r.ok("screenshot", `{"max_dim": 2000}`).pictures[0].Width)
}

func TestASmallRegionIsEnlargedAndItsPixelsStillHit(t *testing.T) {
	r := newRig(t)
	out := r.ok("screenshot", `{"region": {"x": 100, "y": 50, "width": 200, "height": 100}}`)
	assert.Equal(t, []string{"800", "4"}, []string{out.at("width_px"), out.at("px_per_pt")})
	id := out.at("screenshot_id")
	unchanged := `{"expect": {"type": "region_unchanged", "region": {"x": 100, "y": 50, "width": 50, "height": 50}}`
	assert.Equal(t, "true", r.ok("verify", unchanged+`, "baseline_screenshot_id": %q}`, id).at("passed"))
	assert.JSONEq(
		t,
		`{"x": 200, "y": 60}`,
		r.ok("mouse_move", `{"screenshot_id": %q, "x": 400, "y": 40}`, id).at("cursor"),
	)
}

func TestMarksStandForRefs(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "List", left)
	plain, marked := r.ok("screenshot", `{}`), r.ok("screenshot", `{"marks": true}`)
	ref := regexp.MustCompile(`2 \[(\S+)\] button 'Clear'`).FindStringSubmatch(marked.at("marks"))
	require.NotNil(t, ref, marked.text)
	assert.NotEqual(t, decoded(t, plain).At(17, 48), decoded(t, marked).At(17, 48), "the corner of the field")
	r.ok("mouse_click", `{"ref": %q}`, ref[1])
}

func TestAPasswordFieldIsMaskedButForWhatCoversIt(t *testing.T) {
	r := newRig(t)
	login := r.desk.Open(fake.Browser, "Login", left)
	field := desktop.Element{
		Ref:    "p",
		Role:   desktop.RolePassword,
		Region: desktop.Region{X: 20, Y: 200, Width: 340, Height: 20},
	}
	window := desktop.Element{Ref: "w", Role: desktop.RoleWindow, Region: left, Children: []desktop.Element{field}}
	r.desk.SetTree(login.App, desktop.Element{Role: desktop.RoleApp, Children: []desktop.Element{window}})
	r.desk.Open(fake.Notes, "List", desktop.Region{X: 200, Y: 50, Width: 400, Height: 400})
	img := decoded(t, r.ok("screenshot", `{}`))
	assert.Equal(t, desktop.Blanked, img.At(100, 210))
	assert.NotEqual(t, desktop.Blanked, img.At(300, 210))
}

func TestACursorThatBlinksIsNoChangeButOneThatMovesIs(t *testing.T) {
	for step, met := range map[float64]string{0: "true", 3: "false"} {
		synctest.Test(t, func(t *testing.T) {
			r := newDirect(t, "WAITER__POLL_MAX_MS=100")
			go func() {
				for i := range 20 {
					time.Sleep(250 * time.Millisecond)
					bar := desktop.Region{X: 100 + step*float64(i), Y: 100, Width: 1, Height: 16}
					r.desk.Paint(bar, color.RGBA{R: uint8(255 * (i % 2)), A: 255})
				}
			}()
			out := r.ok("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 1000}, "timeout_ms": 4000}`)
			assert.Equal(t, met, out.at("met"))
			time.Sleep(time.Minute)
		})
	}
}

func TestALongValueSaysThatItIsCut(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "List", left)
	r.ok("clipboard_paste", `{"text": %q}`, strings.Repeat("x", 8892))
	assert.Equal(t, "true", r.ok("get_ui_tree", `{}`).at("truncated"))
	assert.Len(t, r.ok("read_text", `{}`).at("text"), 8892)
}

func TestARuleAgainstAToolHoldsForThoseThatDoItsWork(t *testing.T) {
	r := newRig(t, `SECURITY__RULES=[{"match_tools": ["key*", "get_ui_tree"], "match_apps": ["Notes"], "effect": "deny"}]`)
	r.desk.Open(fake.Notes, "List", left)
	r.fails(fault.PolicyDenied, "element_act", `{"role": "textfield", "action": "set_value", "value": "x"}`)
	r.fails(fault.PolicyDenied, "snapshot", `{}`)
	r.fails(fault.PolicyDenied, "read_text", `{}`)
	assert.Empty(t, r.desk.Events())
}
