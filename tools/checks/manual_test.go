package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/tools/internal/product"
	"github.com/devicemcp/devicemcp/tools/internal/reference"
)

func TestReferenceIsCurrent(t *testing.T) {
	eachServer(t, func(t *testing.T, server product.Server) {
		declarations, err := server.Declarations(t.Context(), string(mcptest.Build(t, server.Command())))
		require.NoError(t, err)
		for _, setting := range declarations.Settings {
			assert.NotEmpty(t, setting.Description, setting.Name)
		}
		pages, err := reference.Pages(server, declarations)
		require.NoError(t, err)
		for path, text := range pages {
			assert.True(t, read(t, root(t), path) == text, "%s is stale: run `make docs`", path)
		}
	})
}

var (
	runnable = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	anyCode  = regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]*`")
	link     = regexp.MustCompile(`[^\\]\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInID  = regexp.MustCompile(`[^\w -]`)
)

// A block marked sh needs no hardware and is run; other shell blocks are marked shell.
func TestCommandsInTheManualRun(t *testing.T) {
	t.Parallel()
	bash, bin := mcptest.Binary(testenv.Program(t, "bash")), t.TempDir()
	for _, server := range product.Servers {
		require.NoError(t, os.Symlink(string(mcptest.Build(t, server.Command())), filepath.Join(bin, server.Binary())))
	}
	env := append(offline(t), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	blocks := 0
	for _, page := range projectFiles(t, "*.md") {
		for i, block := range runnable.FindAllStringSubmatch(read(t, root(t), page), -1) {
			blocks++
			t.Run(fmt.Sprint(page, "/", i+1), func(t *testing.T) {
				t.Parallel()
				requireSuccess(t, bash.Run(t, env, "-e", "-o", "pipefail", "-c", block[1]))
			})
		}
	}
	assert.NotZero(t, blocks)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range projectFiles(t, "*.md") {
		checkLinks(t, filepath.Join(root(t), page))
	}
}

func checkLinks(t *testing.T, page string) {
	for _, match := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(read(t, page), "code"), -1) {
		target := page
		if match[1] != "" {
			target = filepath.Join(filepath.Dir(page), match[1])
		}
		if _, err := os.Stat(target); assert.NoError(t, err, page) && match[2] != "" {
			assert.Contains(t, anchors(read(t, target)), match[2], "%s links to %s", page, match[1])
		}
	}
}

func anchors(page string) (ids []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		ids = append(ids, strings.ReplaceAll(notInID.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return ids
}
