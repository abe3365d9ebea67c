// Package testenv finds what a test needs from outside the repository.
//
// A test whose need is not met skips and names it, so that `make test` needs
// only Go. Under CI=true it fails instead, so that CI cannot pass by skipping.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of an outside program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program %s (`make setup` installs it)", name)
	}
	return path
}

// Data returns the path of a file or folder below DEVICEMCP_TESTDATA.
// The name is slash-separated.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("DEVICEMCP_TESTDATA")
	if dir == "" {
		Missing(t, "DEVICEMCP_TESTDATA, the folder that holds %s", name)
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "%s in DEVICEMCP_TESTDATA (%v)", name, err)
	}
	return path
}

// Missing ends a test that lacks the thing described.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	need := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + need)
	}
	t.Skip("needs " + need)
}
