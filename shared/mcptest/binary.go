package mcptest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// Binary is the path of a built server.
type Binary string

var (
	// buildEnv is taken before tests move HOME, and with it Go's caches.
	buildEnv = append(os.Environ(), "CGO_ENABLED=0")
	builds   sync.Map
)

// Build compiles a command, named by its path in the repository such as
// "lineus/cmd/lineus-mcp", once for each run of the tests. The binary stays in
// bin/test, so that an unchanged one is not linked again.
func Build(t testing.TB, command string) Binary {
	t.Helper()
	once, _ := builds.LoadOrStore(command, sync.OnceValues(func() (string, error) { return build(command) }))
	binary, err := once.(func() (string, error))()
	require.NoError(t, err)
	return Binary(binary)
}

func build(command string) (string, error) {
	workFile, err := goTool("env", "GOWORK")
	if err != nil {
		return "", err
	}
	root := filepath.Dir(workFile)
	// Packages are tested at the same time, so each has its own copy.
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	owner := strings.TrimPrefix(here, root)
	binary := filepath.Join(root, "bin", "test", owner, "_", path.Base(command))
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	_, err = goTool("build", "-o", binary, filepath.Join(root, command))
	return binary, err
}

func goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = buildEnv
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// Command returns a bare launch of the binary: an empty home folder of its own,
// PATH, and env, given as NAME=value, which may override both.
func (b Binary) Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(string(b), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(append(mcpclient.HomeEnv(cmd.Dir), "PATH="+os.Getenv("PATH")), env...)
	return cmd
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the binary to its end, as Command describes.
func (b Binary) Run(t testing.TB, env []string, args ...string) Output {
	t.Helper()
	cmd := b.Command(t, env, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Start runs a server, such as one from Command, and connects to it over stdio.
// It ends with the test. Unless cmd says otherwise, its stderr goes to the test's log.
func Start(t testing.TB, cmd *exec.Cmd, options mcpclient.Options) *Client {
	t.Helper()
	if cmd.Stderr == nil {
		cmd.Stderr = t.Output()
	}
	client, err := mcpclient.Start(t.Context(), cmd, options)
	require.NoError(t, err)
	return wrap(t, client)
}
