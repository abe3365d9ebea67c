package wire

import "syscall"

// PeerPID is the compositor's process, or 0.
func (c *Conn) PeerPID() (pid int) {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) {
		if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
