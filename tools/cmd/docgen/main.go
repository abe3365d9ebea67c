// Command docgen rewrites each server's tool and settings reference.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/tools/internal/product"
	"github.com/devicemcp/devicemcp/tools/internal/reference"
)

func main() {
	log.SetFlags(0)
	root, err := product.Root()
	if err != nil {
		log.Fatal(err)
	}
	for _, server := range product.Servers {
		if err := document(root, server); err != nil {
			log.Fatal(err)
		}
	}
}

func document(root string, server product.Server) error {
	scratch, err := os.MkdirTemp("", "docgen")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary, err := server.Build(root, product.Host, "devel", scratch)
	if err != nil {
		return err
	}
	declarations, err := server.Declarations(context.Background(), binary)
	if err != nil {
		return err
	}
	pages, err := reference.Pages(server, declarations)
	if err != nil {
		return err
	}
	for path, text := range pages {
		if err := filedir.WriteFile(filepath.Join(root, path), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
