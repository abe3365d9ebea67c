package sketch

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/face"
)

// A head with its hair and neck, from its face's centre, in face sides.
var head = geom.Rect{Min: geom.Point{X: -0.72, Y: -0.95}, Max: geom.Point{X: 0.72, Y: 0.9}}

const (
	// bystander is the size, beside the largest face, under which a face is not part of the portrait.
	bystander = 0.55
	// leastFacePixels is the side of the smallest face that has enough detail for a portrait.
	leastFacePixels = 32
	// worthTurning is how much larger a drawing must be on its side.
	worthTurning = 1.1
	// shareAbove is how much of any spare height goes above the head. The rest shows the shoulders.
	shareAbove = 0.15
)

// frame crops the photo and decides whether to turn it. original is its size before it was reduced.
func (s *Sketch) frame(room geom.Point, original image.Point) error {
	asked := strings.Trim(string(s.options.Crop), `"`)
	automatic := asked == "" || asked == "true" || asked == "auto"
	if !automatic && asked != "false" {
		box, err := readCrop(s.options.Crop, geom.Point{X: float64(original.X), Y: float64(original.Y)})
		if err != nil {
			return err
		}
		size := sizeOf(s.photo)
		s.crop(geom.Scaling(size.X, size.Y).Bounds(box))
	}
	s.faces = face.Find(s.photo)
	largest := 0.0
	for _, f := range s.faces {
		largest = max(largest, f.Side)
	}
	s.faces = slices.DeleteFunc(
		s.faces,
		func(f face.Face) bool { return f.Side < max(bystander*largest, leastFacePixels) },
	)
	s.Faces = len(s.faces)

	whole := geom.Rect{Max: sizeOf(s.photo)}
	wanted := whole
	if automatic && slices.ContainsFunc(s.faces, face.Face.Sure) {
		wanted = s.heads().Intersect(whole)
	}
	sideways := geom.Point{X: room.Y, Y: room.X}
	if s.options.Turn != nil && *s.options.Turn && fit(wanted, sideways) > worthTurning*fit(wanted, room) {
		s.Turned = true
		room = sideways
	}
	if shown := filling(wanted, room, whole); shown != whole {
		s.Cropped = true
		s.crop(shown)
	}
	return nil
}

func (s *Sketch) heads() geom.Rect {
	var all geom.Extent
	for _, f := range s.faces {
		all.Add(f.Centre.Add(head.Min.Scale(f.Side)), f.Centre.Add(head.Max.Scale(f.Side)))
	}
	return all.Rect
}

// fit returns the scale at which a box fills a room.
func fit(box geom.Rect, room geom.Point) float64 {
	return min(room.X/box.Size().X, room.Y/box.Size().Y)
}

// filling grows a box towards a room's proportions, as far as the photo goes.
func filling(box geom.Rect, room geom.Point, photo geom.Rect) geom.Rect {
	spare := room.Scale(1 / fit(box, room)).Sub(box.Size())
	box.Min = box.Min.Sub(geom.Point{X: spare.X / 2, Y: spare.Y * shareAbove})
	box.Max = box.Max.Add(geom.Point{X: spare.X / 2, Y: spare.Y * (1 - shareAbove)})
	const halfPixel = 0.5
	return box.Grow(halfPixel).Intersect(photo)
}

func (s *Sketch) crop(box geom.Rect) {
	corner := image.Pt(int(box.Min.X), int(box.Min.Y))
	end := image.Pt(max(int(box.Max.X), corner.X+1), max(int(box.Max.Y), corner.Y+1))
	s.photo = imaging.Crop(s.photo, image.Rectangle{corner, end})
	for i := range s.faces {
		s.faces[i].Centre = s.faces[i].Centre.Sub(geom.Point{X: float64(corner.X), Y: float64(corner.Y)})
	}
}

// readCrop returns [x, y, w, h] as shares of a picture's sides. They are pixels unless all are at most 1.
func readCrop(value json.RawMessage, size geom.Point) (geom.Rect, error) {
	var n []float64
	if json.Unmarshal(value, &n) != nil || len(n) != 4 {
		return geom.Rect{}, errors.New("crop must be false, or [x, y, w, h] in pixels or in shares of the picture's sides")
	}
	box := geom.Rect{Min: geom.Point{X: n[0], Y: n[1]}, Max: geom.Point{X: n[0] + n[2], Y: n[1] + n[3]}}
	if slices.Max(n) > 1 {
		box.Min = geom.Point{X: box.Min.X / size.X, Y: box.Min.Y / size.Y}
		box.Max = geom.Point{X: box.Max.X / size.X, Y: box.Max.Y / size.Y}
	}
	box = box.Intersect(geom.Rect{Max: geom.Point{X: 1, Y: 1}})
	if box.Size().X*size.X < 1 || box.Size().Y*size.Y < 1 {
		return box, fmt.Errorf("crop is %v, which holds none of the picture's %g by %g pixels", n, size.X, size.Y)
	}
	return box, nil
}
