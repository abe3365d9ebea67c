//go:build shipped

package checks

import (
	"debug/buildinfo"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// scratchClone returns a new repository whose main is the working tree.
func scratchClone(t *testing.T) product.Shell {
	clone := product.Shell{Dir: t.TempDir()}
	for _, name := range projectFiles(t) {
		path := filepath.Join(clone.Dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(read(t, root(t), name)), 0o644))
	}
	run(t, clone, "git", "init", "--initial-branch=main")
	for key, value := range map[string]string{
		"user.name":      "Test",
		"user.email":     "test@example.invalid",
		"commit.gpgsign": "false",
		"tag.gpgsign":    "false",
	} {
		run(t, clone, "git", "config", key, value)
	}
	commit(t, clone, nil)
	return clone
}

func commit(t *testing.T, clone product.Shell, files map[string]string) {
	for name, text := range files {
		require.NoError(t, filedir.WriteFile(filepath.Join(clone.Dir, name), []byte(text), 0o644))
	}
	run(t, clone, "git", "add", "--all")
	run(t, clone, "git", "commit", "--message", "Change")
}

// installer returns a `go install` that runs outside any checkout, and fetches
// this project from the clone.
func installer(
	t *testing.T,
	clone product.Shell,
) func(t *testing.T, server product.Server, version string) mcptest.Binary {
	outside := t.TempDir()
	env, err := product.Redirect(clone.Dir, outside)
	require.NoError(t, err)
	return func(t *testing.T, server product.Server, version string) mcptest.Binary {
		bin := t.TempDir()
		sh := product.Shell{Dir: outside, Env: append([]string{"GOBIN=" + bin, "GOSUMDB=off"}, env...)}
		run(t, sh, "go", "install", product.Repository+"/"+server.Command()+"@"+version)
		return mcptest.Binary(filepath.Join(bin, server.Executable(product.Host)))
	}
}

// requireDemo runs the demo with no other program in reach.
func requireDemo(t *testing.T, binary mcptest.Binary) {
	dir := t.TempDir()
	out := binary.Run(t, []string{"PATH="}, "demo", "--out", dir)
	requireSuccess(t, out)
	assert.Contains(t, strings.ReplaceAll(out.Stdout, `\`, "/"), filepath.ToSlash(dir))
	pictures, err := filepath.Glob(filepath.Join(dir, "*.png"))
	require.NoError(t, err)
	require.NotEmpty(t, pictures)
	for _, path := range pictures {
		_, err := png.Decode(strings.NewReader(read(t, path)))
		assert.NoError(t, err, path)
	}
}

// onlyFor names, for each server, libraries that no other may link.
var onlyFor = map[string][]string{
	"lineus":    {"github.com/srwiley/oksvg", "github.com/andybalholm/cascadia"},
	"trimblex9": {"modernc.org/sqlite"},
	"hands":     {"github.com/jezek/xgb", "github.com/godbus/dbus/v5"},
	"tests":     {"github.com/stretchr/testify", "github.com/chromedp/chromedp"},
}

func TestShippedByGoInstallFromMain(t *testing.T) {
	install := installer(t, scratchClone(t))
	eachServer(t, func(t *testing.T, server product.Server) {
		binary := install(t, server, "main")
		requireDemo(t, binary)

		info, err := buildinfo.ReadFile(string(binary))
		require.NoError(t, err)
		for _, dep := range info.Deps {
			for owner, libraries := range onlyFor {
				if owner != server.Name {
					assert.NotContains(t, append(libraries, product.Repository+"/"+owner), dep.Path)
				}
			}
		}
	})
}
