package svg

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
	"net/url"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

const (
	maxPictures     = 20
	leastPictureMM  = 3
	samePictureSize = 0.1 // the share by which a picture may be resized without being drawn again
)

// picture is an embedded bitmap. Its item's path is the unit square.
type picture struct {
	data   []byte
	size   geom.Point // in pixels, once upright
	opaque bool

	// How it was last drawn, in the unit square. Fitting a document draws it several times.
	drawnMM         geom.Point
	lines, hatching []geom.Stroke
	err             error
}

// image places an <image>, which must hold its data.
func (w *walker) image(n *node, f *frame) {
	if !f.visible() {
		return
	}
	header, body, _ := strings.Cut(n.attr("href"), ",")
	if !strings.HasPrefix(strings.ToLower(header), "data:") {
		w.warn.leftOut("an <image> that is in another file; embed it")
		return
	}
	if strings.Contains(strings.ToLower(header), "svg") {
		w.innerDocument(n, header, body, f)
		return
	}
	p, err := w.readPicture(n)
	if err != nil {
		w.warn.leftOut(fmt.Sprintf("an <image>, since %.200v", err))
		return
	}
	if !w.imageViewport(n, p.size, f) {
		return
	}
	it := f.item(rectangle(geom.Point{}, geom.Point{X: 1, Y: 1}, geom.Point{}))
	it.matrix = f.matrix.After(geom.Scaling(p.size.X, p.size.Y))
	it.fill = grey
	it.picture = p
	w.add(it, f)
}

func (w *walker) readPicture(n *node) (*picture, error) {
	if w.pictures[n] != nil {
		return w.pictures[n], nil
	}
	w.pictureReads++
	if w.pictureReads > maxPictures {
		return nil, fmt.Errorf("only %d are drawn", maxPictures)
	}
	data, _, err := bitmap.Inline(n.attr("href"))
	if err != nil {
		return nil, err
	}
	aspect, err := bitmap.Aspect(data) // which also checks its size
	if err != nil {
		return nil, err
	}
	p := &picture{data: data, size: geom.Point{X: aspect, Y: 1}}
	if img, _, err := image.Decode(bytes.NewReader(data)); err == nil {
		pixels := float64(img.Bounds().Dx() * img.Bounds().Dy())
		p.size = p.size.Scale(math.Sqrt(pixels / aspect))
		solid, knows := img.(interface{ Opaque() bool })
		p.opaque = knows && solid.Opaque()
	}
	w.pictures[n] = p
	return p, nil
}

// imageViewport gives f the units of an image of this size, fitted into its element, and reports whether it shows.
func (w *walker) imageViewport(n *node, natural geom.Point, f *frame) bool {
	width, hasWidth := lengthOf(n, f.across(), "width")
	height, hasHeight := lengthOf(n, f.down(), "height")
	switch {
	case !hasWidth && !hasHeight:
		width, height = natural.X, natural.Y
	case !hasWidth:
		width = height * natural.X / natural.Y
	case !hasHeight:
		height = width * natural.Y / natural.X
	}
	size := geom.Point{X: width, Y: height}
	f.matrix = f.matrix.After(geom.Translation(corner(n, f)))
	f.clipToBox(geom.Rect{Max: size})
	box := pair{"viewBox", fmt.Sprint("0 0 ", natural.X, natural.Y)}
	view, _ := viewOf(&node{attrs: []pair{box, {"preserveAspectRatio", n.attr("preserveAspectRatio")}}}, size)
	f.matrix = f.matrix.After(view)
	return width > 0 && height > 0
}

// innerDocument draws an <image> that holds another SVG, which has its own styles and names.
func (w *walker) innerDocument(n *node, header, body string, f *frame) {
	if !w.spend(len(body)) {
		return
	}
	data, _, err := bitmap.Inline(header + "," + body)
	if err != nil && !strings.Contains(header, ";base64") { // people leave the % of "100%" as it is
		text, _ := url.PathUnescape(strings.NewReplacer("%\"", "%25\"", "%'", "%25'").Replace(body))
		data = []byte(text)
	}
	root, err := readTree(data, &w.warn)
	if err != nil {
		w.warn.leftOut(fmt.Sprintf("an <image>, since %.200v", err))
		return
	}
	outer := w.names
	defer func() { w.names = outer }()
	w.names = namesIn(root)
	f.style = w.styleInPlace(root)
	natural := cmp.Or(sizeOf(root, f.fontSize), defaultViewport)
	if w.imageViewport(n, natural, f) && w.place(root, f) {
		w.inside(root, natural, f)
	}
}

// picture draws an embedded bitmap.
func (pen *pen) picture(index int, it *item) {
	side := func(v geom.Point) float64 { return pen.Scale * it.matrix.Apply(v).Dist(it.matrix.Apply(geom.Point{})) }
	size := geom.Point{X: side(geom.Point{X: 1}), Y: side(geom.Point{Y: 1})}
	lines, hatching := []geom.Stroke{geom.Rect{Max: geom.Point{X: 1, Y: 1}}.Outline()}, []geom.Stroke(nil)
	switch p := it.picture; {
	case pen.Picture == nil:
		pen.unseen.leftOut("what is in an <image>, which is drawn as its frame")
	case min(size.X, size.Y) < leastPictureMM:
		pen.unseen.leftOut(fmt.Sprintf("what is in an <image> under %d mm wide, which is drawn as its frame", leastPictureMM))
	case p.draw(size, pen.Options) != nil:
		pen.unseen.leftOut(fmt.Sprintf("what is in an <image>, which is drawn as its frame, since %.200v", p.err))
	default:
		lines, hatching = p.lines, p.hatching
	}
	place := func(strokes []geom.Stroke) []geom.Stroke {
		pen.points += geom.Points(strokes)
		return pen.shown(index, pen.Clipped(it.matrix.Moved(strokes), pen.clip(it.clip, pen.canvas)))
	}
	pen.put(it, layer.Layer{Color: layer.Black, Lines: place(lines), Hatching: place(hatching)})
	if it.picture.opaque && !it.blends {
		pen.covers.Add(&region.Cover{Area: pen.fill(index), Floor: it.floor})
	}
}

func (p *picture) draw(sizeMM geom.Point, o Options) error {
	if sizeMM.Dist(p.drawnMM) > samePictureSize*min(sizeMM.X, sizeMM.Y) {
		p.drawnMM = sizeMM
		p.lines, p.hatching, p.err = o.Picture(p.data, sizeMM)
		toSquare := geom.Scaling(1/sizeMM.X, 1/sizeMM.Y)
		toSquare.Move(p.lines)
		toSquare.Move(p.hatching)
	}
	return p.err
}
