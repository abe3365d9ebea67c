package diagram

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const tripodHeight = 1.65 // m, to the top of the scanner

// Proposal draws the next station on the part of a preview that it concerns. Where the scan saw ground
// at the marker, the tripod is to scale and its distance is returned.
func Proposal(
	preview image.Image,
	view station.View,
	scan *station.Station,
	p report.Proposal,
) (image.Image, *float64) {
	w := window{view: view, marker: geom.XY{float64(p.Marker.X), float64(p.Marker.Y)}}
	t := tripod{foot: w.marker, height: float64(view.Height) / 9}
	var distance *float64
	if foot, ok := scan.Ground(view.Direction(w.marker[0], w.marker[1])); ok {
		_, top, _ := view.Pixel(foot.Add(geom.Vec{Z: tripodHeight}))
		t.height, t.toScale, distance = w.marker[1]-top, true, new(geom.Round(foot.XY().Len(), 1))
	}
	w.frame(p, t.height)

	d := newDrawing(int(w.shown.Size()[0]*w.zoom), int(w.shown.Size()[1]*w.zoom))
	d.under = w.enlarge(preview, d.width, d.height)
	d.frame = geom.Bounds{Max: geom.XY{float64(d.width), float64(d.height)}}.Grown(-8)
	for _, b := range p.Boxes {
		corners := ring(w.box(b))
		outlined(d, kindColor(b.Kind), 4, corners)
		for i, c := range corners[1:] {
			d.ink(geom.XY{corners[i].X, corners[i].Y}, geom.XY{c.X, c.Y})
		}
	}
	for _, l := range p.Labels {
		d.taken = append(d.taken, boxAt(w.at(l.X, l.Y), geom.XY{26, 26}))
	}
	t.foot, t.height = w.at(p.Marker.X, p.Marker.Y), t.height*w.zoom
	t.draw(d)
	caption := []string{"SET UP HERE"}
	if p.Marker.Label != "" {
		caption = append(caption, p.Marker.Label)
	}
	d.tag(Amber, t.foot.Add(geom.XY{0, 0.06*t.height + 6}), geom.XY{0, 1}, caption...)
	for _, l := range p.Labels {
		d.tag(kindColor(l.Kind), w.at(l.X, l.Y), geom.XY{0, -1}, l.Text)
		d.Fill(Ink, canvas.Circle(pt(w.at(l.X, l.Y)), 10))
		d.Fill(kindColor(l.Kind), canvas.Circle(pt(w.at(l.X, l.Y)), 7))
	}
	for _, b := range p.Boxes {
		if box := w.box(b); b.Text != "" {
			d.tag(kindColor(b.Kind), geom.XY{box.Centre()[0], box.Min[1]}, geom.XY{0, -1}, b.Text)
		}
	}
	return d.Image(), distance
}

// window is the part of the preview that is shown. Its columns run on past the seam.
type window struct {
	view   station.View
	marker geom.XY
	shown  geom.Bounds
	zoom   float64
}

// unwrap returns a pixel on the marker's side of the seam.
func (w *window) unwrap(x, y int) geom.XY {
	p := geom.XY{float64(x), float64(y)}
	if w.view.Dome() {
		p[0] = w.marker[0] + math.Remainder(p[0]-w.marker[0], float64(w.view.Width))
	}
	return p
}

func (w *window) corners(b report.Box) (from, to geom.XY) {
	span := w.view.Span(b.X0, b.X1)
	from = w.unwrap(b.X0+int(span/2), b.Y0).Sub(geom.XY{math.Floor(span / 2), 0})
	return from, geom.XY{from[0] + span, float64(b.Y1)}
}

func (w *window) at(x, y int) geom.XY { return w.unwrap(x, y).Sub(w.shown.Min).Scale(w.zoom) }

func (w *window) box(b report.Box) geom.Bounds {
	from, to := w.corners(b)
	return geom.Bounds{Min: from.Sub(w.shown.Min).Scale(w.zoom), Max: to.Sub(w.shown.Min).Scale(w.zoom), Filled: true}
}

// frame shows everything annotated, with enough round it to recognise the place.
func (w *window) frame(p report.Proposal, tripodPx float64) {
	var b geom.Bounds
	b.Add(w.marker)
	b.Add(w.marker.Sub(geom.XY{0, tripodPx}))
	for _, l := range p.Labels {
		b.Add(w.unwrap(l.X, l.Y))
	}
	for _, box := range p.Boxes {
		from, to := w.corners(box)
		b.Add(from)
		b.Add(to)
	}
	whole := geom.XY{float64(w.view.Width), float64(w.view.Height)}
	size := b.Grown(whole[0] / 24).Size()
	size[0] = min(whole[0], max(size[0], whole[0]*0.28))
	size[1] = min(whole[1], max(size[1], size[0]*0.62))
	w.shown = boxAt(b.Centre(), size)
	for axis := range 2 {
		if axis == 1 || !w.view.Dome() {
			w.shown.Min[axis] = min(max(w.shown.Min[axis], 0), whole[axis]-size[axis])
		}
		w.shown.Min[axis] = math.Floor(w.shown.Min[axis])
		w.shown.Max[axis] = w.shown.Min[axis] + math.Floor(size[axis])
	}
	w.zoom = min(phoneWidth/size[0], 1200/size[1])
}

func (w *window) enlarge(preview image.Image, width, height int) *image.RGBA {
	size, origin := w.shown.Size(), preview.Bounds().Min
	part := image.NewGray(image.Rect(0, 0, int(size[0]), int(size[1])))
	for y := range part.Rect.Dy() {
		for x := range part.Rect.Dx() {
			part.Set(
				x,
				y,
				preview.At(origin.X+(int(w.shown.Min[0])+x+2*w.view.Width)%w.view.Width, origin.Y+int(w.shown.Min[1])+y),
			)
		}
	}
	large := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.CatmullRom.Scale(large, large.Rect, part, part.Rect, draw.Src, nil)
	return large
}

func kindColor(kind string) color.RGBA {
	switch kind {
	case "seen":
		return rgb(0x5fe08a)
	case "hidden":
		return rgb(0xff7b72)
	}
	return Paper
}

// outlined draws lines that show on any ground.
func outlined(d *Drawing, paint color.Color, width float64, paths ...[]canvas.Point) {
	d.Stroke(canvas.Pen{Color: Ink, Width: width + 4}, paths...)
	d.Stroke(canvas.Pen{Color: paint, Width: width}, paths...)
}

// tag writes a heading, and perhaps a smaller text under it, on a plate with a leader to its anchor.
func (d *Drawing) tag(paint color.Color, anchor, way geom.XY, texts ...string) {
	const pad = 10
	fonts := []canvas.Font{{Size: 34, Bold: true, Color: Ink}, {Size: 30, Color: Ink}}
	var size geom.XY
	var blocks [][]string
	for i, text := range texts {
		blocks = append(blocks, d.wrap(fonts[i], text, min(460, d.frame.Size()[0]-4*pad)))
		block := d.blockSize(fonts[i], blocks[i])
		size = geom.XY{max(size[0], block[0]), size[1] + block[1]}
	}
	box, ok := d.place(anchor, way, size.Add(geom.XY{3 * pad, 2 * pad}), 26, d.frame.Size().Len())
	if !ok {
		return
	}
	outlined(d, paint, 3, path(anchor, nearestIn(box, anchor)))
	d.ink(anchor, nearestIn(box, anchor))
	d.Fill(Ink, ring(box.Grown(2)))
	d.Fill(paint, ring(box))
	y := box.Min[1] + pad
	for i, block := range blocks {
		height := d.blockSize(fonts[i], block)[1]
		d.block(fonts[i], geom.XY{box.Centre()[0], y + height/2}, block)
		y += height
	}
}

// tripod is the scanner on its legs, in pixels.
type tripod struct {
	foot    geom.XY
	height  float64
	toScale bool
}

func (t tripod) draw(d *Drawing) {
	at := func(right, up float64) geom.XY { return t.foot.Add(geom.XY{right, -up}.Scale(t.height)) }
	if t.toScale {
		var shadow []geom.XY
		for i := range 32 {
			p := geom.Polar(float64(i) * math.Pi / 16)
			shadow = append(shadow, at(0.4*p[0], 0.08*p[1]))
		}
		d.Fill(color.NRGBA{A: 120}, path(shadow...))
	}
	head := at(0, 0.8)
	outlined(d, Amber, max(3, t.height/35), path(at(-0.3, 0.01), head, at(0.3, 0.01)), path(head, at(0.04, -0.04)))
	body := geom.Bounds{Min: at(-0.06, 1), Max: at(0.06, 0.8)}
	d.Fill(Ink, ring(body.Grown(2)))
	d.Fill(Amber, ring(body))
	d.Fill(Ink, canvas.Circle(pt(at(0, 0.92)), 0.03*t.height))
	d.taken = append(d.taken, geom.Bounds{Min: at(-0.3, 1), Max: at(0.3, -0.04)}.Grown(6))
}
