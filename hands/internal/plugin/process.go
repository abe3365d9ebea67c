package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// process is a running plugin with all that it has started.
type process struct {
	stdin  io.WriteCloser
	stdout *meter
	stderr *excerpt

	life   context.Context // ends, with the cause, when the process is to die
	kill   context.CancelCauseFunc
	reaped chan struct{}
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{stderr: new(excerpt), reaped: make(chan struct{})}
	p.life, p.kill = context.WithCancelCause(context.Background())
	fromPlugin, toServer := io.Pipe()
	p.stdout = &meter{from: fromPlugin, flooded: p.kill}
	cmd.Stdout = toServer
	cmd.Stderr = p.stderr
	cmd.WaitDelay = 200 * time.Millisecond
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	p.stdin = stdin
	killGroup, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the state says more than the error
		p.kill(fmt.Errorf("it ended (%v)", cmd.ProcessState))
		close(exited)
	}()
	context.AfterFunc(p.life, func() {
		killGroup()
		_ = cmd.Process.Kill() // it may have left the group
		_ = toServer.Close()
		<-exited
		close(p.reaped)
	})
	return p, nil
}

// stop kills the process and returns once it is gone.
func (p *process) stop(why error) {
	p.kill(why)
	<-p.reaped
}

// maxOutput bounds what a plugin may write from one request to the next, in bytes.
const maxOutput = 32 << 20

var errFlood = errors.New("it wrote more than 32 MB for one request")

// meter ends a plugin's output when there is too much of it.
type meter struct {
	from    io.Reader
	used    atomic.Int64
	flooded func(error)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	if m.used.Add(int64(n)) > maxOutput {
		m.flooded(errFlood)
		return 0, io.EOF
	}
	return n, err
}

// excerpt keeps the end of what is written to it.
type excerpt struct {
	mu   sync.Mutex
	text []byte
}

func (e *excerpt) Write(p []byte) (int, error) {
	const kept = 2000
	e.mu.Lock()
	defer e.mu.Unlock()
	e.text = append(e.text, p[max(0, len(p)-kept):]...)
	e.text = e.text[max(0, len(e.text)-kept):]
	return len(p), nil
}

func (e *excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.TrimSpace(string(e.text))
}
