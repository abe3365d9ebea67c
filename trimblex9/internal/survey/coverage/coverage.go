// Package coverage says how densely one scan saw its surroundings, and what lay in shadow.
package coverage

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	cellSize   = 0.1 // m
	radius     = 25.0
	side       = int(2 * radius / cellSize)
	directions = 720
	viewPoints = 2_000_000
)

// A cell holds nothing, shadow, or firstClass plus the best spacing class among its points.
const (
	nothing = iota
	shadow
	firstClass
)

type tally struct {
	step           float64
	points, beyond int64
	ranges         []int64 // by centimetre
	farthest       [directions]float64
	plan           *geom.Grid[uint8]
}

// Assess reads a scan whose points are step radians apart. The picture has one pixel for each cell
// of the plan, x right and y up.
func Assess(ctx context.Context, source station.Source, step float64) (report.Coverage, image.Image, error) {
	t := &tally{
		step:   step,
		ranges: make([]int64, 400*100),
		plan:   geom.NewGrid[uint8](geom.XY{-radius, -radius}, cellSize, side, side),
	}
	err := source(ctx, func(points []geom.Vec) error {
		for i := range points {
			t.add(points[i])
		}
		return nil
	})
	if err != nil {
		return report.Coverage{}, nil, err
	}
	c := report.Coverage{
		PointCount: t.points, AngleStepRad: step, Classes: t.classes(), Plan: t.describePlan(),
		SpacingMM: report.Spacing{P10: t.spacing(0.1), P50: t.spacing(0.5), P90: t.spacing(0.9)},
	}
	c.View.Stride = max(1, int(math.Ceil(math.Sqrt(float64(t.points)/viewPoints))))
	c.View.Points = t.points / int64(c.View.Stride*c.View.Stride)
	return c, t.draw(), nil
}

func direction(p geom.XY) int { return int((p.Angle()+math.Pi)/(2*math.Pi)*directions) % directions }

func (t *tally) add(p geom.Vec) {
	r, flat := p.Len(), p.XY()
	if !(r < math.MaxFloat64) {
		return
	}
	t.points++
	t.ranges[int(min(100*r, float64(len(t.ranges)-1)))]++
	far := &t.farthest[direction(flat)]
	*far = max(*far, flat.Len())
	cell := t.plan.At(flat)
	if cell == nil || flat.Len() > radius {
		t.beyond++
	} else if class := uint8(firstClass + diagram.ClassOf(r*t.step)); *cell == nothing || class < *cell {
		*cell = class
	}
}

func (t *tally) spacingAt(cm int) float64 { return (float64(cm) + 0.5) / 100 * t.step }

// spacing returns the millimetres that a share of the points are closer than.
func (t *tally) spacing(share float64) float64 {
	var below int64
	for cm, n := range t.ranges {
		below += n
		if n > 0 && float64(below) >= share*float64(t.points) {
			return geom.Round(1000*t.spacingAt(cm), 1)
		}
	}
	return 0
}

func (t *tally) classes() []report.SpacingClass {
	var counts [len(diagram.SpacingClasses)]int64
	for cm, n := range t.ranges {
		counts[diagram.ClassOf(t.spacingAt(cm))] += n
	}
	var classes []report.SpacingClass
	for i, c := range diagram.SpacingClasses {
		classes = append(classes, report.SpacingClass{Name: c.Name, Share: geom.Round(geom.Share(counts[i], t.points), 4)})
		if c.MaxMM > 0 {
			classes[i].MaxMM = &c.MaxMM
		}
	}
	return classes
}

// describePlan marks the shadows, if the scan went far enough round to tell, and measures the plan.
func (t *tally) describePlan() report.CoveragePlan {
	var swept, seen, shadows int
	for _, r := range t.farthest {
		if r > 0 {
			swept++
		}
	}
	assessed := geom.Share(swept, directions) >= 0.9
	for i, cell := range t.plan.Cells {
		at := t.plan.Centre(i)
		d := direction(at)
		reach := max(t.farthest[(d+directions-1)%directions], t.farthest[d], t.farthest[(d+1)%directions])
		if cell != nothing {
			seen++
		} else if assessed && at.Len() > 1 && at.Len() < min(radius, 0.9*reach) {
			t.plan.Cells[i] = shadow
			shadows++
		}
	}
	plan := report.CoveragePlan{
		CellM:           cellSize,
		RadiusM:         radius,
		OriginM:         t.plan.Origin,
		Width:           side,
		Height:          side,
		ShadowsAssessed: assessed,
		SeenM2: geom.Round(
			float64(seen)*cellSize*cellSize,
			2,
		),
		BeyondRadiusShare: geom.Round(geom.Share(t.beyond, t.points), 4),
	}
	if assessed {
		plan.ShadowM2 = new(geom.Round(float64(shadows)*cellSize*cellSize, 2))
		plan.ShadowShare = new(geom.Round(geom.Share(shadows, shadows+seen), 4))
	}
	return plan
}

// draw puts the scale and the legend in the corners, which lie beyond the radius.
func (t *tally) draw() image.Image {
	colors, names := []color.RGBA{diagram.Ink, diagram.Red}, []string{"", "shadow"}
	for _, class := range diagram.SpacingClasses {
		colors, names = append(colors, class.Color), append(names, class.Name)
	}
	c := canvas.New(side, side, diagram.Ink)
	for i, cell := range t.plan.Cells {
		c.SetRGBA(i%side, side-1-i/side, colors[cell])
	}
	const mid, end = float64(side) / 2, float64(side) - 8
	c.Stroke(
		canvas.Pen{Color: diagram.Paper, Width: 2},
		[]canvas.Point{
			{X: mid - 6, Y: mid},
			{X: mid + 6, Y: mid},
		},
		[]canvas.Point{{X: mid, Y: mid - 6}, {X: mid, Y: mid + 6}},
		[]canvas.Point{{X: 8, Y: end - 5}, {X: 8, Y: end}, {X: 8 + 5/cellSize, Y: end}, {X: 8 + 5/cellSize, Y: end - 5}},
	)
	c.Text(
		canvas.Font{Size: 16, Bold: true, Color: diagram.Paper, Align: canvas.Center},
		canvas.Point{X: 8 + 2.5/cellSize, Y: end - 7},
		"5 m",
	)
	for i := firstClass; i < len(names); i++ {
		c.Text(canvas.Font{Size: 16, Bold: true, Color: colors[i]}, canvas.Point{X: 6, Y: 18 * float64(i-1)}, names[i])
	}
	c.Text(
		canvas.Font{Size: 16, Bold: true, Color: colors[shadow], Align: canvas.Right},
		canvas.Point{X: end, Y: 18},
		names[shadow],
	)
	return c.RGBA
}
