package filedir_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

func newDir(t *testing.T) filedir.Dir { return filedir.New(filepath.Join(t.TempDir(), "downloads")) }

func begin(t *testing.T, dir filedir.Dir, name, text string, overwrite bool) *filedir.File {
	f, err := dir.Create(name, overwrite)
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.Close() })
	_, err = f.WriteString(text)
	require.NoError(t, err)
	return f
}

func put(t *testing.T, path, text string) {
	require.NoError(t, filedir.WriteFile(path, []byte(text), 0o644))
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestOnlyPlainNamesAreCreated(t *testing.T) {
	dir := newDir(t)
	for _, name := range []string{
		"", ".", "../x", "a/b", `a\b`, "/x", ".hidden", "-x", "a..b", "a b", "é", "a\n", "a\x00", strings.Repeat("a", 129),
	} {
		_, err := dir.Create(name, true)
		assert.ErrorContains(t, err, "invalid filename", "%q", name)
	}
	assert.NoDirExists(t, dir.Path())
	require.NoError(t, begin(t, dir, strings.Repeat("a", 128), "", false).Commit())
}

func TestFileAppearsOnlyWhenWhole(t *testing.T) {
	dir := newDir(t)
	f := begin(t, dir, "scan-1.tzf", "points", false)
	assert.NoFileExists(t, f.Path())
	require.NoError(t, f.Commit())
	require.NoError(t, f.Close())
	assert.Equal(t, filepath.Join(dir.Path(), "scan-1.tzf"), f.Path())
	assert.Equal(t, map[string]string{"scan-1.tzf": "points"}, contents(t, dir.Path()))
}

func TestOlderFileSurvivesUntilReplaced(t *testing.T) {
	dir := newDir(t)
	put(t, filepath.Join(dir.Path(), "a"), "old")
	_, err := dir.Create("a", false)
	assert.EqualError(t, err, filepath.Join(dir.Path(), "a")+" already exists; pass overwrite=true to replace it")

	require.NoError(t, begin(t, dir, "a", "half", true).Close())
	assert.Equal(t, map[string]string{"a": "old"}, contents(t, dir.Path()))

	require.NoError(t, begin(t, dir, "a", "new", true).Commit())
	assert.Equal(t, map[string]string{"a": "new"}, contents(t, dir.Path()))
}

func TestTwoWritersNeitherMixNorReplace(t *testing.T) {
	dir := newDir(t)
	first, second := begin(t, dir, "a", "first", false), begin(t, dir, "a", "the second", false)
	require.NoError(t, first.Commit())
	require.ErrorIs(t, second.Commit(), fs.ErrExist)
	require.NoError(t, first.Close())
	require.NoError(t, second.Close())
	assert.Equal(t, map[string]string{"a": "first"}, contents(t, dir.Path()))
}

func TestLinksDoNotLeadOut(t *testing.T) {
	dir, outside := newDir(t), t.TempDir()
	put(t, filepath.Join(outside, "secret"), "mine")
	require.NoError(t, os.Mkdir(dir.Path(), 0o755))
	for link, target := range map[string]string{"file": "secret", "dangling": "new", "folder": "", "a.part": "secret"} {
		symlink(t, filepath.Join(outside, target), filepath.Join(dir.Path(), link))
	}
	for _, name := range []string{"file", "dangling"} {
		_, err := dir.Create(name, true)
		assert.EqualError(t, err, "refusing to write outside the download directory "+dir.Path())
	}
	require.NoError(t, begin(t, dir, "a", "x", false).Commit())
	assert.Equal(t, map[string]string{"secret": "mine"}, contents(t, outside))

	for _, folder := range []string{"folder", outside, "../../" + filepath.Base(outside)} {
		_, present := dir.Open(folder + "/secret")
		_, absent := dir.Open(folder + "/absent")
		require.Error(t, present)
		assert.EqualError(t, absent, strings.ReplaceAll(present.Error(), "secret", "absent"), "the error tells what exists")
	}
}

func TestReadsTakeAnyNameInside(t *testing.T) {
	actual, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	symlink(t, actual, link)
	dir := filedir.New(link)
	put(t, filepath.Join(actual, "pets", "My cat é.svg"), "<svg/>")
	for _, prefix := range []string{"", "./", dir.Path() + "/", link + "/"} {
		text, err := dir.ReadFile(prefix+"pets/My cat é.svg", 6)
		require.NoError(t, err)
		assert.Equal(t, "<svg/>", string(text))
	}
	_, err := dir.ReadFile("pets/My cat é.svg", 5)
	assert.ErrorContains(t, err, "larger than the limit of 5 bytes")
	_, err = dir.Open("pets")
	assert.ErrorContains(t, err, "not a regular file")
	_, err = dir.Open("dog.svg")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestWriteFileKeepsAPersonsLink(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "target"), "old")
	symlink(t, "target", filepath.Join(dir, "link"))
	put(t, filepath.Join(dir, "link"), "new")
	assert.Equal(t, map[string]string{"link": "new", "target": "new"}, contents(t, dir))
	assert.ErrorContains(t, filedir.WriteFile(dir, nil, 0o644), "not a regular file")
}

func symlink(t *testing.T, target, link string) {
	err := os.Symlink(target, link)
	if _, made := os.Readlink(link); made != nil && runtime.GOOS == "windows" {
		t.Skip("needs symbolic links, which Wine only pretends to make")
	}
	require.NoError(t, err)
}
