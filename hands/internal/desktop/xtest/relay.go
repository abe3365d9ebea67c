//go:build unix

package xtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Relay stands between a server and its compositor, and can hold back a key that is on its way.
type Relay struct {
	Env  []string // leads a server here
	trap atomic.Pointer[trap]
}

type trap struct {
	press            []byte
	sprung, released chan struct{}
}

// Relay starts one.
func (d *Desktop) Relay(t testing.TB) *Relay {
	path := filepath.Join(d.Home, fmt.Sprint("relay", time.Now().UnixNano()))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &Relay{Env: []string{"WAYLAND_DISPLAY=" + path}}
	if sockets, _ := filepath.Glob(filepath.Join(d.Home, "sway-ipc.*")); sockets != nil {
		r.Env = append(r.Env, "SWAYSOCK="+sockets[0])
	}
	display := &net.UnixAddr{Name: filepath.Join(d.Home, d.getenv("WAYLAND_DISPLAY"))}
	go func() {
		for client, err := listener.AcceptUnix(); err == nil; client, err = listener.AcceptUnix() {
			if compositor, err := net.DialUnix("unix", nil, display); err == nil {
				go forward(client, compositor, r.inspect)
				go forward(compositor, client, func([]byte) {})
			}
		}
	}()
	return r
}

// HoldBack calls start, keeps the next press of the key with that evdev code from the
// compositor, and lets it go on after meanwhile.
func (r *Relay) HoldBack(t testing.TB, code uint32, start, meanwhile func()) {
	const pressed = 1
	press, err := binary.Append(nil, binary.NativeEndian, []uint32{code, pressed})
	require.NoError(t, err)
	set := &trap{press, make(chan struct{}), make(chan struct{})}
	defer close(set.released)
	r.trap.Store(set)
	start()
	select {
	case <-set.sprung:
		meanwhile()
	case <-time.After(Patience):
		t.Fatal("the key was never sent")
	}
}

func (r *Relay) inspect(requests []byte) {
	if set := r.trap.Load(); set != nil && bytes.Contains(requests, set.press) && r.trap.CompareAndSwap(set, nil) {
		close(set.sprung)
		<-set.released
	}
}

func forward(from, to *net.UnixConn, inspect func([]byte)) {
	defer func() { _ = to.CloseWrite() }()
	data, control := make([]byte, 1<<16), make([]byte, 1<<10)
	for {
		n, controlled, _, _, err := from.ReadMsgUnix(data, control)
		if err != nil || n == 0 {
			return
		}
		inspect(data[:n])
		_, _, _ = to.WriteMsgUnix(data[:n], control[:controlled], nil) // the other direction notices an end
		messages, _ := syscall.ParseSocketControlMessage(control[:controlled])
		for _, m := range messages {
			descriptors, _ := syscall.ParseUnixRights(&m)
			for _, fd := range descriptors {
				_ = syscall.Close(fd)
			}
		}
	}
}
