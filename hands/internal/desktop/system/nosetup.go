//go:build !unix

package system

import (
	"context"
	"fmt"
	"io"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Setup says that there is nothing to install.
func Setup(ctx context.Context, s desktop.Session, _ []string, _ desktop.Safeguards, out io.Writer) error {
	return Unset(ctx, s, out)
}

// Unset says that there is nothing to remove.
func Unset(_ context.Context, _ desktop.Session, out io.Writer) error {
	_, err := fmt.Fprintln(out, "Nothing was changed: only Wayland desktops need a set-up.")
	return err
}
