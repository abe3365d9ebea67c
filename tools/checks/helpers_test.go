package checks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

func root(t testing.TB) string {
	path, err := filepath.Abs("../..")
	require.NoError(t, err)
	return path
}

func run(t testing.TB, sh product.Shell, program string, args ...string) string {
	t.Helper()
	out, err := sh.Run(program, args...)
	require.NoError(t, err)
	return out
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

// projectFiles lists what a commit of the working tree would hold.
func projectFiles(t testing.TB, patterns ...string) (names []string) {
	args := append([]string{"ls-files", "--cached", "--others", "--exclude-standard", "--"}, patterns...)
	if _, err := os.Stat(filepath.Join(root(t), ".git")); err != nil {
		testenv.Missing(t, "a git checkout")
	}
	for name := range strings.SplitSeq(run(t, product.Shell{Dir: root(t)}, testenv.Program(t, "git"), args...), "\n") {
		if _, err := os.Stat(filepath.Join(root(t), name)); err == nil {
			names = append(names, name)
		}
	}
	return names
}

func eachServer(t *testing.T, test func(*testing.T, product.Server)) {
	for _, server := range product.Servers {
		t.Run(server.Name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

func eachMode(t *testing.T, test func(*testing.T, mcptest.Binary, product.Mode)) {
	eachServer(t, func(t *testing.T, server product.Server) {
		for _, mode := range server.Modes {
			t.Run(mode.Name, func(t *testing.T) { test(t, mcptest.Build(t, server.Command()), mode) })
		}
	})
}

// offline points every setting whose default is a real device or a publisher
// at an address where nothing listens.
func offline(t *testing.T) []string {
	address := testenv.DeadAddress(t)
	host, port, _ := strings.Cut(address, ":")
	env := []string{"LINEUS_HOST=" + host, "LINEUS_PORT=" + port}
	for _, name := range []string{"LINEUS_FONT_URL", "LINEUS_QD_URL", "SCANNER_BASE", "X9_BASE"} {
		env = append(env, name+"=http://"+address)
	}
	return env
}

// node returns Node.js, to be run on a file of tools/clients.
func node(t *testing.T, file string) (program mcptest.Binary, path string) {
	clients := filepath.Join(root(t), "tools", "clients")
	if _, err := os.Stat(filepath.Join(clients, "node_modules")); err != nil {
		testenv.Missing(t, "the npm packages of tools/clients (`make setup` installs them)")
	}
	return mcptest.Binary(testenv.Program(t, "node")), filepath.Join(clients, file)
}

func requireSuccess(t *testing.T, out mcptest.Output) {
	t.Helper()
	require.Zero(t, out.Status, "%.3000s\n%.3000s", out.Stdout, out.Stderr)
}
