//go:build !race

package bridge_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// processRig runs the built program as the bridge. Its stop is a kill.
type processRig struct {
	*rig
	binary mcptest.Binary
	tokens string
	cmd    *exec.Cmd
}

func newProcessRig(t testing.TB, site *world.World, density float64, pollMS int) *processRig {
	p := &processRig{
		rig:    prepareRig(t, site, density),
		binary: mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp"),
		tokens: filepath.Join(t.TempDir(), "tokens"),
	}
	var list strings.Builder
	for _, secret := range p.secrets {
		if caller, known := p.config.Tokens.Lookup(secret); known {
			fmt.Fprintln(&list, caller.Name, caller.Role, secret)
		}
	}
	require.NoError(t, os.WriteFile(p.tokens, []byte(list.String()), 0o600))
	p.config.Settings.PollMS = pollMS
	p.start, p.stop = p.spawn, func() {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait() // it was killed
	}
	p.open()
	return p
}

func (p *processRig) spawn() {
	s := p.config.Settings
	p.cmd = p.binary.Command(p.t, []string{
		"BRIDGE_ADDR=127.0.0.1:0",
		"BRIDGE_TOKENS=" + p.tokens,
		"BRIDGE_DATA=" + string(s.Data),
		"X9_BASE=" + s.Base,
		fmt.Sprint("BRIDGE_POLL_MS=", s.PollMS),
	}, "bridge")
	out, err := p.cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, p.cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(p.t, err, "the bridge did not start")
	p.url.Store(new(regexp.MustCompile(`http://\S+`).FindString(line)))
}
