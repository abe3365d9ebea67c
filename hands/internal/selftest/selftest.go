// Package selftest lets a user check the driver on their own desktop.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/contract"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

const patience = 20 * time.Second

// Run asks first, unless yes, and then runs the contract suite in a scratch
// window. Its report has nothing of the user's windows or clipboard.
func Run(ctx context.Context, d desktop.Driver, in io.Reader, out io.Writer, yes bool) error {
	if !yes && !cli.Confirm(ctx, in, out, question) {
		return errors.New("the self-test was not run")
	}
	fmt.Fprintf(
		out,
		"hands-mcp %s self-test, %s/%s, driver %s\n\n",
		mcpserver.Version(),
		runtime.GOOS,
		runtime.GOARCH,
		d.Name,
	)
	for _, f := range d.Check(ctx) {
		fmt.Fprintf(out, "%s  %s: %s\n", mark(f.OK), f.Name, strings.TrimSpace(f.Detail+" "+f.Fix))
	}
	displays, _ := d.Displays(ctx) // the first clause reports the error
	fmt.Fprintf(out, "      displays: %+v\n\n", displays)

	scratch := &scratch{ctx: ctx, driver: d}
	defer scratch.close()
	failed := 0
	contract.Run(ctx, d, scratch.open, patience, func(o contract.Outcome) {
		if errors.Is(o.Err, contract.ErrUntried) {
			fmt.Fprintf(out, "skip  %s: %v\n", o.Clause, o.Err)
			return
		}
		fmt.Fprintf(out, "%s  %s (%d ms)\n", mark(o.Err == nil), o.Clause, o.Took.Milliseconds())
		if o.Err != nil {
			failed++
			fmt.Fprintf(out, "      %s\n", strings.ReplaceAll(o.Err.Error(), "\n", "\n      "))
		}
	})
	if failed > 0 {
		return fmt.Errorf("%d checks failed; please send this report with a bug ticket", failed)
	}
	return ctx.Err()
}

const question = "The self-test opens a scratch window, moves the mouse, types there and borrows the clipboard.\n" +
	"Leave the mouse and keyboard alone until it ends. Go on?"

func mark(ok bool) string {
	if ok {
		return "ok  "
	}
	return "FAIL"
}
