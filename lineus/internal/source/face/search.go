package face

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sync"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// pose is one way for a head to be held.
type pose struct {
	cascade  func() cascade
	degrees  float64 // of tilt, clockwise
	mirrored bool
	margin   float64 // how much larger its window is than the face
}

// The poses beside the upright one. The cascade bears about half of the step between two tilts.
var (
	leaning   = []pose{{cascade: frontal, degrees: -22}, {cascade: frontal, degrees: 22}}
	lolling   = []pose{{cascade: frontal, degrees: -44}, {cascade: frontal, degrees: 44}}
	inProfile = []pose{{cascade: profile, margin: 0.2}, {cascade: profile, margin: 0.2, mirrored: true}}
)

// sizes bound the sides of the faces that are sought, in pixels.
type sizes struct{ least, most float64 }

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

// searchAll searches for several poses at once.
func searchAll(img *image.NRGBA, sought sizes, poses ...pose) []Face {
	found := make([][]Face, len(poses))
	var searching sync.WaitGroup
	for i, p := range poses {
		searching.Go(func() { found[i] = search(img, p, sought) })
	}
	searching.Wait()
	return slices.Concat(found...)
}

// search finds the faces in one pose, however few windows agree on them.
func search(img *image.NRGBA, p pose, sought sizes) []Face {
	least := sought.least * (1 + p.margin)
	size := geom.Point{X: float64(img.Rect.Dx()), Y: float64(img.Rect.Dy())}
	shrunk := size.Scale(window / least)
	if min(shrunk.X, shrunk.Y) < window || max(shrunk.X, shrunk.Y) >= stride {
		return nil
	}
	base := imaging.Resize(img, int(shrunk.X), int(shrunk.Y), imaging.Box)
	base = imaging.Rotate(extended(base, int(border*min(shrunk.X, shrunk.Y))), p.degrees, color.Gray{128})
	back := geom.Rotation(p.degrees * math.Pi / 180)
	if p.mirrored {
		base = imaging.FlipH(base)
		back = back.After(geom.Scaling(-1, 1))
	}
	width, height := float64(base.Rect.Dx()), float64(base.Rect.Dy())
	if width >= stride { // a strip of a picture, with no room for a face
		return nil
	}
	table := newSums(int(height))
	var hits []Face
	for scale := 1.0; min(width, height)/scale >= window && sought.least*scale <= sought.most; scale *= sizeStep {
		scaled := imaging.Resize(base, int(width/scale), int(height/scale), imaging.Linear)
		for _, centre := range table.scan(p.cascade(), scaled) {
			fromMiddle := back.Apply(centre.Scale(scale * least / window))
			hits = append(hits, Face{size.Scale(0.5).Add(fromMiddle), sought.least * scale, 1})
		}
	}
	return slices.DeleteFunc(merged(hits), func(f Face) bool { return !complexionOf(img, f).couldBeSkin() })
}

// scan returns the centres of the windows that pass, from the picture's middle.
func (s *sums) scan(c cascade, img *image.NRGBA) (centres []geom.Point) {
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
