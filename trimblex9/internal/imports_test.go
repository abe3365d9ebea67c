// Package internal_test checks the shape of the tree.
package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "github.com/devicemcp/devicemcp/trimblex9/internal/"

// mayImport lists, for each folder of internal, the others that it may import.
var mayImport = map[string][]string{
	"settings": {"bridge", "httplink"},
	"mcp":      {"api", "recipe", "scanner", "survey", "format", "cloud", "httplink"},
	"sim":      {"bridge", "api", "scanner", "survey", "format", "cloud"},
	"bridge":   {"api", "recipe", "scanner", "survey", "format", "cloud", "httplink", "coalesce"},
	"recipe":   {"api"},
	"api":      {"survey", "httplink"},
	"scanner":  {"format", "httplink"},
	"survey":   {"format", "cloud"},
	"format":   {"cloud"},
}

func folder(path string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, root), "/")
	return top
}

// list returns a field of `go list` for each package. Tests may import what they like.
func list(t *testing.T, field string) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		packages[paths[0]] = paths[1:]
	}
	require.Contains(t, packages, root+"cloud")
	return packages
}

func TestImportsPointOneWay(t *testing.T) {
	for from, imports := range list(t, "Imports") {
		for _, to := range imports {
			if strings.HasPrefix(to, root) && folder(to) != folder(from) {
				assert.Contains(t, mayImport[folder(from)], folder(to), "%s imports %s", from, to)
			}
		}
	}
}

func TestOnlyTheModesKnowMCP(t *testing.T) {
	isMCP := func(path string) bool { return strings.Contains(path, "/mcp-go/") }
	for from, dependencies := range list(t, "Deps") {
		if folder(from) != "mcp" {
			assert.False(t, slices.ContainsFunc(dependencies, isMCP), "%s depends on mcp-go", from)
		}
	}
}
