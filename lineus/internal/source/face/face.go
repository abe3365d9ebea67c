// Package face finds where faces are in a photo, so that a portrait can be framed. It does not say whose they are.
//
// It slides a boosted cascade of light-and-dark patterns (Viola and Jones) over
// the picture at many sizes. The cascade is Rainer Lienhart's, from OpenCV; its
// licence is in the data folder. It knows faces seen roughly from the front.
package face

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
	"sync"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// Face is a square from the brows to about the chin.
type Face struct {
	Centre geom.Point
	Side   float64
	Hits   int // windows that agree on it
}

const (
	// Sizes are shares of the side of a square of the picture's area.
	smallest       = 1.0 / 11
	smallestTilted = 1.0 / 8
	large          = 0.4

	sizeStep = 1.12
	// border lets a face that fills the picture be seen whole, as a share of the shorter side.
	border      = 0.15
	tiltDegrees = 22

	// Chance patterns get a few hits. A small face needs more than a large one,
	// since there are more places for it; one beside a sure face needs fewer.
	sureHits, tiltedHits, companionHits, largeHits = 11, 11, 6, 3
)

func (f Face) overlaps(other Face) bool {
	return f.Centre.Dist(other.Centre) < max(f.Side, other.Side)/2
}

// Find returns the faces in a picture, the surest first.
func Find(img *image.NRGBA) []Face {
	side := math.Sqrt(float64(img.Rect.Dx() * img.Rect.Dy()))
	var upright, left, right []Face
	var searches sync.WaitGroup
	searches.Go(func() { left = search(img, smallestTilted*side, -tiltDegrees) })
	searches.Go(func() { right = search(img, smallestTilted*side, tiltDegrees) })
	upright = search(img, smallest*side, 0)
	searches.Wait()
	// A face that is seen upright keeps that place and size.
	tilted := slices.DeleteFunc(merged(append(left, right...)), func(f Face) bool {
		return f.Hits < tiltedHits && f.Side < large*side || slices.ContainsFunc(upright, func(other Face) bool {
			return other.Hits >= companionHits && other.overlaps(f)
		})
	})
	faces := merged(append(upright, tilted...))
	if !slices.ContainsFunc(faces, func(f Face) bool { return f.Hits >= sureHits || f.Side >= large*side }) {
		return nil
	}
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(b.Hits, a.Hits) })
	return append(faces[:1], slices.DeleteFunc(faces[1:], func(f Face) bool { return f.Hits < companionHits })...)
}

// extended returns a picture with its edges carried outwards.
func extended(img *image.NRGBA, by int) *image.NRGBA {
	size := img.Rect.Size()
	wide := image.NewNRGBA(image.Rect(0, 0, size.X+2*by, size.Y+2*by))
	for y := range wide.Rect.Dy() {
		for x := range wide.Rect.Dx() {
			wide.SetNRGBA(x, y, img.NRGBAAt(min(max(x-by, 0), size.X-1), min(max(y-by, 0), size.Y-1)))
		}
	}
	return wide
}

// search finds faces of at least some pixels a side that are tilted clockwise by some degrees.
func search(img *image.NRGBA, least, degrees float64) []Face {
	size := geom.Point{X: float64(img.Rect.Dx()), Y: float64(img.Rect.Dy())}
	shrunk := size.Scale(window / least)
	if min(shrunk.X, shrunk.Y) < window || max(shrunk.X, shrunk.Y) >= stride {
		return nil
	}
	base := imaging.Resize(img, int(shrunk.X), int(shrunk.Y), imaging.Box)
	base = imaging.Rotate(extended(base, int(border*min(shrunk.X, shrunk.Y))), degrees, color.Gray{128})
	width, height := float64(base.Rect.Dx()), float64(base.Rect.Dy())
	back := geom.Rotation(degrees * math.Pi / 180)
	if width >= stride { // a strip of a picture, with no room for a face
		return nil
	}
	corners := stride * (int(height) + 1)
	table := &sums{make([]uint32, corners), make([]uint32, corners)}
	var hits []Face
	for scale := 1.0; min(width, height)/scale >= window; scale *= sizeStep {
		for _, centre := range table.scan(imaging.Resize(base, int(width/scale), int(height/scale), imaging.Linear)) {
			fromMiddle := back.Apply(centre.Scale(scale * least / window))
			hits = append(hits, Face{size.Scale(0.5).Add(fromMiddle), least * scale, 1})
		}
	}
	return slices.DeleteFunc(merged(hits), func(f Face) bool { return f.Hits < largeHits || !couldBeSkin(img, f) })
}

// couldBeSkin rules out a face that is plainly green or blue, or mostly the blank paper between a drawing's
// marks. Skin of every tone is on the red side of grey.
func couldBeSkin(img *image.NRGBA, f Face) bool {
	const steps, leastCast = 4, 1.25 // allows for cold light
	const samples, paperLevel = (2*steps + 1) * (2*steps + 1), 250
	var red, green, blue float64
	blank := 0
	for i := -steps; i <= steps; i++ {
		for j := -steps; j <= steps; j++ {
			p := f.Centre.Add(geom.Point{X: float64(i), Y: float64(j)}.Scale(f.Side / (4 * steps)))
			c := img.NRGBAAt(int(p.X), int(p.Y))
			red += float64(c.R)
			green += float64(c.G)
			blue += float64(c.B)
			if min(c.R, c.G, c.B) >= paperLevel {
				blank++
			}
		}
	}
	return max(green, blue) <= leastCast*red && blank < samples/2
}

// scan returns the centres of the windows that pass, from the picture's middle.
func (s *sums) scan(img *image.NRGBA) (centres []geom.Point) {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	grey := bitmap.Grey(img)
	for y := range height {
		var levels, squares uint32
		for x := range width {
			level := uint32(grey.Pix[y*width+x])
			levels += level
			squares += level * level
			above := y*stride + x + 1
			s.levels[above+stride] = s.levels[above] + levels
			s.squares[above+stride] = s.squares[above] + squares
		}
	}
	// One window in four is tried first. Near a face it gets some way, and only then are its neighbours tried.
	const promising = 3
	c := trained()
	for y := 0; y <= height-window; y += 2 {
		for x := 0; x <= width-window; x += 2 {
			if c.passed(s, y*stride+x) < promising {
				continue
			}
			for _, at := range []image.Point{{x, y}, {x + 1, y}, {x, y + 1}, {x + 1, y + 1}} {
				if at.X <= width-window && at.Y <= height-window && c.passed(s, at.Y*stride+at.X) == len(c) {
					centres = append(
						centres,
						geom.Point{X: float64(2*at.X + window - width), Y: float64(2*at.Y + window - height)}.Scale(0.5),
					)
				}
			}
		}
	}
	return centres
}

// merged averages the hits that are on one face, and drops a face that lies within a surer one.
func merged(hits []Face) (faces []Face) {
	const sameSpot, sameSize = 0.3, 1.6
	for _, hit := range hits {
		i := slices.IndexFunc(faces, func(f Face) bool {
			lesser := min(f.Side, hit.Side)
			return f.Centre.Dist(hit.Centre) < sameSpot*lesser && max(f.Side, hit.Side) < sameSize*lesser
		})
		if i < 0 {
			faces = append(faces, hit)
			continue
		}
		f := &faces[i]
		f.Hits += hit.Hits
		share := float64(hit.Hits) / float64(f.Hits)
		f.Centre = f.Centre.Lerp(hit.Centre, share)
		f.Side += share * (hit.Side - f.Side)
	}
	all := slices.Clone(faces)
	return slices.DeleteFunc(faces, func(f Face) bool {
		return slices.ContainsFunc(all, func(other Face) bool {
			return other.Hits > f.Hits && other.overlaps(f)
		})
	})
}
