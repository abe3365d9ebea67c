package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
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
		hint := suggest.Hint(args[0], clientNames())
		return Usagef("unknown client %q%s; choose from %s", args[0], hint, strings.Join(clientNames(), ", "))
	}
	path, err := os.Executable()
	if err != nil {
		return err
	}
	s, faults := inv.Settings()
	e := entry{Command: path, Env: inv.currentEnv(s, faults == nil)}
	fmt.Fprintln(inv.Stderr, clients[i].where)
	_, err = fmt.Fprintln(inv.Stdout, clients[i].format(strings.TrimSuffix(inv.app.Name, "-mcp"), e))
	if faults != nil {
		fmt.Fprintf(inv.Stderr, "\nWarning: the server will not start until this is corrected:\n%v\n", faults)
	}
	if name := inv.simulator(s); name != "" {
		fmt.Fprintf(inv.Stderr, "\nWarning: %s is set, so this entry registers the SIMULATOR, and the real device\n"+
			"will never be used. For the real one, unset %[1]s and run this command again.\n", name)
	}
	return err
}

// currentEnv returns the server's variables that are set now, without secrets.
// Sound paths are written out, since a client has its own folder and variables.
func (inv *Invocation[S]) currentEnv(s *S, sound bool) map[string]string {
	env := map[string]string{}
	for _, name := range inv.app.PassEnv {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	for _, setting := range config.Given(s, os.Environ()) {
		switch {
		case setting.Secret:
			fmt.Fprintf(inv.Stderr, "%s is a secret and is left out; add it yourself.\n", setting.Name)
		case setting.IsPath && sound:
			env[setting.Name] = strings.ReplaceAll(setting.Value, "$", "$$")
		default:
			env[setting.Name] = setting.Written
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
	if runtime.GOOS == "windows" { // the one form that cmd and PowerShell both take; a path holds no quote
		return `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
	}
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
