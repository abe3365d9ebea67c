package sheet

import (
	"fmt"
	"math"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	marginMM = 10.0
	// panelMM is the width of the schedules and the title block, down the right.
	panelMM = 92.0
	// roundMM round the building is for its overall dimensions.
	roundMM = 20.0
	// The heights of capitals.
	smallMM, normalMM, largeMM = 1.8, 2.2, 3.5
	rowMM                      = 4.0
)

// squaring returns the smallest turn that puts most of some lines' length along the sheet's edges, and then lays the
// building lengthwise.
func squaring(lines [][2]geom.XY) geom.Motion {
	const bins, nearDeg = 90, 1.5
	var lengths [bins]float64
	quarter := func(l [2]geom.XY) float64 { return math.Remainder(l[1].Sub(l[0]).Angle(), math.Pi/2) }
	best := 0
	for _, l := range lines {
		bin := (int(math.Round(quarter(l)/geom.Degree)) + bins) % bins
		lengths[bin] += l[0].Dist(l[1])
		if lengths[bin] > lengths[best] {
			best = bin
		}
	}
	turn := math.Remainder(float64(best)*geom.Degree, math.Pi/2)
	var sum, weight float64
	for _, l := range lines {
		if off := math.Remainder(quarter(l)-turn, math.Pi/2); math.Abs(off) < nearDeg*geom.Degree {
			sum += off * math.Pow(l[0].Dist(l[1]), 2)
			weight += math.Pow(l[0].Dist(l[1]), 2)
		}
	}
	turn += geom.Share(sum, weight)
	const upright = 1.15 // a building only a little taller than wide is not worth turning
	if size := boundsOf(lines, geom.Pose{Turn: -turn}.Motion()).Size(); size[1] > upright*size[0] {
		turn += math.Pi / 2
	}
	return geom.Pose{Turn: -turn}.Motion()
}

func boundsOf(lines [][2]geom.XY, turn geom.Motion) (b geom.Bounds) {
	for _, l := range lines {
		b.Add(turn.XY(l[0]))
		b.Add(turn.XY(l[1]))
	}
	return b
}

func (p paper) field() geom.Bounds {
	return geom.BoundsOf(geom.XY{marginMM, marginMM}, geom.XY{p.widthMM - marginMM - panelMM, p.heightMM - marginMM})
}

// newSheet fits lines to the smallest paper that shows them at a room's scale, or else to the largest.
// Sheets of the same lines lie exactly over each other.
func newSheet(lines [][2]geom.XY, options Options) *Sheet {
	s := &Sheet{options: options, units: units{options.Imperial}}
	turn := squaring(lines)
	bounds := boundsOf(lines, turn)
	scales, roomScale := s.scales()
	for _, s.paper = range s.papers() {
		room := s.field().Grown(-roundMM).Size()
		for _, s.scale = range scales {
			if s.mm(bounds.Size()[0]) <= room[0] && s.mm(bounds.Size()[1]) <= room[1] {
				break
			}
		}
		if s.scale <= roomScale {
			break
		}
	}
	s.toPaper = func(p geom.XY) geom.XY { return turn.XY(p).Sub(bounds.Centre()).Scale(s.mm(1)).Add(s.field().Centre()) }
	corner := bounds.Centre().Sub(s.field().Centre().Scale(1 / s.mm(1)))
	s.fromPaper = turn.Inverse().Pose().Mul(geom.Pose{Shift: corner.At(0)})
	return s
}

// panel writes down the right of the sheet, above the title block.
type panel struct {
	*Sheet
	x, y float64
}

const (
	titleBlockMM = 50.0
	indentMM     = 4.0
)

// frame draws the border and the title block.
func (s *Sheet) frame(facts ...string) *panel {
	left, right, top := s.widthMM-marginMM-panelMM, s.widthMM-marginMM, s.heightMM-marginMM
	s.ring(frameLayer, geom.XY{marginMM, marginMM}, geom.XY{right, marginMM}, geom.XY{right, top}, geom.XY{marginMM, top})
	s.line(frameLayer, geom.XY{left, marginMM}, geom.XY{left, top})
	s.line(frameLayer, geom.XY{left, marginMM + titleBlockMM}, geom.XY{right, marginMM + titleBlockMM})
	block := &panel{s, left + indentMM, marginMM + titleBlockMM}
	block.put(normalMM, 7, s.options.Title)
	block.put(largeMM, 7, s.Caption)
	unit := "Dimensions in mm"
	if s.imperial {
		unit = "Dimensions in feet and inches"
	}
	block.put(normalMM, 6, fmt.Sprintf("Scale %s on %s", s.scaleText(s.scale), s.paperName))
	block.put(smallMM, rowMM, strings.Join(append([]string{unit}, facts...), ". "))
	if s.options.OnMap {
		block.put(smallMM, rowMM, "The DXF is in the clouds' coordinates, in metres")
	}
	block.put(smallMM, rowMM, "From laser scans. Drawn "+s.options.Date.Format("2 January 2006"))
	s.scaleBar(geom.XY{block.x, marginMM + 9})
	s.axisArrow(geom.XY{right - 12, marginMM + 11})
	return &panel{s, left + indentMM, top - 2}
}

// put writes a line so far below the last, cut to the panel's width.
func (p *panel) put(heightMM, downMM float64, words string) {
	p.y -= downMM
	t := text{layer: frameLayer, words: words, at: geom.XY{p.x, p.y}, heightMM: heightMM}
	for letters := []rune(words); t.width() > panelMM-2*indentMM; letters = letters[:len(letters)-1] {
		t.words = string(letters) + "..."
	}
	p.write(t)
}

// table writes as many rows as leave room for so many more lines, and says if it left some out.
// The first column starts at its place, and the others, which hold figures, end at theirs.
func (p *panel) table(heading string, columnsMM []float64, rows [][]string, linesLeft int) {
	p.put(normalMM, 2*rowMM, heading)
	p.line(dimensionLayer, geom.XY{p.x, p.y - 1.2}, geom.XY{p.x + panelMM - 2*indentMM, p.y - 1.2})
	p.y -= 1
	for i, row := range rows {
		if p.y-float64(linesLeft+2)*rowMM < marginMM+titleBlockMM && i < len(rows)-1 {
			p.put(smallMM, rowMM, fmt.Sprintf("%d more are in floorplan.json", len(rows)-i))
			return
		}
		p.y -= rowMM
		for k, cell := range row {
			t := text{layer: frameLayer, words: cell, at: geom.XY{p.x + columnsMM[k], p.y}, heightMM: smallMM}
			if k > 0 {
				t.at[0] -= t.width()
			}
			p.write(t)
		}
	}
}

func (s *Sheet) scaleBar(at geom.XY) {
	const steps, mostMM, highMM = 4, 60.0, 1.5
	unitM, name := 1.0, "m"
	if s.imperial {
		unitM, name = footM, "ft"
	}
	most := mostMM / steps / s.mm(unitM)
	step := math.Pow10(geom.Floor(math.Log10(most)))
	for _, factor := range []float64{5, 2.5} {
		if step*factor <= most {
			step *= factor
			break
		}
	}
	along, up := geom.XY{s.mm(step * unitM), 0}, geom.XY{0, highMM}
	for i := range steps + 1 {
		from := at.Add(along.Scale(float64(i)))
		words := fmt.Sprintf("%g", float64(i)*step)
		if i == steps {
			words += " " + name
		} else {
			corners := []geom.XY{from, from.Add(along), from.Add(along).Add(up), from.Add(up)}
			s.shapes = append(s.shapes, shape{layer: frameLayer, points: corners, closed: true, filled: i%2 == 0})
		}
		s.write(text{layer: frameLayer, words: words, at: from.Sub(geom.XY{0, 3.5}), heightMM: smallMM, centred: true})
	}
}

// axisArrow shows the frame's y axis, which is north only if the frame is a map's.
func (s *Sheet) axisArrow(centre geom.XY) {
	const halfMM = 4.5
	way := s.toMap.Mul(s.fromPaper).Inverse().Motion().Y.XY().Unit()
	tip, neck := centre.Add(way.Scale(halfMM)), centre.Add(way.Scale(halfMM-2.5))
	s.line(frameLayer, centre.Sub(way.Scale(halfMM)), neck)
	s.fill(frameLayer, tip, neck.Add(way.Left()), neck.Sub(way.Left()))
	at := tip.Add(way.Scale(2.5)).Sub(geom.XY{0, smallMM / 2})
	name := "+y"
	if s.options.OnMap {
		name = "N"
	}
	s.write(text{layer: frameLayer, words: name, at: at, heightMM: smallMM, centred: true})
}
