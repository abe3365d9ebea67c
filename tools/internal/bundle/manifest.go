package bundle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// manifest is an MCP bundle's manifest.json, version 0.3.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	DisplayName     string `json:"display_name"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          struct {
		Name string `json:"name"`
	} `json:"author"`
	Homepage string `json:"homepage"`
	License  string `json:"license"`
	Server   struct {
		Type       string `json:"type"`
		EntryPoint string `json:"entry_point"`
		MCPConfig  struct {
			Command string            `json:"command"`
			Env     map[string]string `json:"env"`
		} `json:"mcp_config"`
	} `json:"server"`
	Tools          []manifestTool `json:"tools"`
	ToolsGenerated bool           `json:"tools_generated"` // settings can change the list
	Compatibility  struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
	UserConfig map[string]option `json:"user_config"`
}

type manifestTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type option struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Sensitive   bool   `json:"sensitive"`
}

func (r Release) manifest(p product.Platform, d product.Declarations) ([]byte, error) {
	s := r.Server
	m := manifest{
		ManifestVersion: "0.3", Name: s.Binary(), DisplayName: s.Title, Version: r.Version, Description: s.Summary,
		Homepage: "https://" + product.Repository, License: "MIT", ToolsGenerated: true, UserConfig: map[string]option{},
	}
	m.Author.Name = "The devicemcp authors"
	m.Server.Type = "binary"
	m.Server.EntryPoint = s.Executable(p)
	m.Server.MCPConfig.Command, m.Server.MCPConfig.Env = "${__dirname}/"+s.Executable(p), map[string]string{}
	m.Compatibility.Platforms = []string{strings.Replace(p.OS, "windows", "win32", 1)}
	for _, tool := range slices.Concat(d.Tools...) {
		if !slices.ContainsFunc(m.Tools, func(t manifestTool) bool { return t.Name == tool.Name }) {
			m.Tools = append(m.Tools, manifestTool{tool.Name, tool.Title})
		}
	}
	for _, name := range s.Options {
		i := slices.IndexFunc(d.Settings, func(setting config.Setting) bool { return setting.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no setting %s to offer", s.Binary(), name)
		}
		key := strings.ToLower(name)
		m.UserConfig[key] = optionFor(d.Settings[i])
		m.Server.MCPConfig.Env[name] = "${user_config." + key + "}"
	}
	return json.MarshalIndent(m, "", "  ")
}

func optionFor(s config.Setting) option {
	description := s.Description
	if s.Default != "" {
		description += " Left blank, it is " + s.Default + "."
	}
	return option{Type: "string", Title: s.Name, Description: description, Sensitive: s.Secret}
}
