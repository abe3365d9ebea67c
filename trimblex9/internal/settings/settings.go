// Package settings declares trimblex9-mcp's environment variables, and chooses
// between direct mode and bridge mode.
package settings

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/options"
)

// Scope names the prefixes of the variables.
var Scope = config.Scope{Prefixes: []string{"SCANNER_", "X9_", "BRIDGE_"}}

// Settings are read once, at start-up.
type Settings struct {
	ScannerBase    string      `env:"SCANNER_BASE" envDefault:"http://192.168.42.1:34567/api/v1" desc:"Direct mode: the scanner's API. The default is its USB link; on its own Wi-Fi the address is 192.168.43.1."`
	AllowActuation Consent     `env:"SCANNER_ALLOW_ACTUATION" desc:"Direct mode: 1, true or yes adds the tools that scan, cancel, create and delete. Anything else leaves the scanner read-only."`
	DownloadDir    config.Path `env:"SCANNER_DOWNLOAD_DIR" envDefault:"~/scanner-downloads" desc:"The only folder that tools read and write."`
	AuditPath      config.Path `env:"SCANNER_AUDIT_PATH" desc:"The audit log. Unset, it is trimblex9-mcp/audit.jsonl in the user's state folder."`

	BridgeURL   string  `env:"SCANNER_BRIDGE_URL" desc:"The bridge's API, with /v1. Setting it selects bridge mode."`
	AgentToken  string  `env:"SCANNER_BRIDGE_TOKEN" secret:"true" desc:"Bridge mode: the agent's token."`
	PersonToken string  `env:"SCANNER_PERSON_TOKEN" secret:"true" desc:"Bridge mode: an operator's token, used only for what the person agrees to in the chat. Without it they answer on the bridge's web page."`
	VisitHours  float64 `env:"SCANNER_VISIT_HOURS" envDefault:"8" min:"0.01" max:"24" desc:"Bridge mode: how many hours a permission given in the chat lasts."`
	AllowRelay  bool    `env:"SCANNER_ALLOW_RELAY" envDefault:"true" desc:"Whether the agent may relay the person's yes where no form can be shown."`
	Mode        string  `env:"X9_MCP_MODE" enum:"bridge,direct,auto" desc:"For the field computer: bridge reads the tokens from their files; direct is read-only while a bridge runs; auto is bridge if one answers, and else direct. Under the name trimblex9-mcp-auto the default is auto."`

	Mock       string  `env:"SCANNER_MOCK" enum:"0,1,bridge" desc:"1 runs direct mode on the simulator; bridge runs bridge mode on the simulator and a bridge of its own."`
	SimWorld   string  `env:"SCANNER_SIM_WORLD" enum:"room,house,corridor" desc:"Simulator: what it scans. Unset, it is the room, or the house under SCANNER_MOCK=bridge."`
	SimSpeed   float64 `env:"SCANNER_SIM_SPEED" envDefault:"10" min:"0.1" max:"10000" desc:"Simulator: how many times faster than the real scanner it is."`
	SimDensity float64 `env:"SCANNER_SIM_DENSITY" envDefault:"0.25" min:"0.02" max:"1" desc:"Simulator: beams along each axis, as a share of the real scanner's."`

	options.Bridge
	options.Worker
}

// Consent is a switch that only a plain yes turns on.
type Consent bool

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Consent) UnmarshalText(text []byte) error {
	*c = Consent(slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(string(text))))
	return nil
}

// Validate tidies and checks the URLs and tokens, and fills in the audit log's path.
func (s *Settings) Validate() error {
	for _, text := range []*string{&s.ScannerBase, &s.BridgeURL, &s.Base, &s.AgentToken, &s.PersonToken, &s.WorkerToken} {
		*text = config.Tidy(*text)
	}
	var stateErr error
	if s.AuditPath == "" {
		var dir string
		dir, stateErr = config.StateDir("trimblex9-mcp")
		s.AuditPath = config.Path(filepath.Join(dir, "audit.jsonl"))
	}
	return errors.Join(
		stateErr,
		s.Check(),
		checkURL("SCANNER_BASE", s.ScannerBase),
		checkURL("SCANNER_BRIDGE_URL", s.BridgeURL),
		checkURL("X9_BASE", s.Base),
	)
}

func checkURL(name, text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "" {
		return fmt.Errorf("%s must be an http:// or https:// URL with no query", name)
	}
	return nil
}
