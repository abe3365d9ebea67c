//go:build unix && !linux

package wire

// PeerPID is 0, for not known.
func (c *Conn) PeerPID() int { return 0 }
