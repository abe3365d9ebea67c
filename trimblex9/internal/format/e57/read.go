package e57

import (
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
)

// Magic opens every E57 file.
const Magic = "ASTM-E57"

type fileHeader struct {
	Magic            [8]byte
	Major, Minor     uint32
	Size             uint64
	XMLAt, XMLLength uint64
	PageSize         uint64
}

const maxXML = 16 << 20

type file struct {
	r    io.ReaderAt
	size int64
}

func malformed(err error) error { return fmt.Errorf("truncated or malformed: %w", err) }

// Read returns the file's scans. Records that are marked invalid are left out.
func Read(r io.ReaderAt, size int64) (c cloud.Cloud, err error) {
	f := &file{r, size}
	root, err := f.tree()
	if err != nil {
		return nil, malformed(err)
	}
	scans := root.child("data3D")
	if scans == nil {
		return nil, errors.New("it holds no scans")
	}
	var system *cloud.System
	if named := root.child("coordinateMetadata"); named != nil {
		system = crs.Described(named.Text)
	}
	for i, n := range scans.Children {
		scan, err := f.scan(n)
		if err != nil {
			return nil, malformed(fmt.Errorf("scan %d: %w", i+1, err))
		}
		scan.System = system
		scan.About = aboutOf(n)
		c = append(c, scan)
	}
	notePhotos(c, scans, root.child("images2D"))
	return c, nil
}

func (f *file) tree() (*node, error) {
	var h fileHeader
	switch err := binary.Read(newPageReader(f.r, f.size, 0), le, &h); {
	case err != nil:
		return nil, err
	case string(h.Magic[:]) != Magic || h.Major != 1 || h.PageSize != pageSize:
		return nil, errors.New("its header is not that of E57 version 1")
	case h.Size > uint64(f.size):
		return nil, fmt.Errorf("it declares %d bytes and has %d", h.Size, f.size)
	case h.XMLLength > maxXML:
		return nil, fmt.Errorf("its XML is %d bytes, over the limit of %d", h.XMLLength, maxXML)
	}
	root := new(node)
	text := io.LimitReader(newPageReader(f.r, f.size, h.XMLAt), int64(h.XMLLength))
	if err := xml.NewDecoder(text).Decode(root); err != nil {
		return nil, fmt.Errorf("its XML: %w", err)
	}
	return root, nil
}

func (f *file) scan(n *node) (cloud.Scan, error) {
	pose, ok := poseOf(n.child("pose"))
	if !ok {
		return cloud.Scan{}, errors.New("its pose is not a rotation and a shift")
	}
	points := n.child("points")
	if points != nil && points.RecordCount == 0 {
		return cloud.Scan{Points: cloud.Of(nil), Pose: pose}, nil
	}
	fields, err := fieldsOf(n)
	if err != nil {
		return cloud.Scan{}, err
	}
	if points.RecordCount < 0 || points.RecordCount > 8*f.size {
		return cloud.Scan{}, fmt.Errorf("it declares %d records in %d bytes", points.RecordCount, f.size)
	}
	return cloud.Scan{
		Pose:         pose,
		Records:      points.RecordCount,
		HasIntensity: fields.intensity != nil,
		HasColor:     fields.hasColor(),
		Grid:         fields.grid,
		Resolution:   resolution(points.child("prototype")),
		Points:       func(ctx context.Context, visit func([]cloud.Point) error) error { return f.points(ctx, n, visit) },
	}, nil
}

// resolution returns the finest step of a prototype's lengths.
func resolution(prototype *node) float64 {
	finest := cloud.Step
	for _, name := range []string{"cartesianX", "cartesianY", "cartesianZ", "sphericalRange"} {
		switch field := prototype.child(name); {
		case field == nil:
		case field.Type == "Float":
			finest = min(finest, cloud.FloatResolution)
		case field.Scale != nil:
			finest = min(finest, math.Abs(*field.Scale))
		}
	}
	return finest
}

// each visits the records of a scan.
func (f *file) each(scan *node, visit func(fields *fields, n int) error) error {
	fields, err := fieldsOf(scan)
	if err != nil {
		return err
	}
	points := scan.child("points")
	packets, err := f.packets(points, fields.count)
	if err != nil {
		return malformed(err)
	}
	return packets.records(fields.used, points.RecordCount, func(n int) error { return visit(fields, n) })
}

func (f *file) points(ctx context.Context, scan *node, visit func([]cloud.Point) error) error {
	levels, err := f.levels(ctx, scan)
	if err != nil {
		return err
	}
	out := cloud.NewBatcher(ctx, visit)
	err = f.each(scan, func(fields *fields, n int) error {
		for i := range n {
			if err := out.Add(fields.point(i, &levels)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
