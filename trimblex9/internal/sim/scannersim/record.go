package scannersim

import (
	"image"
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	domeStartHA = 3.57876 // as seen on a real scanner
	lowestVA    = 141 * geom.Degree
	// maxPreview is the width of a real STD_L0 dome's preview, in pixels.
	maxPreview = 2083
)

// recording is what a sweep leaves on the card.
type recording struct {
	tzf, preview []byte
	points       int64
}

func firstTripod(w *world.World) world.Tripod { return w.Stand(w.Spots[0], 1) }

// levelOf takes the instrument's axes to its levelled frame.
func levelOf(t world.Tripod) (level cloud.Matrix) {
	for i, axis := range t.Axes() {
		level[0][i], level[1][i], level[2][i] = axis.X, axis.Y, axis.Z
	}
	return level
}

func (s *Sim) gridFor(r scanner.Request, mode scanner.Mode) tzf.Grid {
	w := scanner.Window{StartHA: domeStartHA, DeltaHA: 2 * math.Pi, DeltaVA: lowestVA}
	if r.Window != nil {
		w = *r.Window
	}
	step := mode.Spacing / s.options.Density
	cells := func(angle float64) int { return max(1, int(math.Round(angle/step))) }
	if r.Window == nil {
		step = w.DeltaHA / float64(cells(w.DeltaHA)) // so that the seam closes
	}
	return tzf.Grid{
		Rows:    cells(w.DeltaVA),
		Cols:    cells(w.DeltaHA),
		StepH:   step,
		StepV:   step,
		StartHA: tzf.Wrap(w.StartHA),
		StartVA: w.StartVA,
	}
}

// record ray-casts the first share of a sweep. Domes are packed with Snappy and
// areas with DEFLATE, as current firmware does.
func (s *Sim) record(r scanner.Request, tripod world.Tripod, share float64, seed uint64) recording {
	mode, _ := modeNamed(r.Mode)
	grid := s.gridFor(r, mode)
	level := levelOf(tripod)
	caster := s.options.World.Caster(tripod.Pose, mode.Range, seed)
	shrink := (grid.Cols + maxPreview - 1) / maxPreview
	preview := image.NewGray(image.Rect(0, 0, max(1, grid.Cols/shrink), max(1, grid.Rows/shrink)))

	column := func(col int, cells []tzf.Cell) {
		if float64(col) >= share*float64(grid.Cols) || s.life.Err() != nil {
			return
		}
		ha := grid.StartHA + float64(col)*grid.StepH
		around := geom.Polar(-ha)
		beam := func(row float64) (v geom.Vec) {
			sin, cos := math.Sincos(grid.StartVA + row*grid.StepV)
			v.X, v.Y, v.Z = level.Times(sin*around[0], sin*around[1], cos)
			return v
		}
		caster.Fan(grid.Rows, grid.StepV, beam, func(row int, _ geom.Vec, back world.Return) {
			cell := &cells[row]
			cell.HA, cell.VA = ha, grid.StartVA+float64(row)*grid.StepV
			if cell.VA <= lowestVA && back.Range > 0 {
				cell.Range = back.Range
				cell.Intensity = uint8(255 * back.Brightness)
			}
			if at := image.Pt(col*preview.Rect.Dx()/grid.Cols, row*preview.Rect.Dy()/grid.Rows); cell.Range > 0 {
				preview.Pix[preview.PixOffset(at.X, at.Y)] = cell.Intensity
			}
		})
	}
	file, points := tzf.Encode(tzf.Sweep{Grid: grid, Level: level, Snappy: r.Window == nil, Column: column})
	return recording{file, canvas.JPEG(85)(preview).Data, points}
}
