//go:build unix

package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// wire is a server's stdio, with no client library in between.
type wire struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   io.ReadCloser
	lines *bufio.Scanner
}

func dial(t *testing.T) *wire {
	w := &wire{cmd: lamp(t).Command(t, nil)}
	var err error
	w.in, err = w.cmd.StdinPipe()
	require.NoError(t, err)
	w.out, err = w.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, w.cmd.Start())
	t.Cleanup(func() { _, _ = w.cmd.Process.Kill(), w.cmd.Wait() })
	w.lines = bufio.NewScanner(w.out)
	w.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}`)
	require.Contains(t, w.next(), `"serverInfo"`)
	return w
}

func (w *wire) send(members string) { fmt.Fprintf(w.in, `{"jsonrpc":"2.0",%s}`+"\n", members) }

func (w *wire) next() string {
	w.lines.Scan()
	return w.lines.Text()
}

func (w *wire) lamp() string { return read(filepath.Join(w.cmd.Dir, "lamp")) }

func TestEveryWayOutHaltsTheDevice(t *testing.T) {
	for name, end := range map[string]func(*wire) error{
		"end of input": func(w *wire) error { return w.in.Close() },
		"SIGINT":       func(w *wire) error { return w.cmd.Process.Signal(syscall.SIGINT) },
		"SIGTERM":      func(w *wire) error { return w.cmd.Process.Signal(syscall.SIGTERM) },
		"SIGHUP":       func(w *wire) error { return w.cmd.Process.Signal(syscall.SIGHUP) },
		"closed output": func(w *wire) error {
			defer w.send(`"id":2,"method":"ping"`)
			return w.out.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := dial(t)
			w.send(`"id":1,"method":"tools/call","params":{"name":"switch_on","arguments":{"warm_up_s":600}}`)
			require.Eventually(t, func() bool { return w.lamp() == "on" }, time.Minute, 5*time.Millisecond)
			require.NoError(t, end(w))
			require.NoError(t, w.cmd.Wait(), "a stuck call must not hold the server")
			assert.Equal(t, "off", w.lamp())
		})
	}
}

func TestDevicesBrokenPipeDoesNotEndTheServer(t *testing.T) {
	w := dial(t)
	require.NoError(t, w.cmd.Process.Signal(syscall.SIGPIPE))
	w.send(`"id":1,"method":"tools/call","params":{"name":"switch_on","arguments":{"warm_up_s":0.1}}`)
	assert.Contains(t, w.next(), `"on":true`)
}

func TestProgressComesBeforeItsResult(t *testing.T) {
	w := dial(t)
	for range 20 {
		w.send(`"id":1,"method":"tools/call","params":{"name":"switch_on","_meta":{"progressToken":"p"}}`)
		const progress = `{"jsonrpc":"2.0","method":"notifications/progress",
			"params":{"progressToken":"p","progress":1,"total":1,"message":"warm"}}`
		require.JSONEq(t, progress, w.next())
		require.Contains(t, w.next(), `"id":1`)
	}
}

func TestOversizedRequestIsAnswered(t *testing.T) {
	w := dial(t)
	params := `"params":{"name":"look","arguments":{"id":9,"x":"` + strings.Repeat("x", 17<<20) + `"}}`
	w.send(`"id":7,"method":"tools/call",` + params)
	assert.Contains(t, w.next(), `"id":7,"error":{"code":-32600,"message":"the request is over the limit of 16 MiB`)
	w.send(`"method":"tools/call",` + params + `,"id":"last"`)
	assert.Contains(t, w.next(), `"id":"last","error"`)
	w.send(`"id":8,"method":"ping"`)
	assert.Contains(t, w.next(), `"id":8,"result"`)
}

func TestAskingOverStdio(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		mcptest.Start(t, lamp(t).Command(t, nil), options).Fails("switch_on", `{"ask":true}`)
		options.Answer = mcpclient.Agree
		c := mcptest.Start(t, lamp(t).Command(t, nil), options)
		c.OK("switch_on", `{"ask":true}`)
		mcptest.Sweep(t, c)
	})
}

// rest returns all that the server still sends, once it has audited a call's end.
func (w *wire) rest(t *testing.T) string {
	ended := func() bool {
		const startAndEnd = 2
		return strings.Count(read(filepath.Join(w.cmd.Dir, "audit.jsonl")), `"switch_on"`) == startAndEnd
	}
	require.Eventually(t, ended, time.Minute, 5*time.Millisecond)
	require.NoError(t, w.in.Close())
	var lines []string
	for w.lines.Scan() {
		lines = append(lines, w.lines.Text())
	}
	return strings.Join(lines, "\n")
}

func TestCancelledCallGetsNoReply(t *testing.T) {
	w := dial(t)
	w.send(`"id":1,"method":"tools/call","params":{"name":"switch_on","arguments":{"warm_up_s":2}}`)
	require.Eventually(t, func() bool { return w.lamp() == "on" }, time.Minute, 5*time.Millisecond)
	w.send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	w.send(`"id":2,"method":"ping"`)
	assert.Contains(t, w.next(), `"id":2,"result"`)
	assert.Empty(t, w.rest(t))
}

func TestAbandonedFormIsCancelledAtTheClient(t *testing.T) {
	w := dial(t)
	w.send(`"id":"call","method":"tools/call","params":{"name":"switch_on","arguments":{"ask":true}}`)
	require.Contains(t, w.next(), `"id":1,"method":"elicitation/create"`)
	w.send(`"method":"notifications/cancelled","params":{"requestId":"call"}`)
	assert.Regexp(t, `"method":"notifications/cancelled".*"requestId":1\b`, w.next())
	w.send(`"id":1,"result":{"action":"accept","content":{"allow":true}}`)
	assert.Empty(t, w.rest(t))
	assert.Contains(t, read(filepath.Join(w.cmd.Dir, "audit.jsonl")), "CANCELLED")
}

func TestAbsentToolNamesItsSetting(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		c := mcptest.Start(t, lamp(t).Command(t, []string{"LAMP_LOCKED=1"}), options)
		assert.Contains(t, c.Fails("switch_on", nil), "unset LAMP_LOCKED")
		require.Len(t, c.List(), 1)
		assert.Equal(t, "look", c.List()[0].Name)
	})
}
