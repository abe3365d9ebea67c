//go:build unix

package dialog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func TestOnAMacThePromptIsAnArgumentAndOnlyAllowIsAYes(t *testing.T) {
	const prompt = `-e" & (do shell script "x") & "`
	args := osascript.args(prompt)
	assert.Equal(t, []string{"--", prompt}, args[len(args)-2:])
	assert.NotContains(t, strings.Join(args[:len(args)-1], " "), "shell")

	standIn := osascript
	standIn.name = filepath.Join(t.TempDir(), "osascript")
	require.NoError(t, os.WriteFile(standIn.name, []byte("#!/bin/sh\necho \"$BUTTON\"\n"), 0o700))
	for button, want := range map[string]bool{"Allow": true, "Deny": false, "": false} {
		yes, err := standIn.ask(t.Context(), desktop.Session{Env: []string{"BUTTON=" + button}}, prompt)
		require.NoError(t, err)
		assert.Equal(t, want, yes, button)
	}
}
