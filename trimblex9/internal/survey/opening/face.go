package opening

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A point belongs to the wall from this far behind its face to this far proud of it, as trim and sills are.
const (
	behind = 0.02
	proud  = 0.15
)

// coarsestM is the largest cell of a face, and so the widest spacing of points that shows an opening.
const coarsestM = 0.06

// frame gives points as x to the right, y up and z out of the wall, from the foot of the scanner's perpendicular.
type frame struct {
	right, up, out geom.Vec
	distance       float64
}

func frameOf(plane geom.Plane) frame {
	right := geom.Vec{Z: 1}.Cross(plane.Normal).Unit()
	return frame{right, plane.Normal.Cross(right), plane.Normal, plane.Distance(geom.Vec{})}
}

func (f frame) local(p geom.Vec) geom.Vec {
	return geom.Vec{X: p.Dot(f.right), Y: p.Dot(f.up), Z: p.Dot(f.out) + f.distance}
}

func (f frame) global(p geom.Vec) geom.Vec {
	return f.right.Scale(p.X).Add(f.up.Scale(p.Y)).Add(f.out.Scale(p.Z - f.distance))
}

// crossing returns where the beam to a local point passes a depth.
func (f frame) crossing(p geom.Vec, depth float64) geom.XY {
	return p.XY().Scale((f.distance - depth) / (f.distance - p.Z))
}

// spacing returns the distance between beams at a place on the wall, across and up.
func (f frame) spacing(at geom.XY, step float64) geom.XY {
	squared := at[0]*at[0] + f.distance*f.distance
	return geom.XY{squared / f.distance, (squared + at[1]*at[1]) / math.Sqrt(squared)}.Scale(step)
}

// cell counts the beams that ended on the wall here, went through, or were stopped in front.
type cell struct{ wall, through, blocked, shaded uint16 }

func (c cell) isWall() bool { return c.wall > 0 && c.wall >= c.through }

func (c cell) isBlocked() bool { return c.blocked > 0 && c.wall == 0 && c.through == 0 }

func bump(n *uint16) { *n = min(*n+1, math.MaxUint16-1) }

// face is a wall seen square on, with every beam that met or crossed it.
type face struct {
	frame
	*geom.Grid[cell]
	step   float64
	points [][3]float32 // local
	floor  *float64     // its height, if the wall stands on one
}

func (f *face) point(i int) geom.Vec {
	p := f.points[i]
	return geom.Vec{X: float64(p[0]), Y: float64(p[1]), Z: float64(p[2])}
}

func newFace(ctx context.Context, o overview, wall upright) (*face, error) {
	const finest, maxCells = 0.005, 4e6
	f := &face{frame: frameOf(wall.Plane), step: o.step}
	var xs, ys, spacings []float64
	for _, p := range wall.points {
		at := f.local(p).XY()
		spacing := f.spacing(at, o.step)
		xs, ys, spacings = append(xs, at[0]), append(ys, at[1]), append(spacings, max(spacing[0], spacing[1]))
	}
	bounds := geom.Bounds{
		Min: geom.XY{geom.Quantile(xs, 0.002), geom.Quantile(ys, 0.002)},
		Max: geom.XY{geom.Quantile(xs, 0.998), geom.Quantile(ys, 0.998)},
	}
	if y, ok := f.floorBefore(o.sample, bounds); ok {
		f.floor = &y
		bounds.Min[1] = y - underFloorM
	}
	size := min(coarsestM, max(finest, 1.2*geom.Quantile(spacings, 0.9)))
	f.Grid = geom.GridOver[cell](bounds.Grown(size), max(size, math.Sqrt(bounds.Size()[0]*bounds.Size()[1]/maxCells)))
	err := o.source(ctx, func(points []geom.Vec) error {
		for i := range points {
			f.add(f.local(points[i]))
		}
		return nil
	})
	if f.floor != nil {
		f.closeFloor()
	}
	return f, err
}

func (f *face) add(p geom.Vec) {
	if !(p.Z < f.distance-0.01) {
		return
	}
	crossed := f.At(f.crossing(p, 0))
	switch {
	case crossed == nil:
		return
	case p.Z < -behind:
		bump(&crossed.through)
	case p.Z > proud:
		bump(&crossed.blocked)
	default:
		bump(&crossed.shaded)
		if under := f.At(p.XY()); under != nil {
			bump(&under.wall)
		}
	}
	f.points = append(f.points, [3]float32{float32(p.X), float32(p.Y), float32(p.Z)})
}

// gaps returns the largest rectangles that hold no wall and were mostly in the scanner's sight, largest first.
func (f *face) gaps() []geom.Bounds {
	const most, smallest = 12, 0.2 // m
	free := make([]bool, len(f.Cells))
	for i, c := range f.Cells {
		free[i] = !c.isWall()
	}
	var gaps []geom.Bounds
	for range most {
		x0, y0, w, h := largestRectangle(free, f.W, int(math.Ceil(smallest/f.Cell)))
		if w == 0 {
			break
		}
		blocked := 0
		for y := y0; y < y0+h; y++ {
			for i := y*f.W + x0; i < y*f.W+x0+w; i++ {
				free[i] = false
				if f.Cells[i].isBlocked() {
					blocked++
				}
			}
		}
		if 2*blocked < w*h {
			gaps = append(gaps, geom.Bounds{Min: f.Centre(y0*f.W + x0), Max: f.Centre((y0+h-1)*f.W + x0 + w - 1), Filled: true})
		}
	}
	return gaps
}

// largestRectangle returns the largest block of free cells with both sides at least shortest, or one of no width.
func largestRectangle(free []bool, width, shortest int) (x0, y0, w, h int) {
	heights := make([]int, width+1) // of the free cells down from this row; the last stays 0
	var rising []int
	for y := range len(free) / width {
		rising = rising[:0]
		for x := range heights {
			if x < width && free[y*width+x] {
				heights[x]++
			} else {
				heights[x] = 0
			}
			for len(rising) > 0 && heights[rising[len(rising)-1]] >= heights[x] {
				height, left := heights[rising[len(rising)-1]], 0
				rising = rising[:len(rising)-1]
				if len(rising) > 0 {
					left = rising[len(rising)-1] + 1
				}
				if min(x-left, height) >= shortest && (x-left)*height > w*h {
					x0, y0, w, h = left, y+1-height, x-left, height
				}
			}
			rising = append(rising, x)
		}
	}
	return x0, y0, w, h
}
