package condition_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

// Whatever parses can be checked, and at worst names a place that is off screen.
func FuzzCondition(f *testing.F) {
	f.Add(
		`{"type": "all_of", "children": [{"type": "cursor_at", "x": 0, "y": "1"}, {"type": "text_absent", "text": "a"}]}`,
	)
	f.Add(`{"type": "region_changed", "region": {"x": -5, "y": 0, "width": 5.001, "height": 1e-9}}`)
	f.Add(`{"type": "screen_stable", "quiet_ms": 0}`)
	f.Add(`{"type": "any_of", "children": [null]}`)
	s, err := settings.Load(nil)
	require.NoError(f, err)
	desk, view := fake.New(), desktop.Region{Width: 16, Height: 16}
	desk.SetDisplays(desktop.Display{Bounds: view, Scale: 1})
	observer := perceive.New(desk.Parts(), func(desktop.App) bool { return false }, s)
	checker := condition.Checker{Observer: observer, Settings: s, Cursor: desk.Cursor, Clipboard: desk.ReadClipboard}
	baseline, err := observer.Screenshot(f.Context(), perceive.ShotRequest{Region: view, Format: "png", MaxDim: 64}, false)
	require.NoError(f, err)

	f.Fuzz(func(t *testing.T, text string) {
		var awaited condition.Awaited
		var expected condition.Expected
		var err error
		if json.Unmarshal([]byte(text), &expected) == nil {
			_, err = checker.Verify(t.Context(), expected, baseline)
		} else if json.Unmarshal([]byte(text), &awaited) == nil {
			_, err = checker.Wait(t.Context(), awaited, 0)
		}
		if err != nil {
			require.Equal(t, fault.InvalidArgs, fault.From(err).Code)
		}
	})
}
