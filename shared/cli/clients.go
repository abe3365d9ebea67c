package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// entry tells an MCP client how to start the server.
type entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Env     map[string]string `json:"env,omitempty"`
}

var clients = []struct {
	name   string
	where  string
	format func(name string, e entry) string
}{
	{"claude-code", "Run this command:", claudeCommand},
	{"claude-desktop", "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config):", mcpServers},
	{"cursor", "Merge this into ~/.cursor/mcp.json:", mcpServers},
	{"vscode", "Merge this into .vscode/mcp.json:", vscodeServers},
	{"codex", "Add this to ~/.codex/config.toml:", codexTable},
}

func clientNames() (names []string) {
	for _, c := range clients {
		names = append(names, c.name)
	}
	return names
}

// clientConfig prints the entry on stdout and all advice on stderr.
func clientConfig[S any](_ context.Context, inv *Invocation[S]) error {
	args, err := inv.Parse(1, 1)
	if err != nil {
		return fmt.Errorf("%w; CLIENT is one of %s", err, strings.Join(clientNames(), ", "))
	}
	i := slices.Index(clientNames(), strings.ToLower(args[0]))
	if i < 0 {
		return Usagef(
			"unknown client %q%s; choose from %s",
			args[0],
			suggest.Hint(args[0], clientNames()),
			strings.Join(clientNames(), ", "),
		)
	}
	path, err := os.Executable()
	if err != nil {
		return err
	}
	e := entry{Command: path, Env: inv.currentEnv()}
	fmt.Fprintln(inv.Stderr, clients[i].where)
	_, err = fmt.Fprintln(inv.Stdout, clients[i].format(strings.TrimSuffix(inv.app.Name, "-mcp"), e))
	return err
}

// currentEnv returns the server's variables that are set now, without secrets.
func (inv *Invocation[S]) currentEnv() map[string]string {
	loaded := new(S)
	_, _ = config.Load(loaded, inv.app.Scope, os.Environ()) // the server reports faults when it starts
	settings := config.Describe(loaded)
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		i := slices.IndexFunc(settings, func(s config.Setting) bool { return strings.EqualFold(s.Name, name) })
		switch {
		case value == "":
		case i >= 0 && settings[i].Secret:
			fmt.Fprintf(inv.Stderr, "%s is a secret and is left out; add it yourself.\n", name)
		case i >= 0 || slices.Contains(inv.app.PassEnv, name):
			env[name] = value
		}
	}
	return env
}

func mcpServers(name string, e entry) string { return jsonEntry("mcpServers", name, e) }

func vscodeServers(name string, e entry) string {
	e.Type = "stdio"
	return jsonEntry("servers", name, e)
}

func jsonEntry(key, name string, e entry) string {
	text, _ := json.MarshalIndent(map[string]map[string]entry{key: {name: e}}, "", "  ") // strings always encode
	return string(text)
}

func claudeCommand(name string, e entry) string {
	words := []string{"claude mcp add", name, "--scope user"}
	for _, key := range slices.Sorted(maps.Keys(e.Env)) {
		words = append(words, "--env", shellQuote(key+"="+e.Env[key]))
	}
	return strings.Join(append(words, "--", shellQuote(e.Command)), " ")
}

func shellQuote(word string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:="
	if strings.Trim(word, harmless) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func codexTable(name string, e entry) string {
	quote := func(s string) []byte {
		text, _ := json.Marshal(s) // a JSON string is also a TOML string
		return text
	}
	table := fmt.Sprintf("[mcp_servers.%s]\ncommand = %s", name, quote(e.Command))
	for _, key := range slices.Sorted(maps.Keys(e.Env)) {
		table += fmt.Sprintf("\nenv.%s = %s", key, quote(e.Env[key]))
	}
	return table
}
