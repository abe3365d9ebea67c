// Package product lists the servers, and builds and questions their binaries.
package product

import (
	"fmt"
	"slices"
)

// Repository is where the project lives, and the prefix of every module path.
const Repository = "github.com/devicemcp/devicemcp"

// Server is one of the products.
type Server struct {
	Name    string // its folder, and the prefix of its tags
	Title   string
	Summary string // at most 100 characters, which the MCP registry demands
	Systems []string
	// Modes are the server's different tool lists. The first is its main one.
	Modes []Mode
	// Options are the settings that a bundle's install dialog offers.
	Options []string
	// Extras are files that go into its archives, beside the manual.
	Extras []string
}

// Mode is a way to run a server without hardware.
type Mode struct {
	Name string
	Env  []string
}

// Servers lists the products.
var Servers = []Server{
	{
		Name: "lineus", Title: "Line-us", Summary: "Design, preview and draw with the Line-us pen plotter.",
		Systems: []string{"linux", "darwin", "windows"},
		Modes:   []Mode{{"Tools", []string{"LINEUS_MOCK=1"}}},
		Options: []string{"LINEUS_HOST", "LINEUS_FILES_DIR", "LINEUS_MOCK"},
	},
	{
		Name:    "trimblex9",
		Title:   "Trimble X9",
		Summary: "Run a Trimble X9 laser scanner, register its stations and measure the site.",
		Systems: []string{"linux", "darwin", "windows"},
		Modes: []Mode{
			{"Direct mode", []string{"SCANNER_MOCK=1", "SCANNER_ALLOW_ACTUATION=1"}},
			{"Bridge mode", []string{"SCANNER_MOCK=bridge"}},
		},
		Options: []string{
			"SCANNER_BASE", "SCANNER_ALLOW_ACTUATION", "SCANNER_DOWNLOAD_DIR",
			"SCANNER_BRIDGE_URL", "SCANNER_BRIDGE_TOKEN", "SCANNER_PERSON_TOKEN", "SCANNER_MOCK",
		},
		Extras: []string{"deploy"},
	},
	{
		Name: "hands", Title: "Hands", Summary: "See and drive a desktop, behind a policy, a kill switch and an audit log.",
		Systems: []string{"linux", "darwin", "windows"},
		Modes:   []Mode{{"Tools", []string{"HANDS_DRIVER=fake"}}},
		Options: []string{"HANDS_SECURITY__PROFILE", "HANDS_SECURITY__CONFIRMATION", "HANDS_DRIVER"},
	},
}

// Find returns the server of that name.
func Find(name string) (Server, error) {
	i := slices.IndexFunc(Servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		return Server{}, fmt.Errorf("%q is not a server's folder", name)
	}
	return Servers[i], nil
}

// Binary returns the name of the server's program.
func (s Server) Binary() string { return s.Name + "-mcp" }

// Command returns the path of its main package in the repository.
func (s Server) Command() string { return s.Name + "/cmd/" + s.Binary() }

// Tag returns the git tag by which Go finds a version such as "0.1.0".
func (s Server) Tag(version string) string { return s.Name + "/v" + version }

// AssetTag returns the tag that a version's files are published under. It has no
// slash, since the MCP registry takes only /download/TAG/FILE.
func (s Server) AssetTag(version string) string { return s.Name + "-v" + version }

// Platform is an operating system and a processor, by Go's names.
type Platform struct{ OS, Arch string }

// Platforms lists what the server is released for.
func (s Server) Platforms() (all []Platform) {
	for _, system := range s.Systems {
		all = append(all, Platform{system, "amd64"}, Platform{system, "arm64"})
	}
	return all
}

// Executable returns the file name of the server's program on a platform.
func (s Server) Executable(p Platform) string {
	if p.OS == "windows" {
		return s.Binary() + ".exe"
	}
	return s.Binary()
}
