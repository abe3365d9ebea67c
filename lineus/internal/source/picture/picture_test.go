package picture_test

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/picture"
	"github.com/devicemcp/devicemcp/lineus/internal/source/sketch"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func dimmed(img image.Image, exposure float64) []byte {
	dim := func(level uint8) uint8 { return uint8(exposure * float64(level)) }
	return canvas.PNG(imaging.AdjustFunc(img, func(c color.NRGBA) color.NRGBA {
		return color.NRGBA{dim(c.R), dim(c.G), dim(c.B), c.A}
	})).Data
}

func TestLineArtIsToldFromPhotosAndSilhouettes(t *testing.T) {
	kindOf := func(data []byte) trace.Kind {
		kind, err := picture.KindOf(data)
		require.NoError(t, err)
		return kind
	}
	for folder, usual := range map[string]trace.Kind{"photos": trace.Masses, "lineart": trace.DarkLines} {
		paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "lineus/"+folder), "*.??g"))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			want := usual
			if strings.Contains(path, "silhouette") {
				want = trace.Masses
			}
			assert.Equal(t, want, kindOf(data), path)
			img, _, err := bitmap.Reduced(data, trace.KindSide)
			require.NoError(t, err)
			for _, exposure := range []float64{0.5, 0.15} {
				assert.Equal(t, want, kindOf(dimmed(img, exposure)), "%s at %g", path, exposure)
			}
			if strings.Contains(path, "squirrel") {
				assert.Equal(t, trace.LightLines, kindOf(canvas.PNG(imaging.Invert(img)).Data))
			}
		}
	}
}

func TestDefaultsAreThoseThatScenesGet(t *testing.T) {
	var tracing trace.Options
	require.NoError(t, schema.For[trace.Options]().Decode(nil, &tracing))
	assert.Equal(t, trace.Defaults(), tracing)
	var sketching sketch.Options
	require.NoError(t, schema.For[sketch.Options]().Decode(nil, &sketching))
	assert.Equal(t, sketch.Defaults(), sketching)
}
