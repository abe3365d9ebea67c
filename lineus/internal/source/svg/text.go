package svg

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// text sets a <text> element.
func (w *walker) text(n *node, f *frame) {
	letters := trimmed(w.letters(n, f, nil))
	s := &setter{walker: w}
	var pen geom.Point
	for len(letters) > 0 {
		// A chunk runs up to the next letter with a place of its own, and is anchored as a whole.
		first := letters[0]
		end := indexOr(letters, 1, func(l letter) bool { return l.x.given || l.y.given || l.track != first.track })
		pen = s.chunk(letters[:end], pen)
		letters = letters[end:]
	}
	s.finish()
}

// letters appends an element's characters.
func (w *walker) letters(n *node, f *frame, all []letter) []letter {
	first := len(all)
	for _, child := range n.children {
		switch child.name {
		case "":
			all = w.spell(all, child.text, f)
		case "tspan", "a", "textPath":
			inner := w.inline(child, f)
			if inner.display != "none" && conditionsHold(child) {
				all = w.letters(child, inner, all)
			}
		case "title", "desc":
		default:
			w.warn.leftOut("<" + child.name + "> in a <text>")
		}
	}
	own := all[first:]
	if n.name == "textPath" {
		track := w.trackOf(n, f)
		if track == nil {
			w.warn.leftOut("text on a path that is not in the file")
			return all[:first]
		}
		for i := range own {
			own[i].track = track
		}
	} else {
		position(own, n, f)
	}
	if length, given := f.across().length(n.attr("textLength")); given && length > 0 {
		spread(trimmed(own), length, n.attr("lengthAdjust") == "spacingAndGlyphs")
	}
	return all
}

// inline returns the frame of an element within a line of text.
func (w *walker) inline(n *node, parent *frame) *frame {
	f := *parent
	f.style = w.styleOf(n, &parent.style)
	f.fade *= f.opacity
	// Chromium raises and lowers by half a line.
	switch shift := n.property("baseline-shift"); shift {
	case "super":
		f.rise += (ascent + descent) / 2 * f.fontSize
	case "sub":
		f.rise -= (ascent + descent) / 2 * f.fontSize
	default:
		rise, _ := ruler{f.fontSize, f.fontSize}.length(shift)
		f.rise += rise
	}
	return &f
}

// position gives letters the places that their element lists. Its last rotation holds for the rest.
func position(letters []letter, n *node, f *frame) {
	offer := func(values []float64, field func(*letter) *optional) {
		for i := range min(len(values), len(letters)) {
			field(&letters[i]).offer(values[i])
		}
	}
	offer(f.across().lengths(n.attr("x")), func(l *letter) *optional { return &l.x })
	offer(f.down().lengths(n.attr("y")), func(l *letter) *optional { return &l.y })
	offer(f.across().lengths(n.attr("dx")), func(l *letter) *optional { return &l.dx })
	offer(f.down().lengths(n.attr("dy")), func(l *letter) *optional { return &l.dy })
	if degrees := (ruler{}).lengths(n.attr("rotate")); len(degrees) > 0 {
		for i := range letters {
			letters[i].rotate.offer(degrees[min(i, len(degrees)-1)] * math.Pi / 180)
		}
	}
}

// spread makes letters take up a length, by their spacing or by their shapes too.
func spread(letters []letter, length float64, glyphs bool) {
	natural := widthOf(letters)
	if glyphs && natural > 0 {
		squeeze(letters, length/natural)
		return
	}
	for i := range len(letters) - 1 {
		letters[i].advance += (length - natural) / float64(len(letters)-1)
	}
}

func (s *style) vertical() bool {
	return strings.HasPrefix(s.writingMode, "tb") || strings.HasPrefix(s.writingMode, "vertical")
}

// upright reports whether letters stand one under another. Otherwise vertical text lies on its side.
func (s *style) upright() bool { return s.vertical() && s.orientation == "upright" }

// anchorShare returns how much of a chunk lies before its place.
func (s *style) anchorShare() float64 {
	share := map[string]float64{"middle": 0.5, "end": 1}[s.anchor]
	if s.direction == "rtl" {
		return 1 - share
	}
	return share
}

// baselineDrop is how far below y the letters stand, in ems.
var baselineDrop = map[string]float64{
	"middle":           0.26,
	"central":          0.35,
	"mathematical":     0.4,
	"hanging":          0.72,
	"text-before-edge": ascent,
	"before-edge":      ascent,
	"text-after-edge":  -descent,
	"after-edge":       -descent,
	"ideographic":      -descent,
}

// chunk sets letters from pen on, and returns where it ends.
func (s *setter) chunk(letters []letter, pen geom.Point) geom.Point {
	first := letters[0]
	along, heading := geom.Point{X: 1}, geom.Identity
	if first.frame.vertical() && first.track == nil {
		along, heading = geom.Point{Y: 1}, geom.Matrix{B: 1, C: -1}
	}
	if first.track != nil && first.track != s.track {
		pen = geom.Point{}
	}
	s.track = first.track
	if first.x.given {
		pen.X = first.x.value
	}
	if first.y.given && first.track == nil {
		pen.Y = first.y.value
	}
	length := -geom.Point{X: first.dx.value, Y: first.dy.value}.Dot(along)
	for _, l := range letters {
		length += l.advance + geom.Point{X: l.dx.value, Y: l.dy.value}.Dot(along)
	}
	pen = pen.Sub(along.Scale(first.frame.anchorShare() * length))

	for _, l := range letters {
		pen = pen.Add(geom.Point{X: l.dx.value, Y: l.dy.value})
		place, shows := geom.Translation(pen).After(heading), true
		if l.track != nil {
			place, shows = l.track.place(pen, l.advance)
		}
		if shows {
			s.set(l, place.After(l.onLine()))
		}
		pen = pen.Add(along.Scale(l.advance))
	}
	if first.track != nil {
		return first.track.line.Last()
	}
	return pen
}

// onLine returns where a letter stands on a line that runs right from the origin.
func (l *letter) onLine() geom.Matrix {
	f := l.frame
	if f.upright() {
		corner := geom.Point{X: -l.glyph.Advance * capHeight * f.fontSize / 2, Y: ascent * f.fontSize}
		return geom.Matrix{B: -1, C: 1}.After(geom.Translation(corner))
	}
	baseline := f.baseline
	if f.vertical() && (baseline == "" || baseline == "auto") {
		baseline = "central"
	}
	drop := baselineDrop[baseline]*f.fontSize - f.rise
	return geom.Translation(geom.Point{Y: drop}).After(geom.Rotation(l.rotate.value))
}

// track is a path that text runs along.
type track struct {
	line  geom.Stroke
	along []float64 // to each point
	start float64
}

// trackOf returns a <textPath>'s path, or nil.
func (w *walker) trackOf(n *node, f *frame) *track {
	source := w.byFragment(n.attr("href"))
	if source == nil {
		return nil
	}
	p, _ := w.shape(source, f)
	own, _ := readTransform(strings.ToLower(source.property("transform")), f.across(), f.down())
	p = p.moved(own)
	var hull geom.Extent
	p.hull(geom.Identity, &hull)
	t := &track{}
	length := 0.0
	for _, s := range p {
		for i, point := range s.flatten(hull.Min.Dist(hull.Max) / 1e4) {
			if i > 0 { // a move takes no length
				length += point.Dist(t.line.Last())
			}
			t.line = append(t.line, point)
			t.along = append(t.along, length)
		}
	}
	if usable := length > 0 && w.spend(len(t.line)); !usable {
		return nil
	}
	stated, _ := ruler{}.length(source.attr("pathLength"))
	stated = cmp.Or(stated, length)
	t.start, _ = ruler{stated, f.fontSize}.length(n.attr("startOffset"))
	t.start *= length / stated
	return t
}

// place returns where a letter goes whose start is pen.X along the track and pen.Y to its right.
// One whose middle is beyond either end does not show.
func (t *track) place(pen geom.Point, advance float64) (m geom.Matrix, shows bool) {
	middle := t.start + pen.X + advance/2
	i, _ := slices.BinarySearch(t.along, middle)
	if i == 0 || i == len(t.along) {
		return m, false
	}
	from, to := t.line[i-1], t.line[i]
	at := from.Lerp(to, (middle-t.along[i-1])/(t.along[i]-t.along[i-1]))
	heading := geom.Rotation(math.Atan2(to.Y-from.Y, to.X-from.X))
	return geom.Translation(at).After(heading).After(geom.Translation(geom.Point{X: -advance / 2, Y: pen.Y})), true
}
