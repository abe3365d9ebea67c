package desktop_test

import (
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func TestParseChord(t *testing.T) {
	for text, want := range map[string]string{
		"return": "Return", "Shift + CMD+S": "cmd+shift+s", "ctrl++": "ctrl++", "+cmd++,": "cmd+,", "f5": "F5",
		"Delete": "Backspace", "option+page_up": "alt+PageUp", "super+É": "super+é",
		"super": "Super", "KP_7": "Keypad7", "ctrl+NumpadAdd": "ctrl+KeypadAdd", "kp_enter": "KeypadEnter",
	} {
		chord, err := desktop.ParseChord(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, chord.String())
	}
}

func FuzzChord(f *testing.F) {
	f.Add("cmd+shift++")
	f.Fuzz(func(t *testing.T, text string) {
		if chord, err := desktop.ParseChord(text); err == nil {
			again, err := desktop.ParseChord(chord.String())
			require.NoError(t, err)
			assert.Equal(t, chord, again)
		}
	})
}

func TestOnlyAnOpaqueWindowInFrontSparesPixelsFromBlanking(t *testing.T) {
	strip := func(x, width float64) desktop.Region { return desktop.Region{X: x, Width: width, Height: 1} }
	f := desktop.Frame{Image: image.NewRGBA(image.Rect(0, 0, 5, 1)), Bounds: strip(0, 5)}
	f.Blank([]desktop.Surface{
		{Bounds: strip(0, 1), Opaque: true}, {Bounds: strip(1, 1)},
		{Bounds: strip(0, 3.2), App: desktop.App{Name: "vault"}}, {Bounds: strip(0, 5), Opaque: true},
	}, func(app desktop.App) bool { return app.Is("vault") })
	for x, want := range []bool{false, true, true, true, false} {
		assert.Equal(t, want, f.Image.RGBAAt(x, 0) == desktop.Blanked, x)
	}
}

func TestPollAsksAgainAfterAnAnswerThatOutlastedTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		done, err := desktop.Poll(t.Context(), time.Second, func() (bool, error) {
			asked := time.Since(start)
			time.Sleep(2 * time.Second)
			return asked > 0, nil
		})
		require.NoError(t, err)
		assert.True(t, done)
	})
}
