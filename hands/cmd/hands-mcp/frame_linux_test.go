//go:build desktop

package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// TestGNOMEIsSeenAndClickedAsOfItsNextFrame has slow monitors or animations, since the shell
// moves, hides and restacks what it draws only with a frame.
func TestGNOMEIsSeenAndClickedAsOfItsNextFrame(t *testing.T) {
	for name, w := range map[string]xtest.Wayland{
		"gnome43":  {Compositor: xtest.GNOME43, RefreshHz: 8},
		"gnome48":  {Compositor: xtest.GNOME48, RefreshHz: 8},
		"animated": {Compositor: xtest.GNOME48, Animated: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w.Server = string(binary(t))
			wary := onWayland{attach(t, xtest.StartWayland(t, w), "HANDS_SECURITY__PROFILE=trusted"), w.Compositor}
			notes := wary.tape("notes", 50)
			vault := wary.tape("KeePassXC", 50)
			s := vault.s
			showsVault := func() bool {
				_, img := s.screenshot(`{"fresh": true, "region": {"x": 200, "y": 250, "width": 20, "height": 20}}`)
				return vaultPixels(img) > 0
			}
			focus := func(r tape) { s.do("window_focus", `{"window_ref": %q}`, r.window.Ref) }
			xtest.Await(t, "the vault to show", showsVault)

			for range 2 {
				s.place(vault.window, 600)
				assert.False(t, showsVault(), "moved away")
				s.place(vault.window, 50)
				assert.True(t, showsVault(), "moved back")
				s.do("window_manage", `{"window_ref": %q, "action": "minimize"}`, vault.window.Ref)
				assert.False(t, showsVault(), "minimized")
				focus(vault)
				assert.True(t, showsVault(), "restored")
				s.do("key_press", `{"chord": "super+h"}`)
				assert.False(t, showsVault(), "minimized by its shortcut")
				focus(vault)

				focus(notes)
				assert.Equal(t, notes.window.Ref, s.windows()[0].Ref, "the foremost")
				focus(vault)
				assert.True(t, wary.Try("mouse_move", vault.middle).IsError, "the vault is in front")
				focus(notes)
				s.OK("mouse_click", notes.middle)
				assert.True(t, s.window(notes.window.Title).Focused, "the click's window")
				focus(vault)
			}
		})
	}
}
