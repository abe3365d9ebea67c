package preview

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Sheet is one piece of paper and what is on it.
type Sheet struct {
	Label string
	Marks []Marks
}

// Paper returns the edge of a plan's paper, which is the page's if it names none.
func Paper(a motion.Arm, p *drawing.Plan) geom.Rect {
	if p.Source.Paper != nil {
		return p.Source.Paper.Edge
	}
	return a.Page()
}

// Marks returns what passes of a plan put on paper: as planned, or with the arm's faults.
func (pen Pen) Marks(a motion.Arm, p *drawing.Plan, passes []drawing.Pass, simulate bool) (marks []Marks) {
	for _, pass := range passes {
		strokes := pass.Strokes
		if simulate {
			strokes = pen.Simulate(a, strokes)
		}
		marks = append(marks, Marks{p.ColorOf(pass), strokes})
	}
	return marks
}

// Plan shows a plan's ink over what is on the sheet already. Tiles are shown side by side, each in its place.
func (pen Pen) Plan(a motion.Arm, p *drawing.Plan, simulate bool, under ...Marks) Picture {
	if p.Passes[0].Tile == nil {
		return pen.Ink(Paper(a, p), slices.Concat(under, pen.Marks(a, p, p.Passes, simulate))...)
	}
	columns := 0
	for _, pass := range p.Passes {
		columns = max(columns, pass.Tile.Column)
	}
	sheets := make([]Sheet, columns*p.Passes[len(p.Passes)-1].Tile.Row)
	for i, passes := range p.Sheets() {
		tile := passes[0].Tile
		label := fmt.Sprintf("%d: %v", i+1, tile)
		sheets[(tile.Row-1)*columns+tile.Column-1] = Sheet{label, pen.Marks(a, p, passes, simulate)}
	}
	return pen.Sheets(Paper(a, p), columns, sheets)
}

// Sheets shows sheets of the same paper in rows, each under its label. One with no label is a gap.
func (pen Pen) Sheets(paper geom.Rect, columns int, sheets []Sheet) Picture {
	const perMM, gapMM, labelMM = 8.0, 3.0, 5.0
	box := paper
	for _, sheet := range sheets {
		box = around(box, strokesOf(sheet.Marks))
	}
	cell := box.Size().Add(geom.Point{X: gapMM, Y: gapMM + labelMM})
	rows := math.Ceil(float64(len(sheets)) / float64(columns))
	p := view(geom.Rect{Max: geom.Point{X: float64(columns) * cell.X, Y: rows * cell.Y}}, perMM, 8)
	whole := p.toPixels
	for i, sheet := range sheets {
		if sheet.Label == "" {
			continue
		}
		corner := geom.Point{X: float64(i%columns) * cell.X, Y: float64(i/columns)*cell.Y + labelMM}
		p.toPixels = whole.After(geom.Translation(corner.Sub(box.Min)))
		p.frame(grey, paper)
		pen.put(p, sheet.Marks)
		font := canvas.Font{Size: min(max(0.7*labelMM*p.PerMM, 7), 16), Color: color.Black}
		p.Text(font, canvas.Point(p.toPixels.Apply(box.Min.Sub(geom.Point{Y: 1}))), sheet.Label)
	}
	return p
}

// Diagnostic shows the reach in green, the page in grey, the paper in blue, pen-up travel in pink and the
// strokes in their pens' colours. Each finding's place gets a red ring and its number, from 1. A tiled
// drawing is shown whole, with each tile in blue.
func Diagnostic(a motion.Arm, plan *drawing.Plan) Picture {
	var marks []Marks
	var papers []geom.Stroke
	if plan.Source.Paper != nil && plan.Passes[0].Tile == nil {
		papers = append(papers, plan.Source.Paper.Edge.Outline())
	}
	for _, pass := range plan.Passes {
		strokes := pass.Strokes
		if pass.Tile != nil {
			strokes = pass.Tile.ToSheet.Inverse().Moved(strokes)
			papers = append(papers, pass.Tile.Cut.Outline())
		}
		marks = append(marks, Marks{plan.ColorOf(pass), strokes})
	}

	p := view(around(a.EnvelopeBounds(), slices.Concat(strokesOf(marks), papers)), 5, 10)
	p.draw(green, 1.5, a.Envelope())
	p.frame(grey, a.Page())
	for _, edge := range papers {
		p.frame(blue, edge.Bounds())
	}
	for _, m := range marks {
		p.draw(pink, 1, hops(m.Strokes)...)
	}
	for _, m := range marks {
		p.draw(visible(m.Color), 2, m.Strokes...)
	}
	for i, place := range plan.Places() {
		p.ring(place, i+1)
	}
	return p
}

// hops returns the pen-up moves, from the origin on.
func hops(strokes []geom.Stroke) (moves []geom.Stroke) {
	var at geom.Point
	for _, s := range strokes {
		moves = append(moves, geom.Stroke{at, s[0]})
		at = s.Last()
	}
	return moves
}

func (p Picture) ring(place geom.Point, number int) {
	const radius, labelWidth, labelHeight = 11, 18, 13 // pixels
	centre := canvas.Point(p.toPixels.Apply(place))
	p.Stroke(canvas.Pen{Color: red, Width: 1.5}, canvas.Circle(centre, radius))
	label := canvas.Point{
		X: min(centre.X+radius, float64(p.Rect.Dx())-labelWidth),
		Y: max(centre.Y-radius/2, labelHeight),
	}
	p.Text(canvas.Font{Size: 14, Bold: true, Color: red, Halo: color.White}, label, fmt.Sprint(number))
}
