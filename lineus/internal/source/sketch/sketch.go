// Package sketch turns a photo into a drawing that a pen can make in a few
// minutes: outlines, solid darks and hatched mid-tones.
//
// It works as a portrait artist with a coarse pen would. It frames the head, if
// there is one, and tells the subject from the ground behind it. Lines and
// solids go where the picture is darker than its close surroundings, as eyes,
// brows and the edge of the hair are; hatching goes where it is dark over a wide
// area. Both are judged by ratios of light, and against the subject's own range,
// so neither the exposure nor the tone of the skin decides how much is drawn.
// Last, what touches is linked, and the faintest strokes are left out until the
// drawing is within its allowance of lifts and time.
package sketch

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"math"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/face"
)

// Options shape a sketch. The tags hold the defaults.
type Options struct {
	Crop       json.RawMessage `json:"crop,omitempty"`
	Detail     float64         `json:"detail" default:"1" min:"0.25" max:"4"`
	Darkness   float64         `json:"darkness" default:"1" min:"0" max:"2"`
	Tones      int             `json:"tones" default:"2" min:"0" max:"2"`
	Background bool            `json:"background" default:"false"`
	Turn       *bool           `json:"turn,omitempty"`
}

// Defaults returns the options that their tags give.
func Defaults() Options { return Options{Detail: 1, Darkness: 1, Tones: 2} }

const (
	// PhotoSide is the most pixels that are kept of a photo's longer side.
	PhotoSide = 1600
	// finest is the working resolution in pixels to the millimetre, and mostPixels bounds it for large drawings.
	finest, mostPixels = 7.0, 300_000
	// largestMM is the side beyond which a drawing is only enlarged.
	largestMM = 250
)

// Sketch is a photo, framed and ready to be drawn at any size.
type Sketch struct {
	// Faces is how many it was framed round.
	Faces int
	// Cropped says that part of the photo was left out unasked.
	Cropped bool
	// Turned says that it should be laid on its side.
	Turned bool

	options Options
	photo   *image.NRGBA
	faces   []face.Face // in the photo's pixels
}

// New reads an image and frames it for a room of these proportions.
func New(data []byte, room geom.Point, o Options) (*Sketch, error) {
	photo, size, err := bitmap.Reduced(data, PhotoSide)
	if err != nil {
		return nil, err
	}
	s := &Sketch{options: o, photo: photo}
	return s, s.frame(room, size)
}

// Size returns the width and height of the upright drawing, whose longer side is 1.
func (s *Sketch) Size() geom.Point {
	size := sizeOf(s.photo)
	return size.Scale(1 / max(size.X, size.Y))
}

// SmallestFace returns the width of the least of its faces, on the scale of Size. With none it is infinite.
func (s *Sketch) SmallestFace() float64 {
	size := sizeOf(s.photo)
	least := math.Inf(1)
	for _, f := range s.faces {
		least = min(least, f.Side/max(size.X, size.Y))
	}
	return least
}

func sizeOf(img image.Image) geom.Point {
	return geom.Point{X: float64(img.Bounds().Dx()), Y: float64(img.Bounds().Dy())}
}

// Draw returns the strokes, within Size, that suit a drawing whose longer side is so many millimetres.
func (s *Sketch) Draw(ctx context.Context, longSideMM float64) ([]geom.Stroke, error) {
	longSideMM = clamp(longSideMM, 1, largestMM)
	e := s.setUp(s.Size().Scale(longSideMM))
	strokes, err := e.draw(ctx)
	if err == nil && len(strokes) == 0 {
		err = errors.New("the picture is too flat, or its box too small, to give any lines")
	}
	geom.Scaling(1/longSideMM, 1/longSideMM).Move(strokes)
	return strokes, err
}

// easel is the photo at its size on paper, with what is known of it.
type easel struct {
	Options
	perMM   float64 // pixels
	sizeMM  geom.Point
	colours *image.NRGBA
	faces   []face.Face // in pixels
	light   field       // the logarithm of the brightness
	subject field       // 1 on the subject, 0 on the ground behind it
	shade   field       // from 0 where the subject is lit to 1 where it is darkest

	standsOut bool // there is no face, but its colours tell the subject from a busy ground
}

func (s *Sketch) setUp(sizeMM geom.Point) *easel {
	e := &easel{Options: s.options, sizeMM: sizeMM, perMM: min(finest, math.Sqrt(mostPixels/(sizeMM.X*sizeMM.Y)))}
	pixels := sizeMM.Scale(e.perMM)
	e.colours = imaging.Resize(s.photo, max(int(pixels.X), 1), max(int(pixels.Y), 1), imaging.CatmullRom)
	scale := pixels.X / sizeOf(s.photo).X
	for _, f := range s.faces {
		e.faces = append(e.faces, face.Face{Centre: f.Centre.Scale(scale), Side: f.Side * scale})
	}
	e.light = e.logLight()
	e.subject = e.findSubject()
	e.shade = e.findShade()
	return e
}

// logLight makes equal ratios of brightness equal steps. A little is added
// first, in proportion to the subject's own brightness, or noise in the blacks would count most.
func (e *easel) logLight() field {
	const veil, leastVeil = 0.3, 6
	red, green, blue := 0.3, 0.59, 0.11
	if len(e.faces) > 0 { // as through a green filter, which brings out lips
		red, green, blue = 0.12, 0.76, 0.12
	}
	levels := newField(e.colours.Rect.Dx(), e.colours.Rect.Dy())
	for i := range levels.v {
		p := e.colours.Pix[4*i:]
		levels.v[i] = red*float64(p[0]) + green*float64(p[1]) + blue*float64(p[2])
	}
	added := max(veil*levels.quantiles(func(i int) bool { return e.inFocus(levels.centre(i)) })(0.6), leastVeil)
	return levels.derive(func(i int) float64 { return math.Log(levels.v[i] + added) })
}

// inFocus reports whether a pixel is where contrast is set: within a face, or else in the middle of the picture.
func (e *easel) inFocus(p geom.Point) bool {
	if len(e.faces) > 0 {
		return e.fromFace(p) < 1
	}
	const middle = 0.42
	size := e.sizeMM.Scale(e.perMM)
	return math.Hypot(p.X/size.X-0.5, p.Y/size.Y-0.5) < middle
}

// fromFace measures from the nearest face's centre; it is 1 on an oval round the features.
func (e *easel) fromFace(p geom.Point) float64 {
	const halfWidth, halfHeight, drop = 0.34, 0.42, 0.05 // in face sides
	nearest := math.Inf(1)
	for _, f := range e.faces {
		d := p.Sub(f.Centre).Scale(1 / f.Side)
		nearest = min(nearest, geom.Point{X: d.X / halfWidth, Y: (d.Y - drop) / halfHeight}.Dist(geom.Point{}))
	}
	return nearest
}
