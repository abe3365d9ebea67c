package doodle

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

func library(t *testing.T, handler http.HandlerFunc) Library {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Library{Cache: t.TempDir(), URL: server.URL, Bytes: 600_000}
}

func files(t *testing.T) http.HandlerFunc {
	return http.FileServer(http.Dir(testenv.Data(t, "lineus/doodles/simplified"))).ServeHTTP
}

func TestCategoriesAreThePublishers(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "lineus/doodles/categories.txt"))
	require.NoError(t, err)
	assert.ElementsMatch(t, strings.Split(strings.TrimSpace(string(data)), "\n"), Categories())
}

func TestScores(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "lineus/doodles/simplified/monkey.ndjson"))
	require.NoError(t, err)
	all := readRecords(data[:600_000], "monkey")
	var passed int
	var top []string
	for _, d := range all {
		value, ok := score(d)
		if ok {
			passed++
		}
		if value > 1.65-1e-9 {
			top = append(top, d.Key)
		}
	}
	assert.Equal(t, []int{810, 632, 74}, []int{len(all), passed, len(top)})
	assert.Equal(t, "4860766479974400", top[0])

	var best []string
	for _, d := range rank(all) {
		best = append(best, d.Key)
	}
	assert.Len(t, best, 48)
	assert.Subset(t, top, best)
	assert.NotSubset(t, top[:48], best, "ties are not settled by place in the file")
}

func TestRangesCacheAndOffline(t *testing.T) {
	serve := files(t)
	honest := library(t, serve)
	deaf := library(t, func(w http.ResponseWriter, r *http.Request) { r.Header.Del("Range"); serve(w, r) })
	want, err := honest.Get(t.Context(), "monkey", "WEB")
	require.NoError(t, err)
	got, err := deaf.Get(t.Context(), "monkey", "web")
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = honest.Get(t.Context(), "cat", "bundled")
	assert.ErrorContains(t, err, "not bundled")
	for category, keys := range Curated() {
		set, err := honest.Get(t.Context(), category, "auto")
		require.NoError(t, err)
		assert.Len(t, set.Drawings, len(keys))
	}
	require.NoError(t, os.WriteFile(honest.path("monkey", false), []byte(`[{"drawing":[[[1],[]]]}]`), 0o600))
	got, err = honest.Get(t.Context(), "monkey", "web")
	require.NoError(t, err)
	assert.Equal(t, want, got, "a damaged cache is fetched again")

	offline := library(t, http.NotFound)
	offline.Cache = honest.Cache
	_, err = offline.Get(t.Context(), "cat", "bundled")
	assert.NoError(t, err)
	_, err = offline.Get(t.Context(), "The Mona Lisa", "auto")
	assert.ErrorContains(t, err, "cat, ")
}

func TestFailuresLeaveNoCache(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"cut short": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") },
		"usable":    func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) },
	} {
		l := library(t, handler)
		_, err := l.Get(t.Context(), "cat", "auto")
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, l.Cache+"/quickdraw")
	}
	_, err := Library{}.Get(t.Context(), "Lighthous", "auto")
	assert.ErrorContains(t, err, `"lighthouse"`)
}

func FuzzRecords(f *testing.F) {
	f.Add(`{"word":"cat","recognized":true,"drawing":[[[0,9,90,90,5,6,7,8],[0,90,90,0,1,2,3,4]]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range rank(readRecords([]byte(text), "cat")) {
			assert.NotEmpty(t, d.Strokes()[0])
		}
	})
}
