package server_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
)

func observing(t *testing.T, test func(*rig), settings ...string) {
	synctest.Test(t, func(t *testing.T) {
		test(newDirect(t, append(settings, "OBSERVE__AFTER_ACTIONS=true")...))
	})
}

func TestActionsSayWhatTheyDid(t *testing.T) {
	observing(t, func(r *rig) {
		out := r.ok("app_open", `{"app": "Notes"}`)
		assert.JSONEq(t, `[{"window_ref": "1000:1", "app": "Notes", "title": "Notes"}]`, out.at("observed.opened"))
		assert.Contains(t, out.at("observed.changed"), "Clear", "a new window's controls")

		out = r.ok("keyboard_type", `{"text": "hello"}`)
		assert.Equal(t, "1", out.at("observed.changed.#"))
		assert.Contains(t, out.at("observed.changed.0"), "hello")
		assert.Contains(t, out.at("observed.focus.element"), "1000:1/field")

		assert.Equal(t, "nothing changed", r.ok("key_press", `{"chord": "F5"}`).at("observed.note"))
		r.afterCall("Press", 1, func() { r.desk.Paint(desktop.Region{Width: 5, Height: 5}, desktop.Blanked) })
		assert.Contains(t, r.ok("key_press", `{"chord": "F5"}`).at("observed.note"), "only pixels")
		assert.Empty(t, r.ok("key_press", `{"chord": "F5", "observe": false}`).at("observed"))

		out = r.ok("execute_sequence", `{"steps": [{"tool": "app_close", "args": {"app": "Notes"}}]}`)
		assert.Empty(t, out.at("results.0.observed"))
		assert.Equal(t, "1000:1", out.at("observed.closed.0.window_ref"))
		assert.Equal(t, "null", out.at("observed.focus"))
	})
}

func TestObservingWaitsForABusyApp(t *testing.T) {
	observing(t, func(r *rig) {
		twoWindows(r)
		r.desk.On("Busy", func() error { return errors.New("at work") })
		assert.Contains(t, r.ok("key_press", `{"chord": "F5"}`).at("observed.note"), "still busy")
		time.AfterFunc(time.Second, func() {
			r.desk.Open(fake.Notes, "Save", left)
			r.desk.On("Busy", nil)
		})
		assert.Equal(t, "Save", r.ok("key_press", `{"chord": "cmd+s"}`).at("observed.opened.0.title"))
	})
}

func TestAnAppThatIsSlowToReadIsNotSaidToBeUnchanged(t *testing.T) {
	observing(t, func(r *rig) {
		twoWindows(r)
		r.desk.On("Tree", func() error {
			time.Sleep(3 * time.Second)
			return nil
		})
		assert.Contains(t, r.ok("key_press", `{"chord": "F5"}`).at("observed.note"), "too slow")
	})
}

func TestObservingKeepsToThePolicy(t *testing.T) {
	observing(t, func(r *rig) {
		twoWindows(r)
		assert.NotContains(t, r.ok("keyboard_type", `{"text": "marker"}`).text, "marker", "a rule forbids reading it")
		r.afterCall("Press", 1, func() { r.desk.Open(fake.Passwords, "Bank of Marker", left) })
		out := r.ok("key_press", `{"chord": "F5"}`)
		assert.JSONEq(t, `{"window_ref": "1002:3", "app": "Passwords", "title": ""}`, out.at("observed.focus"))
		assert.Empty(t, out.at("observed.changed"))
	}, `SECURITY__RULES=[{"match_tools": ["get_ui_tree"], "match_apps": ["Notes"], "effect": "deny"}]`)
}
