//go:build unix

package entry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/entry"
)

func TestCommandLines(t *testing.T) {
	for line, want := range map[string][]string{
		`edit %U`:                        {"edit"},
		`"/opt/My App/run" --at=50%% %f`: {"/opt/My App/run", "--at=50%"},
		`sh -c 'a; b \\ c' ""`:           {"sh", "-c", `a; b \ c`, ""},
		`say "a \\"b\\" \\$c"`:           {"say", `a "b" $c`},
	} {
		e := entry.Parse(
			"id",
			"\uFEFF# note\r\n[Desktop Entry]\r\nType = Application\r\nName=A\r\nExec="+line+"\r\n[Desktop Action x]\r\nExec=other\r\n",
		)
		assert.Equal(t, want, e.Argv, line)
		assert.True(t, e.Listed)
	}
}

func TestOnlyListedAppsAreFound(t *testing.T) {
	own, system := t.TempDir(), t.TempDir()
	for path, keys := range map[string]string{
		own + "/applications/removed":              "Hidden=true",
		system + "/applications/removed":           "Name=Removed\nExec=removed",
		system + "/applications/ed":                "Name=Ed\nGenericName=Text Editor\nExec=ed",
		system + "/applications/vi":                "Name=Vi\nGenericName=Text Editor\nExec=vi",
		system + "/applications/shell":             "Name=Shell\nExec=top\nTerminal=true",
		system + "/applications/org.example.Vault": "Name=My Safe\nGenericName=Password Manager\nExec=env A=1 /usr/bin/keepassxc\nStartupWMClass=safe",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path+".desktop", []byte("[Desktop Entry]\nType=Application\n"+keys), 0o600))
	}
	index := entry.Index{Session: desktop.Session{Env: os.Environ()}.With("XDG_DATA_HOME="+own, "XDG_DATA_DIRS="+system)}
	for _, name := range []string{"my safe", "org.example.Vault", "vault", "SAFE", "password manager"} {
		e, err := index.Find(name)
		require.NoError(t, err, name)
		assert.True(t, e.App().Is("keepassxc"), "the policy sees through the wrapper")
	}
	for _, name := range []string{"Removed", "Shell", "env", ""} {
		_, err := index.Find(name)
		assert.ErrorIs(t, err, desktop.ErrNotFound, name)
	}
	_, err := index.Find("text editor")
	var several *desktop.Error
	require.ErrorAs(t, err, &several)
	assert.Equal(t, []string{"Ed", "Vi"}, several.Known)
}

func FuzzParse(f *testing.F) {
	f.Add("[Desktop Entry]\nType=Application\nName=A\nExec=a \"b\\\\\" %")
	f.Fuzz(func(t *testing.T, text string) {
		if e := entry.Parse("id", text); e.Listed {
			assert.NotEmpty(t, e.Argv)
			assert.True(t, e.App().Is("id"))
		}
	})
}
