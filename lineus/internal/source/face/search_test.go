package face

import (
	"image"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func TestAFaceIsPlacedAlikeInEveryPose(t *testing.T) {
	whole, err := imaging.Open(testenv.Data(t, "lineus/photos/astronaut.png"))
	require.NoError(t, err)
	head := imaging.Crop(whole, image.Rect(124, 0, 484, 240))
	nose := geom.Point{X: 100, Y: 120}
	for _, p := range []pose{
		{cascade: frontal, mirrored: true},
		{cascade: frontal, mirrored: true, degrees: 10},
		{cascade: frontal, margin: 0.2},
	} {
		faces := search(head, p, sizes{60, 150})
		require.NotEmpty(t, faces)
		found := slices.MinFunc(faces, surestFirst)
		assert.Less(t, found.Centre.Dist(nose), 12.0)
		assert.InDelta(t, 100, found.Side*(1+p.margin), 15)
	}
}
