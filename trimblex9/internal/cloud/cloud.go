// Package cloud is point clouds as streams, whatever file they come from.
// Lengths are metres, unless a scan's System says otherwise or its file has no unit. Axes are right-handed with z up.
package cloud

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Point is one return. Intensity and colour span 16 bits.
type Point struct {
	X, Y, Z            float64
	Intensity, R, G, B uint16
	Row, Column        int32  // in its scan's Grid, if that has one
	Station            uint16 // that saw it, or what else a LAS file gives as its source; 0 if not known
	Pulse              Pulse
	Time               uint64 // the bits of the GPS time that a LAS file gives it
}

// Source gives points in batches, and can be run again and again. A batch is
// valid only during its visit, which may change it. Every point is finite.
type Source func(ctx context.Context, visit func([]Point) error) error

// BatchSize is how many points a source gives at once, at most.
const BatchSize = 1 << 13

// Of is the source of points held in memory.
func Of(points []Point) Source {
	return func(ctx context.Context, visit func([]Point) error) error {
		for batch := range slices.Chunk(points, BatchSize) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(slices.Clone(batch)); err != nil {
				return err
			}
		}
		return nil
	}
}

// Scan is the points taken from one place.
type Scan struct {
	Points Source // in the scan's own frame
	Pose   Pose   // from that frame to the cloud's; the zero Pose changes nothing
	// Records is how many records the file declares. Some may not be points.
	Records                int64
	HasIntensity, HasColor bool
	Pulses                 Pulses
	System                 *System // nil for a local frame
	// Lattice is the one on which the file holds the points, or nil.
	Lattice *Lattice
	// Resolution is the finest step in the file's coordinates. It may be zero where Step is fine enough.
	Resolution float64
	// Unread are the headings of the columns that are not read.
	Unread []string
	Grid   Grid
	About  About
}

// Grid bounds the rows and columns of a scan's points. It is zero for a scan that has none.
type Grid struct{ Rows, Columns int32 }

// About is what a file says of a scan. What it does not say is zero.
type About struct {
	Name, Description     string
	Taken                 time.Time
	Vendor, Model, Serial string   // of the scanner
	Photos                []string // the names of those that the file embeds, which are never read
}

// Cloud is one or more scans in a common frame.
type Cloud []Scan

// Points gives every scan's points in the cloud's frame.
func (c Cloud) Points(ctx context.Context, visit func([]Point) error) error {
	for _, scan := range c {
		err := scan.Points(ctx, func(batch []Point) error {
			scan.Pose.Apply(batch)
			return visit(batch)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// HasIntensity reports whether any scan has it.
func (c Cloud) HasIntensity() bool {
	return slices.ContainsFunc(c, func(s Scan) bool { return s.HasIntensity })
}

// HasColor reports whether any scan has it.
func (c Cloud) HasColor() bool {
	return slices.ContainsFunc(c, func(s Scan) bool { return s.HasColor })
}

// DroppedPhotos says which photos the cloud's files embed, or is empty if there is none.
func (c Cloud) DroppedPhotos() string {
	const mostNamed = 50
	var names []string
	for _, s := range c {
		names = append(names, s.About.Photos...)
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > mostNamed:
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return "embedded photos are left out: " + strings.Join(names, ", ")
}

// System returns the coordinate system, or nil.
func (c Cloud) System() *System {
	if len(c) == 0 {
		return nil
	}
	return c[0].System
}

// Records returns how many records all the scans declare.
func (c Cloud) Records() (n int64) {
	for _, s := range c {
		n += s.Records
	}
	return n
}
