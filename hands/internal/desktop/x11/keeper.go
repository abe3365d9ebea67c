//go:build unix

package x11

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// keeperName is the name under which this program does nothing but own the
// clipboard. Without such a process, the clipboard would be lost with the server.
const keeperName = "hands-clipboard-keeper"

// keep owns the offers on stdin until something else is copied or X ends.
func keep() int {
	h := new(holding)
	if json.NewDecoder(os.Stdin).Decode(&h.offers) != nil {
		return 1
	}
	c, err := dial(desktop.Session{Env: os.Environ()}, nil)
	if err != nil || c.hold(h) != nil {
		return 1
	}
	_, _ = os.Stdout.WriteString("\n")
	select {
	case <-h.lost:
	case <-c.gone:
	}
	return 0
}

// bequeathClipboard hands what we own to a keeper, and returns once that has it.
func (c *conn) bequeathClipboard(session desktop.Session) error {
	h := c.holding()
	if h == nil || !canRestart {
		return nil
	}
	offers, err := json.Marshal(h.offers)
	if err != nil {
		return err
	}
	keeper := restart(keeperName, session)
	keeper.Stdin = bytes.NewReader(offers)
	ready, err := keeper.StdoutPipe()
	if err == nil {
		err = keeper.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
		go func() { _ = keeper.Wait() }()
	}
	return err
}
