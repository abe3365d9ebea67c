package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// toolbox is a server in this process, and a client of it.
type toolbox struct {
	client *mcpclient.Client
	tools  []mcpclient.Tool
	absent map[string]string
}

// withTools runs use with a server that ends when use returns.
func (inv *Invocation[S]) withTools(
	ctx context.Context,
	options mcpclient.Options,
	use func(toolbox) error,
) (err error) {
	server, err := inv.server(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	client, err := mcpclient.InProcess(ctx, server.MCP(), options)
	if err != nil {
		return err
	}
	defer client.Close()
	tools, err := client.Tools(ctx)
	if err != nil {
		return err
	}
	return use(toolbox{client: client, tools: tools, absent: server.Absent()})
}

func (b toolbox) find(name string) (mcpclient.Tool, error) {
	if reason := b.absent[name]; reason != "" {
		return mcpclient.Tool{}, usageError{mcpserver.AbsentError(name, reason)}
	}
	var names []string
	for _, tool := range b.tools {
		if tool.Name == name {
			return tool, nil
		}
		names = append(names, tool.Name)
	}
	return mcpclient.Tool{}, Usagef("unknown tool %q%s; the `tools` command lists them", name, suggest.Hint(name, names))
}

func tools[S any](ctx context.Context, inv *Invocation[S]) error {
	args, err := inv.Parse(0, 1)
	if err != nil {
		return err
	}
	if len(args) == 1 {
		return inv.describeTool(ctx, args[0])
	}
	return inv.withTools(ctx, mcpclient.Options{}, func(b toolbox) error {
		table := tabwriter.NewWriter(inv.Stdout, 0, 0, 3, ' ', 0)
		for _, tool := range b.tools {
			fmt.Fprintf(table, "%s\t%s\n", tool.Name, tool.Title)
		}
		_ = table.Flush()
		listAbsent(inv.Stdout, b.absent)
		_, err := fmt.Fprintf(inv.Stdout, "\n`%s call TOOL --help` gives a tool's arguments.\n", inv.app.Name)
		return err
	})
}

func listAbsent(w io.Writer, absent map[string]string) {
	byReason := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		byReason[absent[name]] = append(byReason[absent[name]], name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		fmt.Fprintf(w, "\nNot available: %s\n  %s\n", strings.Join(byReason[reason], ", "), reason)
	}
}

func (inv *Invocation[S]) describeTool(ctx context.Context, name string) error {
	return inv.withTools(ctx, mcpclient.Options{}, func(b toolbox) error {
		tool, err := b.find(name)
		if err != nil {
			return err
		}
		input, err := tool.Input()
		if err != nil {
			return err
		}
		fmt.Fprintf(inv.Stdout, "Usage: %s call %s [JSON | @FILE] [--out DIR]\n\n", inv.app.Name, name)
		fmt.Fprintf(inv.Stdout, "%s\n\n", printable(tool.Description))
		if len(input.Properties) == 0 {
			fmt.Fprintln(inv.Stdout, "It takes no arguments.")
			return nil
		}
		fmt.Fprintln(inv.Stdout, "Arguments, as members of one JSON object:")
		for i, p := range input.Properties {
			input.Properties[i].Schema = b.inFull(p.Name, p.Schema)
		}
		listArguments(inv.Stdout, "  ", input)
		return nil
	})
}

// inFull follows a parameter's reference to the tool that describes it, if it has one.
func (b toolbox) inFull(name string, brief *schema.Schema) *schema.Schema {
	for _, tool := range b.tools {
		input, err := tool.Input()
		if err != nil || brief.Description != mcpserver.Reference(tool.Name) {
			continue
		}
		for _, p := range input.Properties {
			if p.Name == name {
				return p.Schema
			}
		}
	}
	return brief
}

func listArguments(w io.Writer, indent string, object *schema.Schema) {
	for _, p := range object.Properties {
		values := p.Allowed()
		if p.Type == "" {
			values = "several forms"
		}
		if object.Requires(p.Name) {
			values += "; required"
		}
		if p.Default != nil {
			values += "; default " + string(p.Default)
		}
		fmt.Fprintf(w, "%s%s (%s)\n", indent, printable(p.Name), printable(values))
		if p.Description != "" {
			fmt.Fprintf(w, "%s    %s\n", indent, printable(p.Description))
		}
		members := p.Schema
		if p.Items != nil {
			members = p.Items
		}
		listArguments(w, indent+"    ", members)
	}
}
