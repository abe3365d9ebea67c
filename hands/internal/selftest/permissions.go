package selftest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Permissions prints whether the driver may see the screen and send input, and
// where each is granted. It fails unless both are.
func Permissions(ctx context.Context, d desktop.Driver, out io.Writer) (err error) {
	findings := d.Check(ctx)
	for _, name := range []string{desktop.ScreenRecording, desktop.InputAccess} {
		// With no such finding, the first says what there is in place of a desktop.
		f := findings[max(0, slices.IndexFunc(findings, func(f desktop.Finding) bool { return f.Name == name }))]
		if f.OK {
			fmt.Fprintf(out, "%s: granted\n  %s\n", name, f.Detail)
		} else {
			fmt.Fprintf(out, "%s: MISSING\n  %s\n  %s\n", name, f.Detail, f.Fix)
			err = errors.New("a permission is missing")
		}
	}
	return err
}
