// Package sheet draws a floor plan as an architect's drawing: to scale on a standard sheet, and the same as PDF,
// PNG and DXF. Places on a sheet are millimetres of paper from its lower left corner.
package sheet

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Options say how sheets are drawn.
type Options struct {
	Title    string
	Date     time.Time
	Imperial bool // feet and inches
	OnMap    bool // the frame is that of control points or of a coordinate system, so y is north and z a height
}

// Sheet is one drawing.
type Sheet struct {
	// Name is that of its files without their ending, such as "floorplan-1". Caption says what it shows.
	Name, Caption string

	options Options
	units
	paper
	scale   float64 // of the building to the paper
	toPaper func(geom.XY) geom.XY
	// fromPaper takes the paper, at full size in metres, to the frame that is drawn, and toMap takes that to the map.
	fromPaper, toMap geom.Pose
	shapes           []shape
	texts            []text
	written          []geom.Bounds // of each text
	taken            []geom.Bounds // by texts and dimensions
}

// layer is a kind of line. Its name follows the American Institute of Architects' where that has one.
type layer struct {
	name    string
	grey    uint8   // 0 is black
	widthMM float64 // of its lines
	dashed  bool
	color   int // AutoCAD's number
}

var (
	wallLayer      = layer{name: "A-WALL", widthMM: 0.35, color: 7}
	wallFillLayer  = layer{name: "A-WALL-PATT", grey: 70, color: 8}
	unbackedLayer  = layer{name: "A-WALL-NOMINAL", grey: 205, color: 9}
	backLayer      = layer{name: "A-WALL-NOMINAL-EDGE", grey: 90, widthMM: 0.4, color: 9}
	unseenLayer    = layer{name: "A-WALL-UNSEEN", widthMM: 0.25, dashed: true, color: 1}
	otherWallLayer = layer{name: "A-WALL-OTHER", grey: 110, widthMM: 0.25, color: 8}
	partitionLayer = layer{name: "A-WALL-PRHT", grey: 40, widthMM: 0.18, color: 30}
	doorLayer      = layer{name: "A-DOOR", grey: 40, widthMM: 0.18, color: 3}
	lintelLayer    = layer{name: "A-DOOR-HEAD", grey: 130, widthMM: 0.13, dashed: true, color: 3}
	windowLayer    = layer{name: "A-GLAZ", widthMM: 0.18, color: 4}
	stairLayer     = layer{name: "A-FLOR-STRS", grey: 110, widthMM: 0.13, color: 5}
	voidLayer      = layer{name: "A-FLOR-OPNG", grey: 110, widthMM: 0.13, dashed: true, color: 5}
	roomLayer      = layer{name: "A-AREA", color: 6} // with no width, it is only in the DXF
	labelLayer     = layer{name: "A-AREA-IDEN", color: 7}
	dimensionLayer = layer{name: "A-ANNO-DIMS", grey: 40, widthMM: 0.13, color: 2}
	tagLayer       = layer{name: "A-ANNO-TAGS", grey: 40, color: 2}
	stationLayer   = layer{name: "V-SURV-STAT", grey: 110, widthMM: 0.13, color: 5}
	buildingLayer  = layer{name: "C-BLDG-OTLN", widthMM: 0.5, color: 7}
	lowWallLayer   = layer{name: "C-SITE-WALL", grey: 70, widthMM: 0.25, color: 8}
	detailLayer    = layer{name: "C-SITE-DETL", grey: 110, widthMM: 0.13, color: 9}
	plantLayer     = layer{name: "L-PLNT", grey: 110, widthMM: 0.18, dashed: true, color: 3}
	frameLayer     = layer{name: "G-ANNO-TTLB", widthMM: 0.25, color: 7}
)

// dashMM is the length of a dash, and then of a gap.
var dashMM = [2]float64{1.2, 0.9}

// shape is a line through points, or a filled convex area of up to four.
type shape struct {
	layer
	points         []geom.XY
	closed, filled bool
}

// text is one line, whose capitals are so high. at is the middle of its baseline, or else its start.
type text struct {
	layer
	words    string
	at       geom.XY
	heightMM float64
	angle    float64
	centred  bool
}

// capShare is the height of capitals in a font's size.
const capShare = 0.72

// width is near that of Helvetica, and of the PNG's font.
func (t text) width() (mm float64) {
	for _, r := range t.words {
		switch {
		case strings.ContainsRune(" .,:;'\"/-()ijlftrI²", r):
			mm += 0.3
		case strings.ContainsRune("mwMW", r):
			mm += 0.86
		case r >= 'A' && r <= 'Z':
			mm += 0.7
		default:
			mm += 0.556
		}
	}
	return mm * t.heightMM / capShare
}

func (t text) start() geom.XY {
	if !t.centred {
		return t.at
	}
	return t.at.Sub(geom.Polar(t.angle).Scale(t.width() / 2))
}

func (t text) bounds() geom.Bounds {
	const clearMM = 0.4
	along, up := geom.Polar(t.angle).Scale(t.width()), geom.Polar(t.angle).Left().Scale(t.heightMM)
	start := t.start()
	return geom.BoundsOf(start, start.Add(along), start.Add(up), start.Add(along).Add(up)).Grown(clearMM)
}

// readable returns the angle of a direction or of its reverse, whichever reads from the bottom or the right.
func readable(way geom.XY) float64 {
	const slack = 0.1
	return math.Remainder(way.Angle()-slack, math.Pi) + slack
}

func (s *Sheet) line(l layer, points ...geom.XY) {
	s.shapes = append(s.shapes, shape{layer: l, points: points})
}

// lineInField draws through places of the site, unless that would leave the sheet's field.
func (s *Sheet) lineInField(l layer, places ...geom.XY) {
	points := s.place(places...)
	if !slices.ContainsFunc(points, func(p geom.XY) bool { return !s.field().Holds(p) }) {
		s.line(l, points...)
	}
}

func (s *Sheet) ring(l layer, points ...geom.XY) {
	s.shapes = append(s.shapes, shape{layer: l, points: points, closed: true})
}

func (s *Sheet) fill(l layer, points ...geom.XY) {
	s.shapes = append(s.shapes, shape{layer: l, points: points, closed: true, filled: true})
}

func (s *Sheet) write(t text) {
	s.texts = append(s.texts, t)
	s.written = append(s.written, t.bounds())
	s.taken = append(s.taken, t.bounds())
}

func (s *Sheet) isFree(b geom.Bounds) bool { return !slices.ContainsFunc(s.taken, b.Meets) }

func (s *Sheet) place(points ...geom.XY) (placed []geom.XY) {
	for _, p := range points {
		placed = append(placed, s.toPaper(p))
	}
	return placed
}

// mm returns the length on paper of so many metres.
func (s *Sheet) mm(metres float64) float64 { return 1000 * metres / s.scale }
