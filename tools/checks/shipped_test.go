//go:build shipped && linux

package checks

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/tools/internal/bundle"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// filePackages touch locks, renames and paths, where systems differ most.
var filePackages = []string{
	"./shared/audit",
	"./shared/config",
	"./shared/filedir",
	"./shared/filelock",
	"./lineus/internal/device/jobs",
	"./trimblex9/internal/bridge/cache",
	"./trimblex9/internal/bridge/store",
	"./trimblex9/internal/bridge/token",
}

func TestShippedOnWindows(t *testing.T) {
	t.Parallel()
	checkShipped(t, wine(t))
}

func TestShippedOnArm(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "qemu-aarch64-static")
	checkShipped(t, emulator{
		Platform: product.Platform{OS: "linux", Arch: "arm64"},
		script:   filepath.Join(root(t), "tools", "qemu.sh"),
	})
}

func checkShipped(t *testing.T, e emulator) {
	t.Run("tests of files", func(t *testing.T) { require.NoError(t, e.test(t, filePackages...)) })
	for _, server := range product.Servers {
		if !slices.Contains(server.Systems, e.OS) {
			continue
		}
		t.Run(server.Name, func(t *testing.T) {
			program := e.install(t, server)
			binary := e.launcher(t, program)
			t.Run("demo", func(t *testing.T) { requireDemo(t, binary) })
			t.Run("config", func(t *testing.T) { checkEntry(t, e, server, binary) })
			if server.Name == "trimblex9" {
				t.Run("killed bridge", func(t *testing.T) { checkKilledBridge(t, binary) })
			}
			if server.Name == "hands" && e.OS == "windows" {
				t.Run("desktop", func(t *testing.T) { checkWindowsDesktop(t, program) })
			}
		})
	}
}

// checkWindowsDesktop starts afresh if Wine hangs: its server has been seen to spin
// for good as Notepad opens, and then not even a test's own time limit fires.
func checkWindowsDesktop(t *testing.T, program string) {
	const patience = 3 * time.Minute // the suite takes under one
	for range 2 {
		e := wine(t)
		e.env = append(e.env, "DEVICEMCP_HANDS_EXE=Z:"+program)
		watchdog := time.AfterFunc(patience, e.stop)
		err := e.test(t, "./hands/internal/winapps")
		if inTime := watchdog.Stop(); inTime || err == nil {
			require.NoError(t, err)
			return
		}
		t.Log("Wine was stopped:", err)
	}
	t.Fatal("the suite hung twice")
}

// emulator runs another platform's programs.
type emulator struct {
	product.Platform
	script string
	env    []string
	stop   func() // ends all its programs
}

// test runs Go's tests as that platform's programs.
func (e emulator) test(t *testing.T, packages ...string) error {
	toolchain := product.Toolchain(root(t), e.Platform)
	toolchain.Env = slices.Concat(toolchain.Env, e.env)
	retest := string(mcptest.Build(t, "tools/cmd/retest"))
	flags := []string{"-tags=desktop", "-count=1", "-vet=off", "-short", "-exec", e.script}
	out, err := toolchain.Run(retest, append([]string{".", strings.Join(packages, " ")}, flags...)...)
	t.Log(out)
	return err
}

// display starts an X server with a window manager, and returns DISPLAY=NAME.
func display(t *testing.T) string {
	server := exec.Command(
		testenv.Program(t, "Xvfb"),
		"-displayfd",
		"1",
		"-screen",
		"0",
		"1280x800x24",
		"-nolisten",
		"tcp",
	)
	number, _ := announce(t, server)
	name := "DISPLAY=:" + strings.TrimSpace(number)
	manager := exec.Command(testenv.Program(t, "openbox"), "--sm-disable", "--startup", "echo ready")
	manager.Env = []string{name, "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	announce(t, manager)
	return name
}

func wine(t *testing.T) emulator {
	tools := product.Shell{
		Dir: filepath.Join(root(t), "tools"),
		Env: []string{"DEVICEMCP_DEBIAN13=" + testenv.Debian13(t), "WINEPREFIX=" + t.TempDir(), display(t)},
	}
	// Wine's own processes outlive the first program, so they must not inherit its pipes.
	run(t, tools, "sh", "-c", `{ ./in-debian13.sh /usr/lib/wine/wineserver64 -p && ./wine.sh wineboot; } >/dev/null 2>&1`)
	stop := func() {
		for _, order := range []string{"--kill", "--wait"} {
			_, _ = tools.Run("./in-debian13.sh", "/usr/lib/wine/wineserver64", order) // it may have ended already
		}
	}
	t.Cleanup(stop)
	return emulator{
		Platform: product.Platform{OS: "windows", Arch: "amd64"},
		script:   filepath.Join(tools.Dir, "wine.sh"),
		env:      tools.Env,
		stop:     stop,
	}
}

// install unpacks the server's release archive, and returns its program.
func (e emulator) install(t *testing.T, server product.Server) string {
	dist := product.Shell{Dir: t.TempDir()}
	r := bundle.Release{Root: root(t), Server: server, Version: "0.3.1"}
	require.NoError(t, r.Write(t.Context(), dist.Dir, []product.Platform{e.Platform}))
	stem := fmt.Sprintf("%s_%s_%s_%s", server.Binary(), r.Version, e.OS, e.Arch)
	if e.OS == "windows" {
		run(t, dist, testenv.Program(t, "unzip"), stem+".zip")
	} else {
		run(t, dist, testenv.Program(t, "tar"), "xzf", stem+".tar.gz")
	}
	return filepath.Join(dist.Dir, stem, server.Executable(e.Platform))
}

// launcher returns a script that runs program.
func (e emulator) launcher(t *testing.T, program string) mcptest.Binary {
	words := slices.Concat(e.env, []string{"PATH=/usr/bin:/bin", e.script, program})
	launcher := filepath.Join(t.TempDir(), "launcher")
	text := "#!/bin/sh\nexec /usr/bin/env '" + strings.Join(words, "' '") + "' \"$@\"\n"
	require.NoError(t, os.WriteFile(launcher, []byte(text), 0o755))
	return mcptest.Binary(launcher)
}

func checkEntry(t *testing.T, e emulator, server product.Server, binary mcptest.Binary) {
	out := binary.Run(t, nil, "config", "claude-desktop")
	requireSuccess(t, out)
	var entry struct {
		MCPServers map[string]struct{ Command string }
	}
	require.NoError(t, json.Unmarshal([]byte(out.Stdout), &entry))
	command := entry.MCPServers[server.Name].Command
	if e.OS != "windows" {
		assert.FileExists(t, command)
		return
	}
	assert.Regexp(t, `^Z:\\[^/]+\\`+server.Binary()+`\.exe$`, command)
	assert.Contains(t, binary.Run(t, nil, "config", "claude-code").Stdout, ` -- "`+command+`"`)
}

// checkKilledBridge takes a station, kills the bridge, and finds it all again.
func checkKilledBridge(t *testing.T, foreign mcptest.Binary) {
	native := mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp")
	fast := []string{"SCANNER_SIM_SPEED=1000", "SCANNER_SIM_DENSITY=0.1"}
	scanner, _ := listen(t, native.Command(t, fast, "sim", "--listen", "127.0.0.1:0"))
	dir := t.TempDir()
	env := []string{
		"X9_BASE=" + scanner,
		"BRIDGE_ADDR=127.0.0.1:0",
		"BRIDGE_POLL_MS=50",
		"BRIDGE_TOKENS=" + filepath.Join(dir, "tokens"),
		"BRIDGE_DATA=" + filepath.Join(dir, "data"),
	}
	requireSuccess(t, foreign.Run(t, env, "bridge", "init"))
	connect := func() (c *mcptest.Client, kill func()) {
		address, kill := listen(t, foreign.Command(t, env, "bridge"))
		client := native.Command(t, []string{
			"SCANNER_BRIDGE_URL=" + address + "/v1",
			"SCANNER_BRIDGE_TOKEN=" + read(t, dir, "agent.token"),
			"SCANNER_PERSON_TOKEN=" + read(t, dir, "operator.token"),
		})
		return mcptest.Start(t, client, mcpclient.Options{Answer: mcpclient.Agree}), kill
	}

	c, kill := connect()
	assert.Contains(t, foreign.Run(t, env, "bridge").Stderr, "another bridge is using")
	project := mcptest.Get[struct {
		ID string `json:"project_id"`
	}](c, "scanner_create_project", `{"name": "site"}`)
	c.OK("scanner_take_station", fmt.Sprintf(`{"project_id": %q, "timeout_s": 600}`, project.ID))
	c.OK("scanner_add_note", `{"text": "the last word"}`)
	kill()

	c, _ = connect()
	assert.Contains(t, c.OK("scanner_log", nil).Text(), "the last word")
	assert.Contains(t, c.OK("scanner_registration", project).Text(), `"verdict":"frame"`)
	assert.Len(t, c.OK("scanner_minimap", project).Pictures, 1)
}

// listen starts a service, and returns the address that it prints first.
func listen(t *testing.T, service *exec.Cmd) (address string, kill func()) {
	line, kill := announce(t, service)
	return regexp.MustCompile(`http://\S+`).FindString(line), kill
}

// announce starts a service, and returns its first line.
func announce(t *testing.T, service *exec.Cmd) (line string, kill func()) {
	out, err := service.StdoutPipe()
	require.NoError(t, err)
	service.Stderr = os.Stderr
	require.NoError(t, service.Start())
	kill = func() {
		_ = service.Process.Kill()
		_ = service.Wait()
	}
	t.Cleanup(kill)
	line, err = bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return line, kill
}
