//go:build unix

package sway

import (
	"fmt"
	"io"
	"strings"
)

// Advise says how to bind a stop key, which takes a line in the person's own settings.
func Advise(killSwitch string, out io.Writer) {
	quoted := "'" + strings.ReplaceAll(killSwitch, "'", `'"'"'`) + "'"
	fmt.Fprintln(out, "Nothing was written: sway needs no set-up, and no new login.")
	fmt.Fprintln(out, "For Ctrl+Super+Backspace to stop the agent, add this to sway's config:")
	fmt.Fprintln(out, "bindsym Ctrl+Mod4+BackSpace exec install -D -m 600 /dev/null", quoted)
}
