//go:build shipped

package checks

import (
	"archive/zip"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/tools/internal/bundle"
	"github.com/devicemcp/devicemcp/tools/internal/product"
	"github.com/devicemcp/devicemcp/tools/internal/release"
)

func TestShippedReleaseIsPinnedAndOffMain(t *testing.T) {
	t.Parallel()
	clone, server := scratchClone(t), product.Servers[0]
	const version = "1.999.0"
	assert.ErrorContains(t, release.Tag(clone.Dir, server, "1.0"), "not a version")
	assert.ErrorContains(t, release.Tag(clone.Dir, server, version), "needs a section")
	commit(t, clone, map[string]string{server.Name + "/CHANGELOG.md": "## " + version + "\n"})
	main := run(t, clone, "git", "rev-parse", "HEAD")

	require.NoError(t, release.Tag(clone.Dir, server, version))
	assert.Equal(t, main, run(t, clone, "git", "rev-parse", "HEAD"))
	assert.Equal(t, main, run(t, clone, "git", "rev-parse", server.Tag(version)+"^"))
	assert.Empty(t, run(t, clone, "git", "status", "--porcelain"))
	assert.Equal(t, server.Tag(version), run(t, clone, "git", "tag"))
	assert.ErrorContains(t, release.Tag(clone.Dir, server, version), "already released")

	// The release keeps its own shared module, whatever becomes of main's.
	commit(t, clone, map[string]string{"shared/cli/app.go": "this does not compile"})
	binary := installer(t, clone)(t, server, "latest")
	assert.Equal(t, server.Binary()+" "+version+"\n", binary.Run(t, nil, "version").Stdout)

	// The tag's workflow builds in the workspace, and must not look the project up.
	run(t, clone, "git", "checkout", server.Tag(version))
	run(t, product.Shell{Dir: clone.Dir, Env: []string{"GOPROXY=off"}}, "go", "list", "-deps", "./"+server.Command())
}

func TestShippedReleaseFiles(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it unpacks and inspects the Linux files")
	}
	eachServer(t, func(t *testing.T, server product.Server) {
		const version = "0.3.1"
		dist := product.Shell{Dir: t.TempDir()}
		r := bundle.Release{Root: root(t), Server: server, Version: version}
		require.NoError(t, r.Write(t.Context(), dist.Dir, []product.Platform{product.Host}))
		stem := fmt.Sprintf("%s_%s_linux_%s", server.Binary(), version, runtime.GOARCH)

		assert.Equal(t, 3, strings.Count(run(t, dist, testenv.Program(t, "sha256sum"), "--check", "checksums.txt"), ": OK"))
		t.Run("archive", func(t *testing.T) { checkArchive(t, r, dist, stem) })
		t.Run("registry", func(t *testing.T) { checkRegistryEntry(t, r, dist.Dir, stem) })
		t.Run("bundle", func(t *testing.T) { checkBundle(t, r, filepath.Join(dist.Dir, stem+".mcpb")) })
	})
}

func checkArchive(t *testing.T, r bundle.Release, dist product.Shell, stem string) {
	run(t, dist, testenv.Program(t, "tar"), "xzf", stem+".tar.gz")
	path := filepath.Join(dist.Dir, stem, r.Server.Binary())
	requireDemo(t, mcptest.Binary(path))

	pages, err := filepath.Glob(filepath.Join(dist.Dir, stem, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range append(pages, filepath.Join(dist.Dir, stem, "README.md")) {
		checkLinks(t, page)
	}

	program, err := elf.Open(path)
	require.NoError(t, err)
	defer program.Close()
	assert.Nil(t, program.Section(".interp"), "the binary is not static")
	notices := read(t, dist.Dir, stem, "THIRD-PARTY-NOTICES.txt")
	for _, work := range append([]string{"github.com/mark3labs/mcp-go", "The Go Authors"}, onlyFor[r.Server.Name]...) {
		assert.True(t, strings.Contains(notices, work), "the notices lack %s", work)
	}
}

func checkRegistryEntry(t *testing.T, r bundle.Release, dir, stem string) {
	var entry struct {
		Name, Description, Version string
		Packages                   []struct{ Identifier, FileSha256 string }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, dir, "server.json")), &entry))
	assert.Regexp(t, `^io\.github\.[\w-]+/`+r.Server.Binary()+`$`, entry.Name)
	assert.LessOrEqual(t, len(entry.Description), 100)
	assert.Equal(t, r.Version, entry.Version)
	require.Len(t, entry.Packages, 1)
	address, err := url.Parse(entry.Packages[0].Identifier)
	require.NoError(t, err)
	// The registry's own rule, which it applies to the decoded path.
	assert.Regexp(t, `^/[^/]+/[^/]+/releases/download/[^/]+/[^/]+$`, address.Path)
	tag := strings.NewReplacer("$SERVER", r.Server.Name, "$VERSION", r.Version).Replace(publishedTag(t))
	assert.Contains(t, address.Path, "/download/"+tag+"/"+stem+".mcpb")
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, dir, stem+".mcpb")))), entry.Packages[0].FileSha256)
}

// publishedTag returns the tag that the release workflow uploads to.
func publishedTag(t *testing.T) string {
	workflow := read(t, root(t), ".github", "workflows", "release.yml")
	match := regexp.MustCompile(`gh release create "([^"]+)"`).FindStringSubmatch(workflow)
	require.NotNil(t, match)
	return match[1]
}

// checkBundle starts the server as a desktop client would, with no option filled in.
func checkBundle(t *testing.T, r bundle.Release, path string) {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	var manifest struct {
		Version string
		Tools   []struct{ Name string }
		Server  struct {
			Config struct {
				Command string
				Env     map[string]string
			} `json:"mcp_config"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, dir, "manifest.json")), &manifest))
	var env []string
	for name, value := range manifest.Server.Config.Env {
		env = append(env, name+"="+value)
	}
	binary := mcptest.Binary(strings.Replace(manifest.Server.Config.Command, "${__dirname}", dir, 1))
	c := mcptest.Start(t, binary.Command(t, env), mcpclient.Options{})
	assert.Equal(t, r.Version, manifest.Version)
	assert.Equal(t, r.Version, c.Server.ServerInfo.Version)
	for _, tool := range c.List() {
		assert.Contains(t, manifest.Tools, struct{ Name string }{tool.Name})
	}

	program, validator := node(t, "node_modules/.bin/mcpb")
	requireSuccess(t, program.Run(t, nil, validator, "validate", filepath.Join(dir, "manifest.json")))
}
