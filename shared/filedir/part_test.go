package filedir_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

const writerVariable = "FILEDIR_TEST_WRITES"

// TestMain lets the test binary stand for another server, which writes half a
// file and commits it when its input ends.
func TestMain(m *testing.M) {
	path := os.Getenv(writerVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	f, err := filedir.Create(path, 0o600)
	if err != nil {
		panic(err)
	}
	fmt.Fprint(f, "half")
	fmt.Println("writing")
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := f.Commit(); err != nil {
		panic(err)
	}
	_ = f.Close()
}

func startWriter(t *testing.T, path string) (writer *exec.Cmd, finish io.Closer) {
	writer = exec.Command(os.Args[0])
	writer.Env = append(os.Environ(), writerVariable+"="+path)
	finish, err := writer.StdinPipe()
	require.NoError(t, err)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	require.True(t, bufio.NewScanner(out).Scan())
	return writer, finish
}

func TestOnlyAKilledWritersPartFileIsRemoved(t *testing.T) {
	dir := t.TempDir()
	theirs := filepath.Join(dir, "report.FINALDOC.part")
	require.NoError(t, os.WriteFile(theirs, nil, 0o600))
	living, finish := startWriter(t, filepath.Join(dir, "living"))
	killed, _ := startWriter(t, filepath.Join(dir, "killed"))
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())

	require.NoError(t, filedir.WriteFile(filepath.Join(dir, "next"), nil, 0o600))
	require.NoError(t, finish.Close())
	require.NoError(t, living.Wait())

	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "living"), filepath.Join(dir, "next"), theirs}, left)
}

func TestSweepsNeverTakeAFileInTheMaking(t *testing.T) {
	dir := t.TempDir()
	written := make(chan struct{})
	go func() {
		defer close(written)
		for range 200 {
			assert.NoError(t, filedir.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
		}
	}()
	for {
		select {
		case <-written:
			return
		default:
			filedir.RemoveDeadParts(dir)
		}
	}
}

func TestAFileIsReplacedThoughAReaderHoldsItForAMoment(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, filedir.WriteFile(path, []byte("old"), 0o600))
	f, err := filedir.Create(path, 0o600)
	require.NoError(t, err)
	defer f.Close()
	fmt.Fprint(f, "new")
	reader, err := os.Open(path)
	require.NoError(t, err)
	defer reader.Close()
	time.AfterFunc(200*time.Millisecond, func() { _ = reader.Close() })

	require.NoError(t, f.Commit())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
}
