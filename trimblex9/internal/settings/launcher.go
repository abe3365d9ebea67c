package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

// launcherName is the name under which the binary chooses its own mode.
const launcherName = "trimblex9-mcp-auto"

// ChooseMode completes the settings for the mode that they ask for. Afterwards
// a BridgeURL means bridge mode. program is the name that the binary was run by.
//
// In direct mode on a field computer, bridgeRunning tells whether a bridge has
// the scanner at that moment. Otherwise it is nil.
func (s *Settings) ChooseMode(
	ctx context.Context,
	program string,
) (bridgeRunning func(context.Context) bool, err error) {
	mode := s.Mode
	if strings.TrimSuffix(filepath.Base(program), ".exe") == launcherName {
		mode = cmp.Or(mode, "auto")
	}
	if mode == "" {
		if s.BridgeURL != "" && s.AgentToken == "" {
			return nil, errors.New("bridge mode needs SCANNER_BRIDGE_URL and SCANNER_BRIDGE_TOKEN")
		}
		return nil, nil
	}
	bridge := cmp.Or(s.BridgeURL, s.localBridge())
	if mode == "bridge" || mode == "auto" && mayBeRunning(ctx, bridge) {
		s.BridgeURL = bridge
		return nil, s.readTokens()
	}
	s.BridgeURL = ""
	if s.AllowActuation && Consent(mayBeRunning(ctx, bridge)) {
		s.AllowActuation = false
	}
	return func(ctx context.Context) bool { return mayBeRunning(ctx, bridge) }, nil
}

// localBridge is the URL of a bridge that has these settings, on this computer.
func (s *Settings) localBridge() string {
	host, port, _ := net.SplitHostPort(s.Addr)
	if ip := net.ParseIP(host); host == "" || ip != nil && ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme := "http"
	if s.TLSCert != "" {
		scheme = "https"
	}
	return scheme + "://" + net.JoinHostPort(host, port) + "/v1"
}

// mayBeRunning is false only if nothing listens there, so a slow bridge counts.
func mayBeRunning(ctx context.Context, bridge string) bool {
	_, _, err := httplink.New("bridge", bridge).
		Fetch(ctx, httplink.Request{Method: http.MethodGet, Path: "/health", Silence: 2 * time.Second})
	failure, ok := errors.AsType[*httplink.Unreachable](err)
	return !ok || !failure.NeverSent()
}

// readTokens reads those not already set from beside the bridge's token file.
func (s *Settings) readTokens() error {
	dir := filepath.Dir(string(s.Tokens))
	agent, err := readToken(s.AgentToken, filepath.Join(dir, "agent.token"))
	if err != nil {
		return fmt.Errorf("bridge mode needs the agent's token: %w; `trimblex9-mcp bridge init` makes it", err)
	}
	person, err := readToken(s.PersonToken, filepath.Join(dir, "operator.token"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.AgentToken, s.PersonToken = agent, person
	return nil
}

func readToken(given, path string) (string, error) {
	if given != "" {
		return given, nil
	}
	text, err := os.ReadFile(path)
	token := strings.TrimSpace(string(text))
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return token, err
}
