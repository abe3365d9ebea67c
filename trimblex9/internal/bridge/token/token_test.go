package token

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

const secret = "0123456789abcdef"

func TestFileAsEditorsSaveIt(t *testing.T) {
	clean := "# who may come in\n\nann operator " + secret + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"tabs and no last newline": "  ann\toperator\t" + secret,
	} {
		set, err := Parse([]byte(text))
		require.NoError(t, err, name)
		caller, _ := set.Lookup(secret)
		assert.Equal(t, api.Caller{Name: "ann", Role: api.Operator}, caller, name)
	}
}

func TestBadFileNamesTheLineAndNeverTheToken(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "no token",
		"ann " + secret:          "line 1: want three words",
		"\nann " + secret + " x": "line 2: the role must be",
		"ann agent short":        "at least 16 characters",
		"bridge agent " + secret: "is kept",
		"ann agent sha256:00":    "64 hex digits",
		"ann agent " + secret + "\nbob admin " + secret: "line 2: an earlier line has the same token",
	} {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestInit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "tokens")
	_, err := Init(path)
	require.NoError(t, err)
	set, err := Load(path)
	require.NoError(t, err)
	list, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, role := range []api.Role{api.Agent, api.Operator, api.Worker} {
		file := filepath.Join(filepath.Dir(path), string(role)+".token")
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		issued := strings.TrimSuffix(string(data), "\n")
		caller, _ := set.Lookup(issued)
		assert.Equal(t, role, caller.Role)
		assert.NotContains(t, string(list), issued)
		if info, err := os.Stat(file); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		}
	}
	for _, word := range strings.Fields(string(list)) {
		_, opens := set.Lookup(word)
		assert.False(t, opens, "nothing in the token file is itself a token")
	}
	_, err = Init(path)
	assert.ErrorContains(t, err, "already exists")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("ann agent " + secret))
	f.Fuzz(func(t *testing.T, data []byte) {
		if set, err := Parse(data); err == nil {
			_, opens := set.Lookup("")
			assert.False(t, opens)
			assert.NotEmpty(t, set)
		}
	})
}
