//go:build unix

package private

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/filelock"
)

const supervisorName = "hands-private-desktop"

// canRestart says that Main is in place to recognise supervisorName.
var canRestart bool

// Main runs the program, unless it was started to supervise a desktop.
func Main(run func() int) int {
	if os.Args[0] == supervisorName && len(os.Args) == 2 {
		return supervise(os.Args[1])
	}
	canRestart = true
	return run()
}

const (
	// screen is small enough for a screenshot to show it pixel for pixel.
	screen = "1280x800x24"

	startTime = 30 * time.Second
	quitTime  = 1500 * time.Millisecond // for apps to save their state
)

// supervisor runs one desktop.
type supervisor struct {
	Running
	seat     string
	services []*exec.Cmd
	failed   chan struct{} // gets a value when a service ends
}

func supervise(dir string) int {
	runtime.LockOSThread() // the services die with the thread that started them
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the server may die before our report
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()

	s := &supervisor{failed: make(chan struct{}, 8)}
	leave, err := s.takeSeat(dir)
	if err == nil {
		defer leave()
		defer s.end()
		err = s.begin(ctx)
	}
	if err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(report{Error: err.Error()})
		return 1
	}
	_ = json.NewEncoder(os.Stdout).Encode(report{Running: &s.Running})
	select {
	case <-ctx.Done():
	case <-s.failed:
	}
	return 0
}

func (s *supervisor) takeSeat(dir string) (leave func(), err error) {
	for s.Number = 1; s.Number <= maxSeats; s.Number++ {
		s.seat = seat(dir, s.Number)
		leave, err = filelock.Try(filepath.Join(s.seat, "lock"))
		if !errors.Is(err, filelock.ErrHeld) {
			return leave, err
		}
	}
	return nil, fmt.Errorf("%d private desktops are running already", maxSeats)
}

func (s *supervisor) path(name string) string { return filepath.Join(s.Scratch, name) }

// marker is the variable by which the desktop's processes are known.
func (s *supervisor) marker() string { return "XAUTHORITY=" + s.path("cookie") }

// oneWorkspace leaves openbox with its built-in bindings, none of which starts a program.
const oneWorkspace = `<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
</openbox_config>
`

func (s *supervisor) begin(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if err := s.furnish(); err != nil {
		return err
	}
	if err := s.startX(ctx); err != nil {
		return err
	}
	bus := "unix:path=" + s.path("bus")
	s.Env = append(s.Env, "DBUS_SESSION_BUS_ADDRESS="+bus)
	if err := s.start(ctx, "dbus-daemon", "--session", "--nofork", "--print-address=3", "--address="+bus); err != nil {
		return err
	}
	const ready = "sh -c 'echo > $READY'" // openbox closes descriptor 3 for its commands
	err := s.start(ctx, "openbox", "--sm-disable", "--config-file", s.path("openbox.xml"), "--startup", ready)
	if err != nil {
		return err
	}
	s.Version = runningVersion
	text, _ := json.Marshal(s.Running) // strings and numbers always encode
	return filedir.WriteFile(filepath.Join(s.seat, "running.json"), text, 0o600)
}

// furnish makes the desktop's folders, files and environment. An app that allows only
// one copy of itself looks for the other in its home, its temporary folder or on the bus.
func (s *supervisor) furnish() (err error) {
	s.Scratch, err = os.MkdirTemp("", "hands")
	if err != nil {
		return err
	}
	home := filepath.Join(s.seat, "home")
	s.Env = slices.Concat(os.Environ(), atspi.PublishEnv(), []string{
		s.marker(),
		"HOME=" + home,
		"XDG_RUNTIME_DIR=" + s.Scratch,
		"TMPDIR=" + s.Scratch,
		"XDG_SESSION_TYPE=x11",
	})
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie) // it never fails
	return errors.Join(
		os.MkdirAll(home, 0o700),
		os.WriteFile(s.path("cookie"), x11.Authority(cookie), 0o600),
		os.WriteFile(s.path("openbox.xml"), []byte(oneWorkspace), 0o600),
	)
}

// startX takes a high display number, so that the low ones stay free for logins.
func (s *supervisor) startX(ctx context.Context) (err error) {
	const lowest, span, attempts = 1000, 9000, 3
	for range attempts {
		display := fmt.Sprint(":", lowest+mathrand.IntN(span))
		err = s.start(ctx, "Xvfb", display, "-displayfd", "3", "-screen", "0", screen,
			"-auth", s.path("cookie"), "-nolisten", "tcp", "-noreset")
		if err == nil {
			s.Env = append(s.Env, "DISPLAY="+display)
			return nil
		}
	}
	return err
}

// start starts a service that writes a line when it is ready: to descriptor 3, or to
// the path in READY, which is the same pipe.
func (s *supervisor) start(ctx context.Context, name string, args ...string) error {
	ready, signalReady, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	log, err := os.Create(s.path(name + ".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(name, args...)
	cmd.Env = append(slices.Clip(s.Env), fmt.Sprintf("READY=/proc/%d/fd/%d", os.Getpid(), descriptor(ready)))
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{signalReady}
	cmd.SysProcAttr = endsWithParent()
	err = errors.Join(cmd.Start(), signalReady.Close())
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = ready.Close() })()
	if _, err := bufio.NewReader(ready).ReadString('\n'); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s failed: %.500s", name, strings.TrimSpace(string(said)))
	}
	s.services = append(s.services, cmd)
	go func() {
		_ = cmd.Wait()
		s.failed <- struct{}{}
	}()
	return nil
}

// descriptor is Fd without making the file blocking, which Close could not interrupt.
func descriptor(f *os.File) (fd uintptr) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(n uintptr) { fd = n })
	}
	return fd
}

// end ends the apps while they still have a display to save their state on, and
// then the services.
func (s *supervisor) end() {
	_ = os.Remove(filepath.Join(s.seat, "running.json"))
	if s.Scratch == "" {
		return
	}
	isService := func(pid int) bool {
		return slices.ContainsFunc(s.services, func(cmd *exec.Cmd) bool { return cmd.Process.Pid == pid })
	}
	terminate(slices.DeleteFunc(proc.Marked(s.marker()), isService))
	terminate(proc.Marked(s.marker()))
	_ = os.RemoveAll(s.Scratch)
}

func terminate(pids []int) {
	// Unlike an id, a handle cannot come to mean another process meanwhile.
	var processes []*os.Process
	for _, pid := range pids {
		if p, err := os.FindProcess(pid); err == nil {
			processes = append(processes, p)
			_ = p.Signal(syscall.SIGTERM)
		}
	}
	_, _ = desktop.Poll(context.Background(), quitTime, func() (bool, error) {
		return !slices.ContainsFunc(pids, proc.Alive), nil
	})
	for _, p := range processes {
		_ = p.Kill()
	}
}
