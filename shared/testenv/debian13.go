package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Debian13 returns the path of the root that tools/in-debian13.sh enters.
func Debian13(t testing.TB) string {
	t.Helper()
	root := os.Getenv("DEVICEMCP_DEBIAN13")
	if _, err := os.Stat(filepath.Join(root, ".packages")); err != nil {
		Missing(t, "a Debian 13 root at DEVICEMCP_DEBIAN13 (`make setup` builds it)")
	}
	if os.Geteuid() != 0 {
		Missing(t, "root's rights, to enter the Debian 13 root")
	}
	return root
}
