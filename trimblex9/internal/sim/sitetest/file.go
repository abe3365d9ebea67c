package sitetest

import (
	"context"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// File is the source of a file that holds one scan. It opens the file each time.
func File(path string) station.Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		contents, err := format.Open(f)
		if err != nil {
			return err
		}
		if len(contents.Cloud) != 1 {
			return fmt.Errorf("the file holds %d scans, not one", len(contents.Cloud))
		}
		return station.Of(contents.Cloud[0])(ctx, visit)
	}
}
