package picture_test

import (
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
			if strings.Contains(path, "squirrel") {
				img, _, err := bitmap.Reduced(data, 600)
				require.NoError(t, err)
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
