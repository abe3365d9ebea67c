//go:build unix

package x11

import (
	"image"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// segment is memory shared with the X server, which is ten times faster than the socket.
type segment struct {
	mu     sync.Mutex
	usable bool
	id     shm.Seg
	memory []byte
}

// grab fills rgba from the screen, or reports that shared memory does not work here.
func (s *segment) grab(c *conn, r image.Rectangle, rgba []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.usable && len(s.memory) < len(rgba) {
		s.usable = s.grow(c, len(rgba)) == nil
	}
	if !s.usable {
		return false
	}
	_, err := shm.GetImage(c.x, xproto.Drawable(c.root), int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy()),
		^uint32(0), xproto.ImageFormatZPixmap, s.id, 0).Reply()
	fromBGRX(rgba, s.memory)
	return err == nil
}

func (s *segment) grow(c *conn, size int) error {
	if s.memory != nil {
		shm.Detach(c.x, s.id)
		s.detach()
	}
	key, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	// Once removed, it lasts only as long as both sides have it attached.
	defer func() { _, _ = unix.SysvShmCtl(key, unix.IPC_RMID, nil) }()
	s.memory, err = unix.SysvShmAttach(key, 0, 0)
	if err != nil {
		return err
	}
	s.id, err = shm.NewSegId(c.x)
	if err != nil {
		return err
	}
	return shm.AttachChecked(c.x, s.id, uint32(key), false).Check()
}

func (s *segment) detach() {
	_ = unix.SysvShmDetach(s.memory) // it fails only if there is none
	s.memory = nil
}

func (s *segment) free() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usable = false
	s.detach()
}
