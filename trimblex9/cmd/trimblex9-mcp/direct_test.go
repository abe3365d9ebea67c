package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

func program(t testing.TB) mcptest.Binary { return mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp") }

// simProcess runs the sim command, and returns the setting that it prints.
func simProcess(t *testing.T) string {
	env := []string{"SCANNER_SIM_SPEED=200", "SCANNER_SIM_DENSITY=0.1"}
	cmd := program(t).Command(t, env, "sim", "--listen", "127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

func TestScanDownloadAndConvertOverHTTP(t *testing.T) {
	t.Parallel()
	env := []string{simProcess(t), "SCANNER_ALLOW_ACTUATION=YES"}
	c := mcptest.Start(t, program(t).Command(t, env), mcpclient.Options{})
	assert.NotContains(t, c.OK("scanner_status", nil).Text(), scannersim.Passphrase)
	project := mcptest.Get[[]scanner.Project](c, "scanner_projects", nil)[0]
	mode := mcptest.Get[[]scanner.Mode](c, "scanner_scan_modes", nil)[0]
	c.OK(
		"scanner_launch_scan",
		map[string]string{"project_name": project.Name, "project_uuid": project.UUID, "scan_mode": mode.Name},
	)
	assert.Contains(t, c.OK("scanner_wait_for_scan", `{"poll_s": 0.5}`).Text(), `"file":"example/2.tzf"`)

	scan := mcptest.Get[[]struct{ ScanFileID, NbPoints int }](c, "scanner_scans", nil)[1]
	file := map[string]int{"scan_file_id": scan.ScanFileID}
	assert.Len(t, c.OK("scanner_download_preview", file).Pictures, 1)
	path := mcptest.Get[struct{ Path string }](c, "scanner_download_scanfile", file).Path

	las := filepath.Join(t.TempDir(), "room.las")
	out := program(t).Run(t, nil, "convert", path, las)
	require.Zero(t, out.Status, out.Stderr)
	info, err := os.Stat(las)
	require.NoError(t, err)
	assert.EqualValues(t, 227+20*scan.NbPoints, info.Size())
	assert.Zero(t, program(t).Run(t, env, "doctor").Status)
}

func TestOnlyAPlainYesAllowsActuation(t *testing.T) {
	t.Parallel()
	for value, tools := range map[string]int{"1": 20, "True": 20, "on": 14, "1 ": 20, "": 14} {
		c := mcptest.Start(
			t,
			program(t).Command(t, []string{"SCANNER_MOCK=1", "SCANNER_ALLOW_ACTUATION=" + value}),
			mcpclient.Options{},
		)
		assert.Equal(t, tools, len(c.List()), "%q", value)
	}
}

func TestLauncherChoosesTheMode(t *testing.T) {
	t.Parallel()
	bearers := make(chan string, 10)
	bridge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/projects" {
			bearers <- r.Header.Get("Authorization")
		}
		_, _ = w.Write([]byte("[]"))
	}))
	defer bridge.Close()
	running := "BRIDGE_ADDR=" + bridge.Listener.Addr().String()
	stopped := "BRIDGE_ADDR=" + testenv.DeadAddress(t)
	home := t.TempDir()
	auto := mcptest.Binary(filepath.Join(t.TempDir(), "trimblex9-mcp-auto"))
	require.NoError(t, os.Symlink(string(program(t)), string(auto)))
	env := func(more ...string) []string {
		return append(more, "HOME="+home, "SCANNER_BASE=http://"+testenv.DeadAddress(t), "SCANNER_ALLOW_ACTUATION=1")
	}
	start := func(binary mcptest.Binary, more ...string) *mcptest.Client {
		return mcptest.Start(t, binary.Command(t, env(more...)), mcpclient.Options{})
	}

	assert.Contains(t, auto.Run(t, env(running)).Stderr, "bridge mode needs the agent's token")
	assert.Contains(
		t,
		program(t).Run(t, []string{"SCANNER_BRIDGE_URL=" + bridge.URL}).Stderr,
		"bridge mode needs SCANNER_BRIDGE_URL and SCANNER_BRIDGE_TOKEN",
	)
	require.NoError(t, filedir.WriteFile(filepath.Join(home, "x9-bridge", "agent.token"), []byte("the-agent\n"), 0o600))

	start(auto, running).OK("scanner_projects", nil)
	assert.Equal(t, "Bearer the-agent", <-bearers)
	assert.Equal(t, "trimblex9-bridge", start(program(t), stopped, "X9_MCP_MODE=bridge").Server.ServerInfo.Name)
	assert.Len(t, start(auto, stopped).List(), 20)
	assert.Len(t, start(auto, running, "X9_MCP_MODE=direct").List(), 14, "read-only beside a bridge")
}

func TestFirstMistakesGetTheFix(t *testing.T) {
	t.Parallel()
	dead := "http://" + testenv.DeadAddress(t)
	direct := []string{"SCANNER_BASE=" + dead}
	bridge := []string{`SCANNER_BRIDGE_URL="` + dead + `" `, "SCANNER_BRIDGE_TOKEN=secret\r"}
	for _, c := range []struct {
		env        []string
		tool, want string
	}{
		{direct, "scanner_launch_scan", "SCANNER_ALLOW_ACTUATION=1"},
		{direct, "scanner_minimap", "SCANNER_BRIDGE_URL"},
		{direct, "scanner_status", "connect its USB cable"},
		{direct, "scanner_status", "trimblex9-mcp doctor"},
		{bridge, "scanner_convert", "tool of direct mode"},
		{bridge, "scanner_status", "start `trimblex9-mcp bridge`"},
	} {
		out := program(t).Run(t, c.env, "call", c.tool)
		assert.NotZero(t, out.Status)
		assert.Contains(t, out.Stdout+out.Stderr, c.want)
		client := mcptest.Start(t, program(t).Command(t, c.env), mcpclient.Options{})
		result, err := client.Call(t.Context(), c.tool, nil)
		assert.Contains(t, fmt.Sprint(result.Text(), err), c.want)
	}
}
