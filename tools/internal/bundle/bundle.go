// Package bundle makes the files of one server's release: for each platform an
// archive and an MCP bundle, and once the checksums and the registry's server.json.
package bundle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

// Release is one version of one server.
type Release struct {
	Root    string // of the checkout
	Server  product.Server
	Version string
}

// Write builds the release for the platforms into dir.
func (r Release) Write(ctx context.Context, dir string, platforms []product.Platform) error {
	scratch, err := os.MkdirTemp("", "dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	native, err := r.Server.Build(r.Root, product.Host, r.Version, scratch)
	if err != nil {
		return err
	}
	declarations, err := r.Server.Declarations(ctx, native)
	if err != nil {
		return err
	}
	assets := files{}
	for _, p := range platforms {
		if err := r.pack(assets, p, declarations, scratch); err != nil {
			return err
		}
	}
	assets["server.json"], err = r.registryEntry(assets)
	if err != nil {
		return err
	}
	assets["checksums.txt"] = checksums(assets)
	for name, data := range assets {
		if err := filedir.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// files are contents by slash-separated name.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// pack adds one platform's archive and bundle to assets.
func (r Release) pack(assets files, p product.Platform, d product.Declarations, scratch string) error {
	content, err := r.programFiles(p, scratch)
	if err != nil {
		return err
	}
	stem := fmt.Sprintf("%s_%s_%s_%s", r.Server.Binary(), r.Version, p.OS, p.Arch)
	program := r.Server.Executable(p)

	bundle := maps.Clone(content)
	bundle["manifest.json"], err = r.manifest(p, d)
	if err != nil {
		return err
	}
	assets[stem+".mcpb"], err = zipped(bundle, "", program)
	if err != nil {
		return err
	}

	if err := r.addManual(content); err != nil {
		return err
	}
	if p.OS == "windows" {
		assets[stem+".zip"], err = zipped(content, stem, program)
	} else {
		assets[stem+".tar.gz"], err = tarred(content, stem, program)
	}
	return err
}

// programFiles returns the binary and the licences that must travel with it.
func (r Release) programFiles(p product.Platform, scratch string) (files, error) {
	binary, err := r.Server.Build(r.Root, p, r.Version, scratch)
	if err != nil {
		return nil, err
	}
	content := files{}
	for _, source := range []string{binary, filepath.Join(r.Root, "LICENSE")} {
		content[filepath.Base(source)], err = os.ReadFile(source)
		if err != nil {
			return nil, err
		}
	}
	content["THIRD-PARTY-NOTICES.txt"], err = r.notices(p)
	return content, err
}

// checksums has the form that `sha256sum -c` reads.
func checksums(assets files) (text []byte) {
	for _, name := range assets.names() {
		text = fmt.Appendf(text, "%x  %s\n", sha256.Sum256(assets[name]), name)
	}
	return text
}
