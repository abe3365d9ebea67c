// Command dist builds the files of a release into dist/SERVER.
//
//	dist [-version 0.1.0] SERVER...
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/tools/internal/bundle"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

func main() {
	log.SetFlags(0)
	version := flag.String("version", "0.0.0-dev", "the version, without a v")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: dist [-version 0.1.0] SERVER...")
	}
	for _, name := range flag.Args() {
		if err := build(name, *version); err != nil {
			log.Fatal(err)
		}
	}
}

func build(name, version string) error {
	server, err := product.Find(name)
	if err != nil {
		return err
	}
	root, err := product.Root()
	if err != nil {
		return err
	}
	out := filepath.Join(root, "dist", server.Name)
	if err := os.RemoveAll(out); err != nil {
		return err
	}
	log.Println("building", out)
	release := bundle.Release{Root: root, Server: server, Version: version}
	return release.Write(context.Background(), out, server.Platforms())
}
