//go:build darwin || windows

package system

import "github.com/devicemcp/devicemcp/hands/internal/desktop"

// CheckPrivate says why there is no private desktop here.
func CheckPrivate(desktop.Session) error { return errNoPrivate }

// OpenPrivate says why there is no private desktop here.
func OpenPrivate(string, desktop.Session) desktop.Driver {
	return desktop.Lacking("none", errNoPrivate)
}

var errNoPrivate = desktop.Errorf(desktop.ErrUnavailable, "a private desktop needs Linux").
	WithFix("Unset HANDS_DESKTOP.")
