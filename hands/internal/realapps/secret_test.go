//go:build desktop && linux

package realapps_test

import (
	"bytes"
	"fmt"
	"image"
	_ "image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// accountPage is like the toolkits' forms. Browsers name the label and the cell
// after the field's value.
const accountPage = `<title>Account</title><body style="font-size: 20px"><table border="1"><tr><th>A</th><th>B</th></tr>
	<tr><td>Saved</td><td><label><input id="p" type="password" aria-label="Saved" value="Swordfish" style="font: inherit">
	</label></td></tr></table><button style="font: inherit" onclick="%s; document.title = 'Shown'">Show</button>`

// The agent's first sight of the app is the click on Show, by the pixels.
func TestARevealedPasswordStaysSecret(t *testing.T) {
	const retype = `p.type = 'text'`
	const replace = `p.outerHTML = p.outerHTML.replace('password', 'text')`
	page := func(browser, script string) func(*session) {
		return func(s *session) { s.browse(browser, fmt.Sprintf(accountPage, script)) }
	}
	apps := map[string]func(*session){
		"chromium":          page("chromium", retype),
		"chromium-replaced": page("chromium", replace),
		"firefox":           page("firefox", retype),
	}
	for _, toolkit := range xtest.Toolkits {
		apps[toolkit] = func(s *session) { s.launchForm(toolkit) }
	}
	for name, launch := range apps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := xtest.StartWith(t, xtest.Options{Width: 1600, Height: 1000, Scale: 2})
			s := attach(t, x)
			launch(s)
			// Another server, for which the password is no secret, sees it come up.
			witness := func(name string) *session { return attach(t, x, "HANDS_SECURITY__AUDIT_PATH="+s.path(name)) }
			show := classic{witness("first")}.find("button", "Show", nil)
			s.do("mouse_click", `%s`, show.Region.Center())
			xtest.Await(t, "the password to show", func() bool {
				fresh := witness("second")
				defer fresh.client.Close()
				return holding("Swordfish")(fresh.try("find_element", `{"role": "textfield", "name": "Saved"}`))
			})

			field := classic{s}.find("AXSecureTextField", "Saved", nil)
			for _, result := range []mcpclient.Result{
				s.do("get_ui_tree", `{"max_depth": 20}`),
				s.do("find_element", `{"name": "Sword"}`),
				s.do("snapshot", `{}`),
				s.do("read_text", `{}`),
				s.do("read_text", `{"ref": %s}`, field.Ref),
				s.do("find_text", `{"text": "Swordfish"}`),
				s.do("screenshot", `{"marks": true}`),
			} {
				assert.NotContains(t, result.Text(), "ordfish")
			}
			assertBlank(s, field.Region)

			assert.Contains(
				t,
				s.try("element_act", `{"ref": %s, "action": "set_value", "value": "x"}`, field.Ref).Text(),
				"POLICY_DENIED",
			)
			s.do("mouse_click", `{"ref": %s}`, field.Ref)
			assert.Contains(t, s.try("keyboard_type", `{"text": "x"}`).Text(), "POLICY_DENIED")
		})
	}
}

// showPage has the usual ways of labelling a password and showing it. Each gives the shown
// field another name or parent in some browser.
const showPage = `<title>Show</title><form method="post"><p><label>User <input name="user" value="ann"></label>
	<p><label>First <input id="a" type="password" value="Swordfish"></label>
	<p><label>Second <input id="b" type="password" value="Swordfish"> <span id="word">Show</span></label>
	<div id="box"><div role="group"><input type="password" aria-label="Third" value="Swordfish"></div></div>
	<p><button type="button" onclick="a.type = b.type = 'text'; word.innerText = 'Hide';
		box.innerHTML = box.innerHTML.replace('password', 'text'); this.innerText = 'Shown'">Reveal</button>
	<a href="/next" onclick="sessionStorage.left = 1; a.focus()">Next</a></form>
	<script>if (sessionStorage.left) document.forms[0].innerHTML = '<h1>Welcome <input aria-label=Query></h1>'</script>`

func TestAPasswordIsMaskedHoweverItIsLabelledUntilItsPageIsLeft(t *testing.T) {
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			s := attach(t, xtest.StartSize(t, 1000, 700))
			s.browse(browser, showPage)
			shows := func(text string) {
				s.await(text, func() bool { return strings.Contains(s.try("read_text", `{}`).Text(), text) })
			}
			seen := s.do("element_act", `{"name": "Reveal", "timeout_ms": 20000}`).Text()
			shows("Shown")
			seen += s.do("snapshot", `{}`).Text() + s.do("read_text", `{}`).Text()
			require.NotContains(t, seen, "ordfish")
			assert.Contains(t, seen, "'User' = 'ann'")
			field := classic{s}.find("AXSecureTextField", "Third", nil).Region
			assertBlank(s, field)

			s.do("element_act", `{"name": "Next"}`)
			shows("Welcome")
			s.await("the mask to go", func() bool {
				return picture(s).At(int(field.Center().X), int(field.Center().Y)) != desktop.Blanked
			})

			if browser == "chromium" { // which keeps both pages, each with its focus
				query := classic{s}.find("textfield", "Query", nil).Ref
				s.do("element_act", `{"ref": %s, "action": "focus"}`, query)
				s.do("key_press", `{"chord": "alt+Left"}`)
				shows("Shown")
				s.refused("keyboard_type", `{"text": "x"}`)
				assertBlank(s, field)
				for _, tool := range []string{"read_text", "element_act", "mouse_click"} {
					assert.Contains(t, s.try(tool, `{"ref": %s}`, query).Text(), "TARGET_NOT_FOUND", tool)
				}
			}
		})
	}
}

// picture has a pixel for each point.
func picture(s *session) image.Image {
	result := s.do("screenshot", `{"max_dim": 2000, "fresh": true}`)
	img, _, err := image.Decode(bytes.NewReader(result.Pictures[0].Data))
	require.NoError(s.t, err)
	require.Equal(s.t, 1.0, decode[perceive.Shot](s, result).PxPerPt)
	return img
}

func assertBlank(s *session, region desktop.Region) {
	img := picture(s)
	for x := region.X; x < region.X+region.Width; x++ {
		require.Equal(s.t, desktop.Blanked, img.At(int(x), int(region.Center().Y)))
	}
}

func TestAGTK4PasswordEntryIsNeitherReadNorTyped(t *testing.T) {
	t.Parallel()
	s := attach(t, onX11[0].start(t))
	s.launchForm("gtk4")
	for _, name := range []string{"Spare", "Saved"} {
		classic{s}.press("AXSecureTextField", name)
		assert.Contains(t, s.try("keyboard_type", `{"text": "x"}`).Text(), "POLICY_DENIED", name)
	}
	assert.NotContains(t, s.do("get_ui_tree", `{}`).Text(), "Swordfish")
}
