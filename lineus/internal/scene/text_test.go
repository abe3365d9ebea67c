package scene_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

const longNote = "Hello Sam, thank you so much for the lovely flowers. We hope to see you again very soon, and often."

// firstStem is the height of the H with which a text begins.
func firstStem(d scene.Drawing) float64 { return d.Lines()[0].Bounds().Size().Y }

func TestALineTooLongToReadIsWrapped(t *testing.T) {
	alone, err := compiler.FromShape(t.Context(), fmt.Appendf(nil, `{"text": %q}`, longNote), nil)
	require.NoError(t, err)
	for _, d := range []scene.Drawing{
		alone,
		shapes(t, `{"text": %q}`, longNote),
		shapes(t, `{"text": %q, "box": [5,5,70,35], "align": "center"}`, longNote),
	} {
		assert.Greater(t, firstStem(d), 4.0)
		assert.True(t, compiler.Page.Grow(0.01).Holds(geom.Bounds(d.Lines())))
		assert.Empty(t, d.Warnings)
	}
	short := shapes(t, `{"text": "HELL IN THE HALL", "box": [0,0,80,45]}`)
	assert.InDelta(t, firstStem(short), geom.Bounds(short.Lines()).Size().Y, 0.1, "a line that can be read stays one")
}

func TestOneLongValueDoesNotSpoilABatch(t *testing.T) {
	var rows []scene.Source
	for _, name := range []string{"Hal", "Her Royal Highness Princess Alexandra, The Honourable Lady Ogilvy"} {
		rows = append(rows, fmt.Appendf(nil, `{"shapes": [{"text": %q, "box": [5,5,70,25]}]}`, name))
	}
	cards, err := compiler.CompileBatch(t.Context(), rows)
	require.NoError(t, err)
	assert.Greater(t, firstStem(cards[0]), 3.5)
	assert.InDelta(t, cards[0].Lines()[0].Bounds().Max.Y, cards[1].Lines()[0].Bounds().Max.Y, 1e-6)
}

func TestAFaceWithSmallLowerCaseWrapsSooner(t *testing.T) {
	const card = `{"shapes": [{"text": %q, "font": "allure", "box": [5,5,70,25]}]}`
	for _, long := range []string{
		"Dr. Maximiliana Featherstonehaugh-Cholmondeley",
		"Professor Alexandra Montgomery and her guest",
	} {
		cards, err := compiler.CompileBatch(t.Context(), []scene.Source{
			fmt.Appendf(nil, card, "H"),
			fmt.Appendf(nil, card, long),
		})
		require.NoError(t, err)
		assert.Greater(t, geom.Bounds(cards[0].Lines()).Size().Y, 5.0, long)
	}
}

func TestOnlyTheRowThatLeavesItsBoxIsBlamed(t *testing.T) {
	const card = `{"shapes": [{"text": %q, "height": 6, "box": [5,5,40,10]}]}`
	cards, err := compiler.CompileBatch(t.Context(), []scene.Source{
		fmt.Appendf(nil, card, "Hal"),
		fmt.Appendf(nil, card, "Henry Hall and his guest"),
	})
	require.NoError(t, err)
	assert.Empty(t, cards[0].Warnings)
	assert.Contains(t, strings.Join(cards[1].Warnings, " "), "past its box")
}

func TestTextTooSmallToReadIsReported(t *testing.T) {
	for _, source := range []string{
		fmt.Sprintf(`{"shapes": [{"text": %q}]}`, strings.ReplaceAll(longNote, " ", "\u00a0")),
		fmt.Sprintf(`{"shapes": [{"text": %q, "box": [0,0,80,2]}]}`, longNote),
		fmt.Sprintf(`{"shapes": [{"text": %q, "along": [[0,9],[70,9]]}]}`, longNote),
		fmt.Sprintf(`{"shapes": [{"text": %q}], "fit": [0,0,80,45]}`, longNote),
		`{"shapes": [{"text": "Hello", "height": 1}]}`,
	} {
		assert.Contains(t, strings.Join(compile(t, "%s", source).Warnings, " "), "to be read", source)
	}
}

func TestABatchBlamesItsLongestValueForSmallText(t *testing.T) {
	var rows []scene.Source
	for _, name := range []string{"Hal", strings.Repeat("long", 20)} {
		rows = append(rows, fmt.Appendf(nil, `{"shapes": [{"text": %q, "box": [5,5,70,25]}]}`, name))
	}
	cards, err := compiler.CompileBatch(t.Context(), rows)
	require.NoError(t, err)
	assert.Contains(t, strings.Join(cards[0].Warnings, " "), "the longest value")
}

func TestTextsThatNothingPlacesShareThePage(t *testing.T) {
	d := shapes(t, `{"text": "Hello", "pen": "red"}, {"text": "big\nworld", "pen": "blue"}`)
	require.Len(t, d.Stack, 2)
	assert.Less(t, geom.Bounds(d.Stack[0].Lines).Max.Y+1, geom.Bounds(d.Stack[1].Lines).Min.Y)
	assert.True(t, compiler.Page.Grow(0.01).Holds(geom.Bounds(d.Lines())))
}

func TestAPlaceholderOutsideABatchIsReported(t *testing.T) {
	warnings := shapes(t, `{"text": "Dear {first name}"}`).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "{first name}")
	assert.Empty(t, shapes(t, `{"text": "{1, 2}"}`).Warnings)
}
