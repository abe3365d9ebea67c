//go:build unix

package x11

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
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
	helper.Ready()
	select {
	case <-h.lost:
	case <-c.gone:
	}
	return 0
}

// bequeathClipboard hands what we own to a keeper, and returns once that has it.
func (c *conn) bequeathClipboard(session desktop.Session) error {
	h := c.holding()
	if h == nil || !helper.Available() {
		return nil
	}
	offers, err := json.Marshal(h.offers)
	if err != nil {
		return err
	}
	return helper.Start(keeperName, session, bytes.NewReader(offers))
}
