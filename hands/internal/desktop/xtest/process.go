//go:build unix

package xtest

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a program started on a Desktop, in a process group of its own.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	kill   sync.Once
}

func start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	// Files, not pipes: a program's children may keep them open after it exits.
	cmd.Stdout, cmd.Stderr = scratchFile(t, cmd.Dir), scratchFile(t, cmd.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

func scratchFile(t testing.TB, dir string) *os.File {
	f, err := os.CreateTemp(dir, "output")
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func read(t testing.TB, output io.Writer) string {
	data, err := os.ReadFile(output.(*os.File).Name())
	require.NoError(t, err)
	return string(data)
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output waits for the exit and returns stdout, less a final newline.
func (p *Process) Output(t testing.TB) string {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		t.Fatalf("%s did not exit; stderr: %s", filepath.Base(p.cmd.Path), read(t, p.cmd.Stderr))
	}
	return strings.TrimSuffix(read(t, p.cmd.Stdout), "\n")
}

// Signal sends a signal to the process and its children.
func (p *Process) Signal(signal syscall.Signal) { _ = syscall.Kill(-p.PID(), signal) }

// Kill ends the process and its children, and waits for the exit.
func (p *Process) Kill() {
	p.kill.Do(func() {
		p.Signal(syscall.SIGTERM) // lets Xvfb remove its socket
		p.Signal(syscall.SIGCONT)
		select {
		case <-p.exited:
		case <-time.After(3 * time.Second):
		}
		p.Signal(syscall.SIGKILL)
		<-p.exited
	})
}
