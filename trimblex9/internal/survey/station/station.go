// Package station reduces a scan to what the survey needs of it: small patches of surface,
// and how far the scanner saw in each direction. Everything is in the scan's own frame,
// with the scanner at the origin and z within MaxTilt of straight up.
package station

import (
	"math"
	"unsafe"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// PatchSize is the edge, in metres, of the cube whose points make one patch.
const PatchSize = 0.1

// Station is a prepared scan. It is never changed, so it is safe for concurrent use.
type Station struct {
	Points  int64   // in the scan
	Step    float64 // radians between neighbouring points, estimated from their density
	Patches []Patch // in the order of a k-d tree, so evenly spaced ones spread evenly over the surfaces
	// Dated says that an earlier version prepared it. It serves, but lacks narrow surfaces such as door jambs.
	Dated bool
	depth depthMap
}

// Bytes returns the memory that the station holds.
func (s *Station) Bytes() int64 {
	return int64(len(s.Patches))*int64(unsafe.Sizeof(Patch{})) + 2*int64(len(s.depth))
}

// Spacing returns the distance between the scan's points on a patch, allowing for its slant.
func (s *Station) Spacing(p *Patch) float64 {
	at := p.Position()
	r := at.Len()
	if p.Kind() < Smooth {
		return r * s.Step
	}
	return r * s.Step / math.Sqrt(max(0.01, -at.Dot(p.Normal())/r))
}

// Kind says what the points in and around a patch look like.
type Kind uint8

// The kinds. Smooth and Flat patches have a normal.
const (
	Sparse Kind = iota // too few points to tell
	Rough              // foliage, clutter, edges
	Smooth
	Flat // a plane good enough to register on
)

// Patch stands for the points in one cube.
type Patch struct {
	at        [3]float32
	normal    [3]int16
	surface   uint16
	thickness uint8 // 0.1 mm
	flags     uint8 // the kind, and above it the axis on which the k-d tree splits here
}

// Position returns the patch's centre, which on a flat patch lies in the fitted plane.
func (p *Patch) Position() geom.Vec {
	return geom.Vec{X: float64(p.at[0]), Y: float64(p.at[1]), Z: float64(p.at[2])}
}

// Normal returns the unit normal on the scanner's side.
func (p *Patch) Normal() geom.Vec {
	return geom.Vec{X: float64(p.normal[0]), Y: float64(p.normal[1]), Z: float64(p.normal[2])}.Scale(1.0 / math.MaxInt16)
}

// Thickness returns the RMS scatter of a flat patch about its plane.
func (p *Patch) Thickness() float64 { return float64(p.thickness) * 1e-4 }

// Surface returns the number of the plane surface that the patch is part of, or 0 if it is part of none.
func (p *Patch) Surface() int { return int(p.surface) }

// Kind returns the patch's kind.
func (p *Patch) Kind() Kind { return Kind(p.flags & 3) }

// Upright reports whether the patch is a surface within 17° of vertical.
func (p *Patch) Upright() bool { return p.Kind() >= Smooth && math.Abs(p.rise()) < 0.3 }

// Level reports whether the patch is a floor or ceiling within 26° of horizontal.
func (p *Patch) Level() bool { return p.Kind() >= Smooth && math.Abs(p.rise()) > 0.9 }

// rise returns the normal's z.
func (p *Patch) rise() float64 { return float64(p.normal[2]) * (1.0 / math.MaxInt16) }

func newPatch(at geom.Vec, plane geom.Plane, kind Kind) Patch {
	n := plane.Facing(geom.Vec{}).Normal.Scale(math.MaxInt16)
	return Patch{
		at:        [3]float32{float32(at.X), float32(at.Y), float32(at.Z)},
		normal:    [3]int16{int16(math.Round(n.X)), int16(math.Round(n.Y)), int16(math.Round(n.Z))},
		thickness: uint8(min(255, math.Round(plane.Thickness*1e4))),
		flags:     uint8(kind),
	}
}
