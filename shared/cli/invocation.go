package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// Invocation is one run of a command.
type Invocation[S any] struct {
	Stdout, Stderr io.Writer
	// Flags is where the command declares its flags before it calls Parse.
	Flags *flag.FlagSet

	app  App[S]
	args []string
}

// Parse reads the flags, which may stand anywhere before "--", and returns the
// other arguments. There must be least to most of them; a negative most is no limit.
// With flag.ErrHelp it returns those that came before the request for help.
func (inv *Invocation[S]) Parse(least, most int) ([]string, error) {
	inv.Flags.SetOutput(io.Discard)
	var plain []string
	for args := inv.args; len(args) > 0; {
		err := inv.Flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return plain, err
		}
		if err != nil {
			return nil, usageError{err}
		}
		rest := inv.Flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			plain = append(plain, rest...)
			break
		}
		plain = append(plain, rest[0])
		args = rest[1:]
	}
	if len(plain) < least {
		return nil, Usagef("an argument is missing")
	}
	if most >= 0 && len(plain) > most {
		return nil, Usagef("unexpected argument %q", plain[most])
	}
	return plain, nil
}

// Settings loads the settings from the environment, and prints any warnings.
// With an error, the settings that were sound are still filled in.
func (inv *Invocation[S]) Settings() (*S, error) {
	s := new(S)
	warnings, err := config.Load(s, inv.app.Scope, os.Environ())
	for _, warning := range warnings {
		fmt.Fprintf(inv.Stderr, "%s: %s\n", inv.app.Name, warning)
	}
	return s, err
}

func (inv *Invocation[S]) server(ctx context.Context) (*mcpserver.Server, error) {
	s, err := inv.Settings()
	if err != nil {
		return nil, err
	}
	return inv.app.Server(ctx, s)
}

// simulator is App.Simulator, which may be nil.
func (inv *Invocation[S]) simulator(s *S) string {
	if inv.app.Simulator == nil {
		return ""
	}
	return inv.app.Simulator(s)
}

// finish reports how the command ended and returns the exit status.
func (inv *Invocation[S]) finish(c Command[S], err error) int {
	usage := strings.TrimSpace(fmt.Sprintf("Usage: %s %s %s", inv.app.Name, c.Name, c.Usage))
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(inv.Stdout, "%s\n\n%s\n", usage, c.Summary)
		inv.Flags.SetOutput(inv.Stdout)
		inv.Flags.PrintDefaults()
		return 0
	case misused:
		fmt.Fprintf(inv.Stderr, "%s: %v\n%s\n", inv.app.Name, err, usage)
		return 2
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(inv.Stderr, "%s: %v\n", inv.app.Name, err)
	}
	return 1
}
