package sketch

import (
	"image"
	"math"

	"github.com/disintegration/imaging"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// coarseSide is the resolution, along the longer side, at which the subject is told from the ground.
const coarseSide = 160

// findSubject gives each place to the subject or the ground, by which of them it
// can be reached from across less change of colour. A portrait's subject spreads
// from the head and chest, and its ground from beside and above the head. In
// other pictures the ground is what is reached from the border with little
// change or, if it is too busy for that, what has the border's colours.
func (e *easel) findSubject() field {
	if e.Background {
		return e.light.derive(func(int) float64 { return 1 })
	}
	size := sizeOf(e.colours)
	scale := min(coarseSide/max(size.X, size.Y), 1)
	small := imaging.Resize(e.colours, max(int(size.X*scale), 1), max(int(size.Y*scale), 1), imaging.Linear)
	t := newTerrain(small)
	var subject field
	if len(e.faces) == 0 {
		subject, e.standsOut = t.withoutFaces()
	} else {
		toSubject := t.distances(func(p geom.Point) bool { return e.anyFace(p.Scale(1/scale), onPerson) })
		toGround := t.distances(func(p geom.Point) bool {
			return t.onBorder(p) && !e.anyFace(p.Scale(1/scale), mayBePerson) || !e.anyFace(p.Scale(1/scale), nearPerson)
		})
		subject = toSubject.derive(func(i int) float64 {
			return ramp(toGround.v[i]/(toGround.v[i]+toSubject.v[i]+1e-9), 0.3, 0.5)
		})
	}
	subject = subject.blur(1)
	return e.light.derive(func(i int) float64 { return subject.between(e.light.centre(i).Scale(scale)) })
}

// anyFace reports whether a test holds for a place as seen from some face's centre, in face sides.
func (e *easel) anyFace(p geom.Point, test func(geom.Point) bool) bool {
	for _, f := range e.faces {
		if test(p.Sub(f.Centre).Scale(1 / f.Side)) {
			return true
		}
	}
	return false
}

// onPerson is the face, the hair just above it, the neck and the chest.
func onPerson(p geom.Point) bool {
	onHead := math.Hypot(p.X/0.38, (p.Y+0.04)/0.58) < 1
	return onHead || p.Y > 0 && math.Abs(p.X) < max(0.18, 0.8*(p.Y-0.6)) && math.Abs(p.X) < 0.7
}

// mayBePerson is wherever hair or shoulders commonly are.
func mayBePerson(p geom.Point) bool {
	return math.Hypot(p.X/0.76, (p.Y+0.05)/0.95) < 1 || p.Y > 0.2 && math.Abs(p.X) < 0.75+p.Y/2
}

// nearPerson is as far as even large hair and wide shoulders go.
func nearPerson(p geom.Point) bool {
	return math.Hypot(p.X/1.05, p.Y/1.2) < 1 || p.Y > 0 && math.Abs(p.X) < 1.05+p.Y/2
}

// terrain is a small picture in which a step costs the change of colour.
type terrain struct {
	field
	colours [][3]float64
}

func newTerrain(img *image.NRGBA) terrain {
	t := terrain{field: newField(img.Rect.Dx(), img.Rect.Dy())}
	for i := range t.v {
		// The root evens out steps between dark colours and between light ones.
		root := func(c int) float64 { return math.Sqrt(float64(img.Pix[4*i+c]) / 255) }
		red, green, blue := root(0), root(1), root(2)
		t.colours = append(t.colours, [3]float64{(red + 2*green + blue) / 4, red - green, (red+green)/2 - blue})
	}
	return t
}

func (t terrain) onBorder(p geom.Point) bool {
	return p.X < 1 || p.Y < 1 || p.X > float64(t.width-1) || p.Y > float64(t.height-1)
}

func (t terrain) cost(i, j int) float64 {
	const grain, perStep = 0.012, 0.0015 // changes under the grain are shading or noise
	a, b := t.colours[i], t.colours[j]
	change := math.Sqrt((a[0]-b[0])*(a[0]-b[0]) + (a[1]-b[1])*(a[1]-b[1]) + (a[2]-b[2])*(a[2]-b[2]))
	return max(change-grain, 0) + perStep
}

// distances returns the least cost from any seed to each pixel.
func (t terrain) distances(isSeed func(geom.Point) bool) field { return t.distancesBy(isSeed, t.cost) }

func (t terrain) distancesBy(isSeed func(geom.Point) bool, cost func(to, from int) float64) field {
	const unreached, rounds = 1e6, 3
	d := t.derive(func(i int) float64 {
		if isSeed(t.centre(i)) {
			return 0
		}
		return unreached
	})
	relax := func(i, back int) {
		if x := i%t.width + back; x >= 0 && x < t.width {
			d.v[i] = min(d.v[i], d.v[i+back]+cost(i, i+back))
		}
		if j := i + back*t.width; j >= 0 && j < len(d.v) {
			d.v[i] = min(d.v[i], d.v[j]+cost(i, j))
		}
	}
	for range rounds {
		for i := range d.v {
			relax(i, -1)
		}
		for i := len(d.v) - 1; i >= 0; i-- {
			relax(i, 1)
		}
	}
	return d
}

func (t terrain) awayFromBorder() field {
	const ground, subject = 0.06, 0.16
	d := t.distances(t.onBorder)
	return d.derive(func(i int) float64 { return ramp(d.v[i], ground, subject) })
}

// withoutFaces returns the subject, and whether it had to be told by its colours.
func (t terrain) withoutFaces() (subject field, byColours bool) {
	const busy = 0.3 // of the ground, that cannot be reached from the border
	unreached := t.awayFromBorder()
	figure, found := t.figure()
	if found && unreached.meanOver(figure.inverse()) > busy {
		return figure, true
	}
	return unreached, false
}
