package preview_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

var pen = preview.Pen{NibMM: 0.5, BlendMM: 1.5, TickMM: 0.5}

func TestSimulate(t *testing.T) {
	corner := geom.Stroke{{X: 40, Y: 40}, {X: 40, Y: 20}, {X: 60, Y: 20}}
	outAndBack := geom.Stroke{{X: 20, Y: 50}, {X: 30, Y: 70}, {X: 40, Y: 50}}
	ink := pen.Simulate(motion.Default(), []geom.Stroke{corner, {{X: 5, Y: 5}}, outAndBack})
	require.Len(t, ink, 4, "what is out of reach breaks the stroke")
	assert.Equal(t, geom.Stroke{{X: 5, Y: 5}}, ink[1])

	assert.InDelta(t, 0, ink[0][0].Dist(geom.Point{X: 40, Y: 40.5}), 1e-9, "the tick points away from the shoulder")
	miss := 1e9
	for i := 1; i < len(ink[0]); i++ {
		miss = min(miss, geom.SegmentDist(corner[1], ink[0][i-1], ink[0][i]))
	}
	assert.InDelta(t, 0.3, miss, 0.09)
}

func TestPictures(t *testing.T) {
	a, dot := motion.Default(), []geom.Stroke{{{X: 10, Y: 10}}}
	ink := pen.Ink(a.Page(), preview.Marks{Strokes: dot})
	assert.Equal(t, image.Pt(976, 556), ink.Rect.Size())
	assert.Zero(t, ink.RGBAAt(128, 128).R)
	assert.Equal(
		t,
		image.Pt(1216, 556),
		pen.Ink(a.Page(), preview.Marks{Strokes: []geom.Stroke{{{X: 100, Y: 10}}}}).Rect.Size(),
		"nothing off the page is cropped",
	)
	assert.LessOrEqual(t, pen.Ink(a.Page(), preview.Marks{Strokes: []geom.Stroke{{{X: 1e6}}}}).Rect.Dx(), 2000)

	p := &drawing.Plan{Passes: []drawing.Pass{{Strokes: dot}}}
	plain := preview.Diagnostic(a, p)
	p.Findings = []check.Finding{{Places: dot[0]}}
	ringed := preview.Diagnostic(a, p)
	assert.Equal(t, image.Pt(886, 320), plain.Rect.Size())
	assert.Less(t, ringed.RGBAAt(293, 83).G, uint8(128))
	assert.Equal(t, uint8(255), plain.RGBAAt(293, 83).G)
}
