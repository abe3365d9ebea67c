package export

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	midGrey    = 128 * 257
	maxTiltDeg = 5
	maxRangeM  = 400
)

// input is an open scan whose points all have an intensity, repeated as their colour.
type input struct {
	io.Closer
	file     *tzf.File
	points   cloud.Source
	greys    string  // where the intensity is from
	askedRad float64 // how far round the scan was to sweep
}

func (s *Exports) open(ctx context.Context, scanID, intensity string) (*input, error) {
	file, closer, err := s.Catalogue.Open(ctx, scanID)
	if err != nil {
		return nil, err
	}
	in := &input{Closer: closer, file: file, greys: "none: 128 throughout"}
	var preview *image.Gray
	measured := intensity != "none"
	if intensity == "preview" || measured && !file.HasIntensity {
		preview, err = s.Catalogue.Picture(ctx, scanID)
		measured = err == nil
	}
	switch absent := api.NotFound.Is(err) || api.DecodeFailed.Is(err); {
	case absent && intensity == "preview":
		return nil, errors.Join(
			api.DecodeFailed.Errorf("the scan has no readable preview to take intensity from"),
			closer.Close(),
		)
	case err != nil && !absent:
		return nil, errors.Join(err, closer.Close())
	case preview != nil:
		in.greys = "the preview"
	case measured:
		in.greys = "the scan file"
	}
	in.points = func(ctx context.Context, visit func([]cloud.Point) error) error {
		return s.Catalogue.Points(scanID, file, preview)(ctx, func(batch []cloud.Point) error {
			for i := range batch {
				p := &batch[i]
				if !measured {
					p.Intensity = midGrey
				}
				p.R, p.G, p.B = p.Intensity, p.Intensity, p.Intensity
			}
			return visit(batch)
		})
	}
	return in, nil
}

// write stores the points in e.Format, and fills in the rest of e.
func (in *input) write(ctx context.Context, f *os.File, placed placement, e *api.Export, progress func(float64)) error {
	written, err := format.Named(e.Format)
	if err != nil {
		return err
	}
	write := written.Write
	var read, farthest2 float64
	total := float64(max(in.file.Declared, 1))
	if e.Format == "las" {
		write = writeLAS
		total *= 2
	}
	scan := cloud.Scan{
		Pose:         placed.pose,
		System:       placed.system,
		Records:      in.file.Declared,
		HasColor:     e.Format == "ply",
		HasIntensity: e.Format != "ply",
	}
	scan.Points = func(ctx context.Context, visit func([]cloud.Point) error) error {
		return in.points(ctx, func(batch []cloud.Point) error {
			for _, p := range batch {
				farthest2 = max(farthest2, p.X*p.X+p.Y*p.Y+p.Z*p.Z)
			}
			read += float64(len(batch))
			progress(read / total)
			return visit(batch)
		})
	}
	extent, err := write(ctx, f, cloud.Cloud{scan})
	if err != nil {
		return err
	}
	e.PointCount = extent.Points
	e.BoundsM = api.Bounds{Min: extent.Min, Max: extent.Max}
	e.Pose = placed.matrix
	e.CRS = placed.crs
	swept, err := in.file.Coverage(ctx, in.askedRad)
	if err != nil {
		return err
	}
	sweep := report.Check{Name: "sweep", OK: swept.Whole(), Detail: "the points cover " + swept.String()}
	e.Checks = slices.Concat(in.checks(extent.Points, math.Sqrt(farthest2)), []report.Check{sweep}, placed.checks)
	e.Bytes, err = f.Seek(0, io.SeekEnd)
	return err
}

// writeLAS reads the points twice, so as to put the offsets at the least corner.
func writeLAS(ctx context.Context, w io.WriterAt, c cloud.Cloud) (extent cloud.Extent, err error) {
	if err := c.Points(ctx, func(batch []cloud.Point) error { extent.Add(batch); return nil }); err != nil {
		return extent, err
	}
	return las.WriteOn(ctx, w, c, new(cloud.LatticeAt(extent.Min)))
}

func (in *input) checks(points int64, farthestM float64) []report.Check {
	tiltDeg := math.Acos(min(1, in.file.Level[2][2])) / geom.Degree
	levelled := report.Check{
		Name:  "levelled",
		OK:    in.file.Levelled && tiltDeg < maxTiltDeg,
		Value: new(geom.Round(tiltDeg, 3)),
		Unit:  "deg",
	}
	if !in.file.Levelled {
		levelled.Detail = "the scan has no valid levelling rotation"
	}
	return []report.Check{
		{
			Name:   "point_count",
			OK:     points == in.file.Declared,
			Value:  new(float64(points)),
			Detail: fmt.Sprintf("the scan declares %d", in.file.Declared),
		},
		levelled,
		{Name: "coordinates", OK: farthestM <= maxRangeM, Value: new(geom.Round(farthestM, 3)), Unit: "m"},
		{Name: "intensity", OK: true, Detail: in.greys},
	}
}
