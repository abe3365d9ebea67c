package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcptest"
)

func lamp(t *testing.T) mcptest.Binary { return mcptest.Build(t, "shared/cli/testdata/lamp-mcp") }

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestStatusAndStreams(t *testing.T) {
	for _, tc := range []struct {
		env, args      string
		status         int
		stdout, stderr string
	}{
		{"", "--help", 0, "audit      Check the audit log", ""},
		{"", "config --help", 0, "Usage: lamp-mcp config CLIENT", ""},
		{"", "--version", 0, "lamp-mcp ", ""},
		{"", "settings", 0, "LAMP_WATTS=40\n    The bulb's power.", ""},
		{"", "docter", 2, "", `unknown command "docter" (did you mean "doctor"?)`},
		{"", "demo --fast", 2, "", "Usage: lamp-mcp demo [--out DIR]"},
		{"", "serve now", 2, "", `unexpected argument "now"`},
		{"", "config", 2, "", "CLIENT is one of claude-code,"},
		{"", "call lok", 2, "", `unknown tool "lok" (did you mean "look"?)`},
		{"", "tools", 0, "switch_on   Switch on\n", ""},
		{"", "tools look", 0, "It takes no arguments.", ""},
		{"", "call switch_on --help", 0, "warm_up_s (a number, 0 to 600; default 0)\n      Seconds to wait", ""},
		{"", "call --help", 0, "Usage: lamp-mcp call TOOL", ""},
		{"LAMP_LOCKED=1", "tools", 0, "Not available: switch_on\n  unset LAMP_LOCKED", ""},
		{"LAMP_LOCKED=1", "call switch_on", 2, "", "not available with these settings: unset LAMP_LOCKED"},
		{"LAMP_MOCK=1", "config cursor", 0, `"LAMP_MOCK": "1"`, "registers the SIMULATOR"},
		{"LAMP_WATTS=0", "config cursor", 0, `"LAMP_WATTS": "0"`, "will not start"},
		{"LAMP_FILE=lamp", "config codex", 0, string(filepath.Separator) + `lamp"`, "config.toml"},
		{"LAMP_MOCK=1 LAMP_FILE=.", "doctor", 0, "ready on the simulator; unset LAMP_MOCK", ""},
		{"", "call look [1]", 2, "", "must be one JSON object"},
		{"", `call switch_on {"ask":true}`, 1, "the person did not allow it", ""},
		{"", "audit verify", 1, "audit log not found: ", ""},
		{"LAMP_WATTS=0", "", 1, "", `LAMP_WATTS="0": must be a whole number from 1 to 100`},
		{"LAMP_WATS=9", "serve", 0, "", `LAMP_WATS is not a setting and is ignored (did you mean "LAMP_WATTS"?)`},
		{"LAMP_TOKEN=hunter2", "doctor", 1, "LAMP_TOKEN=***", ""},
		{"", "doctor", 1, "Fix: set LAMP_FILE", ""},
		{"LAMP_FILE=.", "doctor", 0, "ok    lamp: it is there", ""},
		{"LAMP_WATTS=x", "doctor", 1, `FAIL  settings: LAMP_WATTS="x"`, ""},
	} {
		out := lamp(t).Run(t, strings.Fields(tc.env), strings.Fields(tc.args)...)
		assert.Equal(t, tc.status, out.Status, tc.args)
		for _, stream := range [][2]string{{out.Stdout, tc.stdout}, {out.Stderr, tc.stderr}} {
			assert.Contains(t, stream[0], stream[1], tc.args)
			assert.Equal(t, stream[1] == "", stream[0] == "", "%s: %s", tc.args, stream[0])
		}
	}
}

func TestDoctorLeadsWithItsVerdict(t *testing.T) {
	out := lamp(t).Run(t, []string{"LAMP_WATTS=40", "LAMP_LOCKED=1"}, "doctor")
	assert.Regexp(t, `^lamp-mcp \S+: not ready, with 1 thing to fix\n\nFAIL  lamp`, out.Stdout)
	assert.Regexp(t, `Changed from the defaults:\n  LAMP_LOCKED=true\n$`, out.Stdout)
}

func TestCallFollowsSavesHaltsAndAudits(t *testing.T) {
	home := t.TempDir()
	env := []string{"HOME=" + home, "USERPROFILE=" + home}
	arguments := filepath.Join(home, "arguments.json")
	require.NoError(t, os.WriteFile(arguments, []byte("\ufeff{\"ask\": false}\r\n"), 0o600))

	out := lamp(t).Run(t, env, "call", "switch_on", "@"+arguments, "--out", home)
	require.Zero(t, out.Status, out.Stderr)
	assert.Equal(t, strings.Repeat("{\n  \"on\": true\n}\n", 2), out.Stdout)
	assert.FileExists(t, strings.TrimSpace(strings.TrimPrefix(out.Stderr, "saved ")))
	assert.Equal(t, "off", read(filepath.Join(home, "lamp")))

	assert.Equal(t, mcptest.Output{Stdout: "audit chain OK (3 lines)\n"}, lamp(t).Run(t, env, "audit", "verify"))
	log, edited := filepath.Join(home, "audit.jsonl"), filepath.Join(home, "copy.jsonl")
	require.NoError(t, os.WriteFile(edited, []byte(strings.SplitAfter(read(log), "\n")[0]), 0o600))
	assert.Contains(t, lamp(t).Run(t, env, "audit", "verify", "--path", edited).Stdout, "the tail could not be checked")
	out = lamp(t).Run(t, env, "audit", "verify", "--path", edited, "--head", log+".head")
	assert.Equal(t, 1, out.Status)
	assert.Contains(t, out.Stdout, "audit chain BROKEN at line 2\n")
}

func TestDemoLeavesTheUsersDeviceAlone(t *testing.T) {
	home, pictures := t.TempDir(), t.TempDir()
	out := lamp(t).Run(t, []string{"HOME=" + home, "lamp_file=" + filepath.Join(home, "real")}, "demo", "--out", pictures)
	require.Zero(t, out.Status, out.Stderr)
	assert.Contains(t, out.Stdout, "The pictures are in "+pictures)
	assert.FileExists(t, filepath.Join(pictures, "lamp.png"))
	left, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestClientEntries(t *testing.T) {
	const file = `/my lamp's $$file`
	entry := func(client string) string {
		out := lamp(t).Run(t, []string{"LAMP_FILE=" + file, "LAMP_TOKEN=hunter2"}, "config", client)
		require.Zero(t, out.Status, out.Stderr)
		assert.NotContains(t, out.Stdout+out.Stderr, "hunter2")
		return out.Stdout
	}
	keys := map[string]string{"claude-desktop": "mcpServers", "cursor": "mcpServers", "vscode": "servers"}
	for client, key := range keys {
		var got map[string]map[string]struct {
			Command string
			Env     map[string]string
		}
		require.NoError(t, json.Unmarshal([]byte(entry(client)), &got))
		assert.Equal(t, string(lamp(t)), got[key]["lamp"].Command)
		assert.Equal(t, map[string]string{"LAMP_FILE": file}, got[key]["lamp"].Env)
	}
	assert.Contains(t, entry("claude-code"), `claude mcp add lamp --scope user --env 'LAMP_FILE=/my lamp'\''s $$file' -- `)
	assert.Contains(t, entry("codex"), `env.LAMP_FILE = "/my lamp's $$file"`)
}
