//go:build desktop && linux

package realapps_test

import (
	"bytes"
	"fmt"
	"image"
	_ "image/png"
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

func assertBlank(s *session, region desktop.Region) {
	result := s.do("screenshot", `{"max_dim": 2000, "fresh": true}`)
	img, _, err := image.Decode(bytes.NewReader(result.Pictures[0].Data))
	require.NoError(s.t, err)
	require.Equal(s.t, 1.0, decode[perceive.Shot](s, result).PxPerPt)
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
