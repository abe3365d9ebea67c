package server_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// The tests of this file run on a simulated clock.

const (
	slowDrag = `{"path": [{"x": 1, "y": 1}, {"x": 300, "y": 300}], "duration_ms": 10000}`
	oneClick = `{"x": 5, "y": 5}`
)

func TestKillSwitchStopsWhatIsRunning(t *testing.T) {
	long := map[string]string{
		"keyboard_type":    `{"text": "` + strings.Repeat("a", 2000) + `", "chunk_delay_ms": 1000}`,
		"key_press":        `{"chord": "a", "repeat": 50}`,
		"mouse_move":       `{"x": 300, "y": 300, "duration_ms": 5000}`,
		"mouse_drag":       slowDrag,
		"wait":             `{"condition": {"type": "window_gone"}, "timeout_ms": 60000}`,
		"clipboard_get":    `{}`, // the person never answers
		"execute_sequence": `{"steps": [{"tool": "mouse_click", "guard": {"type": "window_gone"}}]}`,
	}
	for tool, args := range long {
		synctest.Test(t, func(t *testing.T) {
			r := newDirect(t, "SECURITY__MAX_ACTIONS_PER_S=10")
			r.desk.Open(fake.Notes, "Note", left)
			r.onAsk(func() (bool, error) { <-t.Context().Done(); return true, nil })
			running := r.start(tool, args)
			time.Sleep(1503 * time.Millisecond)
			r.desk.Events()
			r.kill()
			killed := time.Now()

			out := <-running
			assert.Equal(t, fault.KillSwitch, out.Error.Code, tool)
			assert.Contains(t, out.Error.Remediation, filepath.Join(r.dir, "KILL"))
			assert.Empty(t, out.pictures)
			assert.LessOrEqual(t, time.Since(killed), 20*time.Millisecond, tool)
			if events := r.desk.Events(); tool == "mouse_drag" {
				assert.Equal(t, []string{"up left 1"}, events)
			} else {
				assert.LessOrEqual(t, len(events), 1, tool)
			}
		})
	}
}

func TestKillSwitchStopsQueuedCallsUntilItIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		dragging := r.start("mouse_drag", slowDrag)
		synctest.Wait()
		queued := r.start("mouse_click", oneClick)
		synctest.Wait()
		r.kill()
		assert.Equal(t, fault.KillSwitch, (<-queued).Error.Code)
		<-dragging
		assert.Equal(t, []string{"move 1,1", "down left 1", "up left 1"}, r.desk.Events())

		r.fails(fault.KillSwitch, "get_state", `{}`)
		r.fails(fault.InvalidArgs, "get_state", `{"x": 1}`)
		require.NoError(t, os.Remove(filepath.Join(r.dir, "KILL")))
		r.ok("mouse_click", oneClick)
	})
}

func TestEveryWayOutReleasesTheButtonAndIsAudited(t *testing.T) {
	for _, way := range []string{"cancel", "close"} {
		synctest.Test(t, func(t *testing.T) {
			r := newDirect(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			time.AfterFunc(
				100*time.Millisecond,
				map[string]func(){"cancel": cancel, "close": func() { assert.NoError(t, r.server.Close()) }}[way],
			)
			assert.Equal(t, fault.Cancelled, r.server.Dispatch(ctx, "mouse_drag", json.RawMessage(slowDrag)).Error.Code)
			assert.Equal(t, []string{"move 1,1", "down left 1", "up left 1"}, r.desk.Events())
			assert.Equal(t, "CANCELLED", r.audited()[1].Outcome)
			synctest.Wait()
		})
	}
}

func TestRateLimitRefusesCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t, "SECURITY__MAX_ACTIONS_PER_S=2.5")
		for range 3 {
			r.ok("mouse_click", oneClick)
			time.Sleep(300 * time.Millisecond)
		}
		assert.Equal(t, 2.5, *r.fails(fault.PolicyDenied, "mouse_click", oneClick).Details.MaxActionsPerS)
		r.ok("get_state", `{}`)
		time.Sleep(100 * time.Millisecond)
		r.ok("mouse_click", oneClick)

		newDirect(t, "SECURITY__MAX_ACTIONS_PER_S=0").fails(fault.PolicyDenied, "mouse_click", oneClick)
	})
}

func TestRateLimitPacesStepsAndRepeats(t *testing.T) {
	steps := strings.TrimSuffix(strings.Repeat(`{"tool": "key_press", "args": {"chord": "Down"}},`, 20), ",")
	for tool, args := range map[string]string{
		"key_press":        `{"chord": "Down", "repeat": 20}`,
		"execute_sequence": `{"screenshot_after": false, "steps": [` + steps + `]}`,
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newDirect(t, "SECURITY__MAX_ACTIONS_PER_S=5")
			start := time.Now()
			r.ok(tool, "%s", args)
			assert.Len(t, r.desk.Events(), 20)
			assert.Equal(t, 3*time.Second, time.Since(start), "five in each second")
		})
	}
}

func TestNoInputWhileAQuestionIsOpen(t *testing.T) {
	for tool, args := range map[string]string{"clipboard_get": `{}`, "window_list": `{}`} {
		synctest.Test(t, func(t *testing.T) {
			r := newDirect(t, `SECURITY__RULES=[{"match_tools": ["window_list"], "effect": "confirm"}]`)
			other := newDirect(t, "DIR="+r.dir) // a second server of the same user
			r.onAsk(func() (bool, error) { time.Sleep(3 * time.Second); return true, nil })
			asking := r.start(tool, args)
			synctest.Wait()
			clicks := []<-chan reply{r.start("mouse_click", oneClick), other.start("mouse_click", oneClick)}
			time.Sleep(2 * time.Second)
			r.ok("get_state", `{}`)
			assert.Empty(t, r.desk.Events())
			assert.Empty(t, other.desk.Events())
			assert.True(t, (<-asking).OK && (<-clicks[0]).OK && (<-clicks[1]).OK)
		})
	}
}

func TestNothingWaitsForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		r.onAsk(func() (bool, error) { <-t.Context().Done(); return true, nil })
		start := time.Now()
		assert.Contains(t, r.fails(fault.PolicyDenied, "clipboard_get", `{}`).Message, "no answer")
		assert.Equal(t, 40*time.Second, time.Since(start))

		holding := r.start(
			"execute_sequence",
			`{"screenshot_after": false, "steps": [
				{"tool": "mouse_click", "guard": {"type": "duration", "ms": 120000}, "guard_timeout_ms": 60000}]}`,
		)
		synctest.Wait()
		r.fails(fault.Timeout, "mouse_click", oneClick)
		assert.Equal(t, "guard", (<-holding).at("halted_by"))
		assert.Equal(t, 100*time.Second, time.Since(start))
		assert.Empty(t, r.desk.Events())
	})
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t, "WAITER__POLL_START_MS=100")
		assert.Equal(t, "30000", r.ok("wait", `{"duration_ms": 30000}`).at("waited_ms"))

		time.AfterFunc(300*time.Millisecond, func() { r.desk.Open(fake.Notes, "Save as", left) })
		out := r.ok("wait", `{"condition": {"type": "window_present", "app": "note", "title": "SAVE"}}`)
		assert.Equal(t, "475", out.at("waited_ms"), "checks at 0, 100, 250 and 475")
		assert.JSONEq(t, `{"windows": [{"window_ref": "1000:1", "title": "Save as", "app": "Notes"}]}`, out.at("evidence"))

		out = r.ok("wait", `{"condition": {"type": "app_frontmost", "app": "Browser"}, "timeout_ms": 2000}`)
		assert.Equal(
			t,
			[]string{"false", "2000", "Notes"},
			[]string{out.at("met"), out.at("waited_ms"), out.at("evidence.frontmost")},
		)
		assert.Equal(
			t,
			"false",
			r.ok("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 0}, "timeout_ms": 0}`).at("met"),
		)

		time.AfterFunc(
			200*time.Millisecond,
			func() { r.desk.Paint(desktop.Region{X: 700, Y: 500, Width: 1, Height: 1}, desktop.Blanked) },
		)
		out = r.ok("wait", `{"condition": {"type": "screen_stable"}}`)
		assert.Equal(
			t,
			[]string{"true", "812"},
			[]string{out.at("met"), out.at("waited_ms")},
			"one pixel restarts the quiet time at 250",
		)
	})
}

func TestAppOpenWaitsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		w := r.desk.Open(fake.Notes, "Note", left)
		require.NoError(t, r.desk.Manage(t.Context(), w.Ref, desktop.CloseWindow, desktop.Region{}))
		start := time.Now()
		assert.Equal(t, "Notes", r.fails(fault.Timeout, "app_open", `{"app": "Notes", "timeout_ms": 1000}`).Details.App)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestCacheAndFreshnessExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		r.ok("screenshot", `{}`)
		time.Sleep(2 * time.Second)
		assert.Equal(t, "false", r.ok("screenshot", `{}`).at("cached"))
		time.Sleep(5001 * time.Millisecond)
		r.fails(fault.StaleScreenshot, "mouse_click", `{"require_fresh_screenshot": true}`)
	})
}

func TestReadsRunBesideADrag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		dragging := r.start("mouse_drag", slowDrag)
		start := time.Now()
		for range 25 {
			const small = `{"fresh": true, "region": {"x": 0, "y": 0, "width": 64, "height": 64}}`
			a, b := r.start("screenshot", small), r.start("screenshot", small)
			assert.True(t, (<-a).OK && (<-b).OK)
		}
		assert.Zero(t, time.Since(start))
		assert.True(t, (<-dragging).OK)
		events := r.desk.Events()
		assert.Equal(t, 1, strings.Count(strings.Join(events, " "), "down"))
		assert.Equal(t, "up left 1", events[len(events)-1])
	})
}

func TestAKillPathThatCannotBeExaminedCountsAsOn(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop") // not even root can look into it
	require.NoError(t, os.Symlink(loop, loop))
	r := newDirect(t, "SECURITY__KILL_SWITCH_PATH="+filepath.Join(loop, "KILL"))
	assert.Contains(t, r.fails(fault.KillSwitch, "mouse_click", oneClick).Message, "cannot be examined")
	assert.Empty(t, r.desk.Events())
}
