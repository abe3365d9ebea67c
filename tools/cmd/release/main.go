// Command release makes a server's release commit and tag from the head of main.
//
//	release lineus 0.1.0
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/devicemcp/devicemcp/tools/internal/product"
	"github.com/devicemcp/devicemcp/tools/internal/release"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: release SERVER VERSION")
	}
	server, err := product.Find(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	root, err := product.Root()
	if err != nil {
		log.Fatal(err)
	}
	version := strings.TrimPrefix(os.Args[2], "v")
	if err := release.Tag(root, server, version); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Tagged. To publish: git push origin %s\n", server.Tag(version))
}
