package font

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func library(t *testing.T, handler http.Handler) *Library {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Library{Cache: t.TempDir(), URL: server.URL, JoinEm: 0.13}
}

func face(t *testing.T, name string) *Face {
	f, err := library(t, http.NotFoundHandler()).Face(t.Context(), name)
	require.NoError(t, err)
	return f
}

func measure(f *Face) Figures {
	round := func(v float64) float64 { return math.Round(v*100) / 100 }
	m := Figures{Capital: math.Round(f.unit), Aperture: math.Inf(1)}
	for _, char := range "lHnoesti" {
		m.Passes += float64(len(f.glyphs[char].Strokes)) / 12
	}
	for _, char := range "saeog" {
		for _, s := range f.glyphs[char].Strokes {
			if gap := s[0].Dist(s.Last()) * f.unit / 100; gap > 0.025 {
				m.Aperture = min(m.Aperture, gap)
			}
		}
	}
	m.Passes, m.Aperture = round(m.Passes), round(m.Aperture)
	if f.weld > 0 {
		m.Minimum = len(f.row("minimum").joined())
	}
	return m
}

func TestTheFiguresAreThoseOfTheFiles(t *testing.T) {
	l := library(t, http.FileServer(http.Dir(testenv.Data(t, "lineus/fonts/ems"))))
	for _, hand := range Hands {
		assert.Equal(t, hand.sha256 == "", l.AtHand(hand))
		f, err := l.Face(t.Context(), hand.Name)
		require.NoError(t, err)
		assert.Equal(t, hand.Figures, measure(f), hand.Name)
		assert.True(t, l.AtHand(hand))
	}
	l = &Library{Cache: l.Cache, JoinEm: 1e-9, URL: l.URL}
	unwelded, err := l.Face(t.Context(), "Cursive2")
	require.NoError(t, err)
	assert.Len(t, unwelded.row("minimum").joined(), 9)
}

func TestABadDownloadLeavesNoFile(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404":      http.NotFound,
		"checksum": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<svg/>")) },
		"cut":      func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") },
	} {
		l := library(t, handler)
		_, err := l.Face(t.Context(), "brush")
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "architect")
		_, err = os.Stat(filepath.Join(l.Cache, "fonts"))
		assert.ErrorIs(t, err, os.ErrNotExist)
	}
	_, err := library(t, nil).Face(t.Context(), "neutrel")
	assert.ErrorContains(t, err, `"neutral"`)
}

func TestHershey(t *testing.T) {
	require.Len(t, Hershey(), 32)
	for _, name := range Hershey() {
		assert.NotEmpty(t, face(t, name).row("Hamburgefons").joined(), name)
	}
	for name, want := range map[string][2]int{"futural": {3, 26}, "timesr": {9, 76}, "rowmant": {27, 164}} {
		f := face(t, name)
		assert.Equal(t, want, [2]int{len(f.row("H").joined()), len(f.row("Hamburgefons 123").joined())})
		assert.InDelta(t, 1, geom.Bounds(f.row("H").joined()).Size().Y, 1e-9)
	}
}

func TestTypedCharacters(t *testing.T) {
	for _, name := range []string{"futural", "neutral", "allure"} {
		set := func(text string) ([]geom.Stroke, []string) {
			return Set([]Line{{text, face(t, name)}}, Layout{Leading: 1.4})
		}
		for _, char := range `"&'<>éÅñçøßčőł“”’–—…½` {
			strokes, warnings := set(string(char))
			assert.NotEmpty(t, strokes, "%c in %s", char, name)
			assert.Empty(t, warnings)
		}
		composed, _ := set("é\r\nx")
		apart, _ := set("e\u0301\nx")
		bare, _ := set("e\nx")
		assert.Equal(t, composed, apart)
		assert.Greater(t, len(composed), len(bare))
		_, warnings := set("a猫猫")
		assert.Equal(t, []string{"The font " + name + ` has no "猫", so a gap is left for each.`}, warnings)
	}
}

func TestLinesWrapAndKeepApart(t *testing.T) {
	f := face(t, "allure")
	both, _ := Set([]Line{{"gjy\nÉHl", f}}, Layout{Leading: 1})
	n := len(f.row("gjy").joined())
	assert.InDelta(t, lineGap, geom.Bounds(both[n:]).Min.Y-geom.Bounds(both[:n]).Max.Y, 1e-9)

	assert.Equal(
		t,
		[]string{"one two ", "three ", "WWWWW", "WW"},
		face(t, "futural").wrap("one two three WWWWWWW", Layout{Width: 6}),
	)
}
