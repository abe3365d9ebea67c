package main

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

// takeStation does bridge mode's main job, with one question to the person.
func takeStation(t *testing.T, c *mcptest.Client) {
	project := map[string]string{
		"project_id": mcptest.Get[api.Project](c, "scanner_create_project", `{"name": "site"}`).ProjectID,
	}
	j := mcptest.Get[api.Job](
		c,
		"scanner_start_scan",
		map[string]string{"project_id": project["project_id"], "mode": "STD_L0"},
	)
	require.Contains(
		t,
		c.OK("scanner_wait_for_job", map[string]any{"job_id": j.JobID, "timeout_s": 300}).Text(),
		`"state":"succeeded"`,
	)
	require.Contains(t, c.OK("scanner_wait_for_registration", project).Text(), `"verdict":"frame"`)
	assert.Len(t, c.OK("scanner_minimap", project).Pictures, 1)
}

func TestMockBridge(t *testing.T) {
	binary, scratch := mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp"), t.TempDir()
	env := []string{"SCANNER_MOCK=bridge", "SCANNER_SIM_SPEED=1000", "SCANNER_SIM_DENSITY=0.1", "TMPDIR=" + scratch}
	c := mcptest.Start(t, binary.Command(t, env), mcpclient.Options{Answer: mcpclient.Agree})
	assert.True(t, mcptest.Get[api.Status](c, "scanner_status", nil).Bridge.Simulated)
	takeStation(t, c)
	require.NoError(t, c.Close())
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestBridgeFromInitToWorker(t *testing.T) {
	sim, err := scannersim.Start(scannersim.Options{Speed: 1000, Density: 0.1, Empty: true})
	require.NoError(t, err)
	defer sim.Close()
	binary, home := mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp"), t.TempDir()
	env := append(mcpclient.HomeEnv(home), "X9_BASE="+sim.URL, "BRIDGE_ADDR=127.0.0.1:0", "BRIDGE_POLL_MS=20")
	assert.Contains(t, binary.Run(t, env, "bridge").Stderr, "bridge init")
	made := binary.Run(t, env, "bridge", "init")
	require.Zero(t, made.Status, made.Stderr)
	token := func(role string) string {
		text, err := os.ReadFile(filepath.Join(home, "x9-bridge", role+".token"))
		require.NoError(t, err)
		assert.NotContains(t, made.Stdout, strings.TrimSpace(string(text)))
		return strings.TrimSpace(string(text))
	}

	service := binary.Command(t, env, "bridge")
	out, err := service.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, service.Start())
	defer func() { _, _ = service.Process.Kill(), service.Wait() }()
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	address := regexp.MustCompile(`http://\S+`).FindString(line)
	assert.Contains(t, binary.Run(t, env, "bridge").Stderr, "another bridge is using")
	assert.Contains(
		t,
		binary.Run(t, []string{"X9_WORKER_TOKEN=" + token("agent")}, "worker", "--bridge", address).Stderr,
		"forbidden",
	)
	laptop := binary.Command(
		t,
		[]string{"X9_WORKER_TOKEN=" + token("worker")},
		"worker",
		"--bridge",
		address,
		"--name",
		"laptop",
	)
	require.NoError(t, laptop.Start())
	defer func() { _, _ = laptop.Process.Kill(), laptop.Wait() }()

	client := []string{"SCANNER_BRIDGE_URL=" + address + "/v1/"}
	untokened := binary.Run(t, client)
	assert.Equal(t, 1, untokened.Status)
	assert.Contains(t, untokened.Stderr, "bridge mode needs SCANNER_BRIDGE_URL and SCANNER_BRIDGE_TOKEN")
	client = append(client, "SCANNER_BRIDGE_TOKEN="+token("agent"), "SCANNER_PERSON_TOKEN="+token("operator"))
	c := mcptest.Start(t, binary.Command(t, client), mcpclient.Options{Answer: mcpclient.Agree, Legacy: true})
	began := time.Now()
	for !strings.Contains(c.OK("scanner_processing", nil).Text(), `"runs_on":"laptop"`) {
		require.Less(t, time.Since(began), time.Minute)
		time.Sleep(200 * time.Millisecond)
	}
	takeStation(t, c)
	assert.Contains(t, c.OK("scanner_log", nil).Text(), "Registered on laptop")
}
