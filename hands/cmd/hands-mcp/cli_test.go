package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/metrics"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func binary(t testing.TB) mcptest.Binary { return mcptest.Build(t, "hands/cmd/hands-mcp") }

func TestDemo(t *testing.T) {
	for stage, env := range map[string][]string{"simulated": {"PATH=" + t.TempDir()}, "on a private desktop": nil} {
		t.Run(stage, func(t *testing.T) {
			if env == nil {
				for _, program := range []string{"Xvfb", "openbox", "dbus-daemon", "mousepad"} {
					testenv.Program(t, program)
				}
			}
			dir := t.TempDir()
			out := binary(t).Run(t, env, "demo", "--out", dir)
			require.Zero(t, out.Status, out.Stderr)
			for _, said := range []string{stage, "arrival was exact", "the app is denied"} {
				assert.Contains(t, out.Stdout, said)
			}
			data, err := os.ReadFile(filepath.Join(dir, "hands-typed.png"))
			require.NoError(t, err)
			_, err = png.Decode(bytes.NewReader(data))
			assert.NoError(t, err)
		})
	}
}

func TestMainJobOnTheSimulatedDesktop(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		c := mcptest.Start(t, binary(t).Command(t, []string{"HANDS_DRIVER=fake"}), options)
		c.OK("app_open", `{"app": "Notes"}`)
		c.OK("mouse_click", `{"x": 300, "y": 300}`)
		c.OK("keyboard_type", `{"text": "Hello!"}`)
		c.OK("key_press", `{"chord": "Backspace"}`)
		assert.Contains(t, c.OK("get_ui_tree", nil).Text(), `"value":"Hello"`)
		assert.Len(t, c.OK("screenshot", nil).Pictures, 1)
	})
}

func TestMetricsAndVerifyReadWhatEarlierRunsDid(t *testing.T) {
	env := []string{"HANDS_DRIVER=fake", "HOME=" + t.TempDir()}
	assert.Zero(t, binary(t).Run(t, env, "call", "mouse_move", `{"x": 1, "y": 2}`).Status)
	assert.Equal(t, 1, binary(t).Run(t, env, "call", "app_open", `{"app": "Passwords"}`).Status)

	var snapshot metrics.Snapshot
	require.NoError(t, json.Unmarshal([]byte(binary(t).Run(t, env, "doctor", "--metrics").Stdout), &snapshot))
	assert.Equal(
		t,
		map[string]int{
			"tool_calls_total{outcome=ok,tool=mouse_move}":          1,
			"tool_calls_total{outcome=POLICY_DENIED,tool=app_open}": 1,
		},
		snapshot.Counters,
	)
	assert.Equal(t, "audit chain OK (3 lines)\n", binary(t).Run(t, env, "audit", "verify").Stdout)
}

func TestAFaultySettingStopsStartUp(t *testing.T) {
	out := binary(t).Run(t, []string{"HANDS_SECURITY__PROFLE=strict", `HANDS_SECURITY__SECRET_PATTERNS=["("]`})
	assert.Equal(t, 1, out.Status)
	assert.Empty(t, out.Stdout)
	assert.Contains(t, out.Stderr, "HANDS_SECURITY__PROFLE")
	assert.Contains(t, out.Stderr, "HANDS_SECURITY__SECRET_PATTERNS")
}

// installGuidesPlugin puts the plugin guide's example in a new home folder.
func installGuidesPlugin(t *testing.T) (env []string) {
	testenv.Program(t, "python3")
	guide, err := os.ReadFile("../../docs/plugins.md")
	require.NoError(t, err)
	home := t.TempDir()
	dir := filepath.Join(home, ".hands", "plugins")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for language, name := range map[string]string{"json": "greeter.json", "python": "greeter.py"} {
		block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(guide)
		require.NotNil(t, block, language)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), block[1], 0o600))
	}
	return []string{"HOME=" + home, "HANDS_DRIVER=fake", `HANDS_PLUGINS={"greeter": {"greeting": "Moin"}}`}
}

func TestPluginGuide(t *testing.T) {
	env := installGuidesPlugin(t)
	out := binary(t).Run(t, env, "call", "greet", `{"name": "world"}`)
	require.Zero(t, out.Status, out.Stderr)
	assert.Contains(t, out.Stdout, "Moin, world")

	out = binary(t).Run(t, env, "doctor")
	assert.Zero(t, out.Status, out.Stdout)
	assert.Contains(t, out.Stdout, "get_ui_tree, greet, key_press")
	assert.NotContains(t, out.Stdout, "Moin", "a plugin's settings may be secret")
}

func TestNoPluginOutlivesAKilledServer(t *testing.T) {
	env, pidFile := installGuidesPlugin(t), filepath.Join(t.TempDir(), "pid")
	manifest := fmt.Sprintf(
		`{"command": "sh", "args": ["-c", "sleep 3600 & printf $! > %s; exec python3 greeter.py"]}`,
		pidFile,
	)
	require.NoError(
		t,
		os.WriteFile(filepath.Join(env[0][len("HOME="):], ".hands/plugins/greeter.json"), []byte(manifest), 0o600),
	)
	cmd := binary(t).Command(t, env)
	mcptest.Start(t, cmd, mcpclient.Options{}).OK("greet", `{"name": "world"}`)
	pid, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	ps := testenv.Program(t, "ps")
	alive := func() bool {
		state, _ := exec.Command(ps, "-o", "stat=", "-p", string(pid)).Output()
		return len(state) > 0 && state[0] != 'Z'
	}
	require.True(t, alive())
	require.NoError(t, cmd.Process.Kill())
	assert.Eventually(t, func() bool { return !alive() }, time.Minute, 20*time.Millisecond)
}
