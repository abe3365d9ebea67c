//go:build unix

package audit

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A limit on file size stands in for a disk that fills in the middle of a line.
// It binds the whole process, so a child runs the test.
func TestFullDisk(t *testing.T) {
	if os.Getenv("AUDIT_TEST_CHILD") == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "AUDIT_TEST_CHILD=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	log := newLog(t, 2)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(
		t,
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(len(log.text(t)) + 40), Max: usual.Max}),
	)
	for range 2 {
		assert.ErrorContains(t, log.Begin(Event{Tool: "draw"}), "cannot write the audit log "+log.path)
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	require.NoError(t, log.Begin(Event{Tool: "draw"}))
	report, err := log.verify()
	require.NoError(t, err)
	assert.Equal(t, 5, report.Lines)
	assert.Len(t, report.Remarks, 1)
}
