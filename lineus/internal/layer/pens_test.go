package layer_test

import (
	"fmt"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// numbered returns a line whose place tells which it is.
func numbered(i int) []geom.Stroke { return []geom.Stroke{{{X: float64(i)}, {X: float64(i), Y: 1}}} }

func TestEveryStrokeGetsOnePenAndKeepsItsTurn(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		level := func() uint8 { return uint8(random.IntN(256)) }
		var s layer.Stack
		for i := range 1 + random.IntN(60) {
			shade := color.RGBA{level(), level(), level(), 255}
			s.Add(layer.Layer{Name: fmt.Sprint(random.IntN(9)), Color: shade, Lines: numbered(i)})
		}
		limit := 1 + random.IntN(6)
		for _, split := range []layer.Split{layer.ByColor, layer.ByLayer} {
			shares, _, err := s.Share(split, limit)
			require.NoError(t, err)
			require.LessOrEqual(t, len(shares), limit)
			var all []geom.Stroke
			var firsts []float64
			names := map[string]bool{}
			for _, share := range shares {
				all = append(all, share.Lines()...)
				firsts = append(firsts, share.Lines()[0][0].X)
				names[share.Pen.Name] = true
			}
			require.ElementsMatch(t, s.Lines(), all)
			require.IsIncreasing(t, firsts, "seed %d", seed)
			require.Len(t, names, len(shares), "a job tells pens apart by name")
		}
	}
}

func TestAGroupForEveryShapeMakesNoLayers(t *testing.T) {
	var s layer.Stack
	for i := range 1000 {
		s.Add(layer.Layer{Name: fmt.Sprint(i), Group: true, Color: layer.Black, Lines: numbered(i)})
	}
	shares, notes, err := s.Share(layer.ByBoth, 0)
	require.NoError(t, err)
	assert.Len(t, shares, 1)
	assert.Empty(t, notes)
}

func TestColorsAreNamedAsPensAre(t *testing.T) {
	for text, want := range map[string]string{
		"RED": "red", "#000": "black", "#1f77b4": "blue (#1f77b4)", "crimson": "red (#dc143c)", "#2ca02c": "green (#2ca02c)",
	} {
		c, ok := layer.ParseColor(text)
		require.True(t, ok, text)
		assert.Equal(t, want, layer.Describe(c))
	}
	for _, text := range []string{"fine", "none", "#12", "url(#a)", "rgb(", "2"} {
		_, ok := layer.ParseColor(text)
		assert.False(t, ok, text)
	}
}

func TestAPenKeepsTheNameThatItWasGiven(t *testing.T) {
	crimson, _ := layer.ParseColor("crimson")
	s := layer.Stack{
		{Name: "crimson", Color: crimson, Lines: numbered(1)},
		{Name: "blue", Color: layer.Black, Lines: numbered(2)},
	}
	shares, _, err := s.Share(layer.ByColor, 0)
	require.NoError(t, err)
	assert.Equal(t, "crimson", shares[0].Pen.Name)
	assert.Equal(t, "black", shares[1].Pen.Name, "a layer's name may not be its colour")
	chosen, err := s.Choose([]string{"red"})
	require.NoError(t, err)
	assert.Equal(t, s[:1], chosen)
}
