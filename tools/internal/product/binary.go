package product

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// Host is the platform that this program runs on.
var Host = Platform{runtime.GOOS, runtime.GOARCH}

// Toolchain returns a shell in the checkout at root that builds for a platform.
func Toolchain(root string, p Platform) Shell {
	return Shell{root, []string{"GOOS=" + p.OS, "GOARCH=" + p.Arch, "CGO_ENABLED=0"}}
}

// Build compiles the server as it is released, into dir, and returns its path.
func (s Server) Build(root string, p Platform, version, dir string) (string, error) {
	path := filepath.Join(dir, s.Executable(p))
	ldflags := "-s -w -X " + Repository + "/shared/mcpserver.version=" + version
	_, err := Toolchain(root, p).Run("go", "build", "-trimpath", "-ldflags", ldflags, "-o", path, "./"+s.Command())
	return path, err
}

// Declarations are what a server's binary says of itself.
type Declarations struct {
	Settings []config.Setting
	Tools    [][]mcpclient.Tool // for each mode
}

// Declarations asks a binary of the server for its settings and tools.
func (s Server) Declarations(ctx context.Context, binary string) (Declarations, error) {
	var d Declarations
	settings, err := Shell{}.Run(binary, "settings", "--json")
	if err != nil {
		return d, err
	}
	for _, mode := range s.Modes {
		tools, err := listTools(ctx, binary, mode)
		if err != nil {
			return d, err
		}
		d.Tools = append(d.Tools, tools)
	}
	return d, json.Unmarshal([]byte(settings), &d.Settings)
}

func listTools(ctx context.Context, binary string, mode Mode) ([]mcpclient.Tool, error) {
	home, err := os.MkdirTemp("", "devicemcp")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	cmd := exec.Command(binary)
	cmd.Env, cmd.Stderr = append(mcpclient.HomeEnv(home), mode.Env...), os.Stderr
	client, err := mcpclient.Start(ctx, cmd, mcpclient.Options{})
	if err != nil {
		return nil, err
	}
	tools, err := client.Tools(ctx)
	return tools, errors.Join(err, client.Close())
}
