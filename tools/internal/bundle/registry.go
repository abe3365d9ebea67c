package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// registryEntry is the MCP registry's server.json.
type registryEntry struct {
	Schema      string `json:"$schema"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Repository  struct {
		URL       string `json:"url"`
		Source    string `json:"source"`
		Subfolder string `json:"subfolder"`
	} `json:"repository"`
	Packages []registryPackage `json:"packages"`
}

type registryPackage struct {
	RegistryType string `json:"registryType"`
	Identifier   string `json:"identifier"`
	FileSHA256   string `json:"fileSha256"`
	Transport    struct {
		Type string `json:"type"`
	} `json:"transport"`
}

func (r Release) registryEntry(assets files) ([]byte, error) {
	s := r.Server
	home := "https://" + product.Repository
	owner := path.Base(path.Dir(product.Repository))
	entry := registryEntry{
		Schema:      "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		Name:        "io.github." + owner + "/" + s.Binary(),
		Title:       s.Title,
		Description: s.Summary,
		Version:     r.Version,
	}
	entry.Repository.URL = home
	entry.Repository.Source = "github"
	entry.Repository.Subfolder = s.Name
	for _, name := range assets.names() {
		if path.Ext(name) != ".mcpb" {
			continue
		}
		p := registryPackage{
			RegistryType: "mcpb",
			Identifier:   home + "/releases/download/" + s.AssetTag(r.Version) + "/" + name,
			FileSHA256:   fmt.Sprintf("%x", sha256.Sum256(assets[name])),
		}
		p.Transport.Type = "stdio"
		entry.Packages = append(entry.Packages, p)
	}
	return json.MarshalIndent(entry, "", "  ")
}
