package face

import (
	"image"
	"math"
	"slices"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// People in a group lean on each other and look at each other, so the search from the front misses some, and a
// portrait would be cropped without them. One sure face says how large the others are, how high, and in what
// light. That leaves few enough places to try every pose, and to believe fewer windows.

// A companion's size and place, in sides of a sure face.
const (
	leastCompanion, mostCompanion = 0.75, 1.5
	companionReach                = 2.5 // above or below it
)

// withCompanions adds to some faces, the surest first, those that keep them company. hints is what has been seen so far.
func withCompanions(img *image.NRGBA, faces, hints []Face) []Face {
	model := faces[0]
	sought := sizes{leastCompanion * model.Side, mostCompanion * model.Side}
	top := max(int(model.Centre.Y-companionReach*model.Side), 0)
	band := imaging.Crop(img, image.Rect(0, top, img.Rect.Dx(), int(model.Centre.Y+companionReach*model.Side)))
	hints = slices.DeleteFunc(
		slices.Clone(hints),
		func(f Face) bool { return f.Side < sought.least || f.Side > sought.most },
	)
	for _, f := range searchAll(band, sought, slices.Concat(lolling, inProfile)...) {
		f.Centre = f.Centre.Add(geom.Point{Y: float64(top)})
		hints = append(hints, f)
	}
	hints = merged(hints)
	slices.SortStableFunc(hints, surestFirst)

	skin := complexionOf(img, model)
	for _, f := range hints {
		likely := f.Sure() || f.Hits >= companionHits && skin.inSameLight(complexionOf(img, f))
		if likely && !slices.ContainsFunc(faces, f.isOn) {
			faces = append(faces, f)
		}
	}
	return faces
}

// isOn reports whether a find lies on another's head or, unless it is sure, on the chest below.
func (f Face) isOn(other Face) bool {
	const halfHead = 0.8 // in face sides, with the hair and ears
	d := f.Centre.Sub(other.Centre).Scale(1 / other.Side)
	return math.Hypot(d.X, d.Y) < halfHead || !f.Sure() && d.Y > 0 && math.Abs(d.X) < halfHead
}
