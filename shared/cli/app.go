// Package cli is the command line that every server's binary has: serve, demo,
// tools, call, doctor, config, settings, audit verify, version and help.
//
// Exit status 0 is success, 1 failure and 2 wrong usage.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// App describes a binary whose settings are an S, as package config loads it.
type App[S any] struct {
	Name    string // such as "lineus-mcp"
	Summary string // one sentence
	Scope   config.Scope

	// Server builds the MCP server. It must be quick and leave the device alone.
	Server func(context.Context, *S) (*mcpserver.Server, error)
	// AuditPath says where the audit log is.
	AuditPath func(*S) string
	// Checks examines the device and whatever else the server needs, for `doctor`.
	Checks func(context.Context, *S) []Check
	Demo   Demo
	// DemoStage says where the demo will run, if not always "simulated". It may be nil.
	DemoStage func() string
	// Follow lets `call` see a job to its end. It may be nil.
	Follow Follow
	// Simulator names the variable that puts a simulator in the device's place
	// in these settings, or is "". `config` and `doctor` point it out.
	Simulator func(*S) string
	// PassEnv names variables, beyond those of Scope, that `config` copies into
	// a client's entry because clients strip them, such as DISPLAY.
	PassEnv []string

	// Commands are the binary's own. One named like a common command replaces it.
	Commands []Command[S]
}

// Command is one command of a binary.
type Command[S any] struct {
	Name    string
	Usage   string // what follows the name, such as "IN OUT [--fast]"
	Summary string
	// Run's context ends on Ctrl-C and other signals.
	Run func(context.Context, *Invocation[S]) error
}

// ErrReported ends a command with status 1 when it has already said why.
var ErrReported = errors.New("failed")

type usageError struct{ error }

// Usagef returns an error that ends a command with its usage and status 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the process's command line and returns its exit status.
func (a App[S]) Main() int {
	ctx, stop := mcpserver.SignalContext(context.Background())
	defer stop()
	return a.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

// Run runs one command line and returns its exit status.
func (a App[S]) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	name := "serve"
	if len(args) > 0 {
		name, args = args[0], args[1:]
	}
	commands := a.commands()
	var names []string
	for _, c := range commands {
		if c.Name == name || name == "--version" && c.Name == "version" {
			inv := &Invocation[S]{
				Stdout: stdout,
				Stderr: stderr,
				Flags:  flag.NewFlagSet(name, flag.ContinueOnError),
				app:    a,
				args:   args,
			}
			return inv.finish(c, c.Run(ctx, inv))
		}
		names = append(names, c.Name)
	}
	if slices.Contains([]string{"help", "--help", "-help", "-h"}, name) {
		a.help(stdout, commands)
		return 0
	}
	fmt.Fprintf(stderr, "%s: unknown command %q%s\n", a.Name, name, suggest.Hint(name, names))
	fmt.Fprintf(stderr, "Run `%s --help` for the list.\n", a.Name)
	return 2
}

func (a App[S]) commands() []Command[S] {
	commands := []Command[S]{
		{"serve", "", "Speak MCP on stdin and stdout. This is the default.", serve[S]},
		{"demo", "[--out DIR]", "Do the main job on the simulator, and save its pictures.", demo[S]},
		{"tools", "[TOOL]", "List the tools, or give one tool's arguments.", tools[S]},
		{"call", "TOOL [JSON | @FILE] [--out DIR]", "Call one tool, print its result and save its pictures.", call[S]},
		{"doctor", "", "Check the settings and the device, and say how to fix what is wrong.", doctor[S]},
		{"config", "CLIENT", "Print the entry for " + strings.Join(clientNames(), ", ") + ".", clientConfig[S]},
		{"settings", "[--json]", "List the environment variables.", settings[S]},
		{"audit", "verify [--path FILE] [--head FILE]", "Check the audit log's hash chain.", auditVerify[S]},
		{"version", "", "Print the version.", version[S]},
	}
	for _, own := range a.Commands {
		if i := slices.IndexFunc(commands, func(c Command[S]) bool { return c.Name == own.Name }); i >= 0 {
			commands[i] = own
		} else {
			commands = append(commands, own)
		}
	}
	return commands
}

func (a App[S]) help(w io.Writer, commands []Command[S]) {
	fmt.Fprintf(w, "%s\n\nUsage: %s [COMMAND]\n\n", a.Summary, a.Name)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, c := range commands {
		fmt.Fprintf(table, "  %s\t%s\n", c.Name, c.Summary)
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n`%s COMMAND --help` gives a command's arguments.\n", a.Name)
}
