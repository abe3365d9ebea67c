package format

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Converted describes a file that Convert wrote.
type Converted struct {
	cloud.Extent
	From      string   `json:"from"`
	Scans     int      `json:"scans"`
	Dropped   int64    `json:"dropped" desc:"Records that were missed beams or marked invalid."`
	Intensity bool     `json:"intensity"`
	Color     bool     `json:"color"`
	Warnings  []string `json:"warnings"`
}

// Convert streams the contents through a writer, reporting points read so far.
func Convert(ctx context.Context, in Contents, write Writer, out io.WriterAt, progress func(done, total float64)) (Converted, error) {
	counted, done, total := slices.Clone(in.Cloud), 0, float64(in.Records())
	for i, scan := range in.Cloud {
		counted[i].Points = func(ctx context.Context, visit func([]cloud.Point) error) error {
			return scan.Points(ctx, func(batch []cloud.Point) error {
				done += len(batch)
				progress(min(float64(done), total), total)
				return visit(batch)
			})
		}
	}
	extent, err := write(ctx, out, counted)
	c := Converted{Extent: extent, From: in.Kind, Scans: len(counted), Intensity: in.HasIntensity(), Color: in.HasColor()}
	if in.TZF == nil {
		c.Dropped = in.Records() - extent.Points
		return c, err
	}
	if !in.TZF.Levelled {
		c.Warnings = append(c.Warnings, "the scan has no valid levelling rotation, so its points are not levelled")
	}
	if extent.Points != in.TZF.Declared {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the scan declares %d points and holds %d: it is damaged, so download it again", in.TZF.Declared, extent.Points))
	}
	return c, err
}
