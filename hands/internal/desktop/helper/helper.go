//go:build unix

// Package helper runs this program again under another name, for a small job that
// must outlive the server.
package helper

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

var available bool

// Main runs the program, unless it was started under the name of one of the jobs.
func Main(jobs map[string]func() int, run func() int) int {
	if job := jobs[os.Args[0]]; job != nil {
		return job()
	}
	available = true
	return run()
}

// Available reports whether Main is in place to recognise the jobs' names.
func Available() bool { return available }

// Command prepares a job.
func Command(name string, session desktop.Session) *exec.Cmd {
	return &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{name},
		Env:         session.Environ(),
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

// Start starts a job on some input, and returns once it has called Ready.
func Start(name string, session desktop.Session, input io.Reader) error {
	job := Command(name, session)
	job.Stdin = input
	ready, err := job.StdoutPipe()
	if err != nil {
		return err
	}
	if err := job.Start(); err != nil {
		return err
	}
	_, err = ready.Read(make([]byte, 1))
	go func() { _ = job.Wait() }()
	return err
}

// Ready lets Start return.
func Ready() { _, _ = os.Stdout.WriteString("\n") }
