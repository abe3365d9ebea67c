package scene_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

func TestABatchAgreesInBaselineAndSize(t *testing.T) {
	reachesAll := *compiler
	reachesAll.Reaches = func(geom.Rect) bool { return true }
	onCard, err := reachesAll.On(paper.Options{Paper: "60x30"})
	require.NoError(t, err)
	for _, template := range []string{
		`{"shapes": [{"text": %q, "box": [5,5,70,20]}]}`,
		`{"shapes": [{"text": %q, "box": [5,5,70,20], "height": 5, "align": "center"}]}`,
		`{"fit": [0,0,80,45], "shapes": [{"text": %q}]}`,
	} {
		for _, c := range []*scene.Compiler{compiler, onCard} {
			var rows []scene.Source
			for _, name := range []string{"Hal", "Higgy", "Hélène-Éloïse"} {
				rows = append(rows, fmt.Appendf(nil, template, name))
			}
			drawings, err := c.CompileBatch(t.Context(), rows)
			require.NoError(t, err)
			first := drawings[0].Lines()[0].Bounds() // the stem of the H
			for _, d := range drawings[1:] {
				stem := d.Lines()[0].Bounds()
				assert.InDelta(t, first.Max.Y, stem.Max.Y, 1e-6, template)
				assert.InDelta(t, first.Min.Y, stem.Min.Y, 1e-6, template)
			}
		}
	}
}
