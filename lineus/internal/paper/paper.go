// Package paper lays a drawing on a card. The card lies with its centre on the
// page's centre and its long side along the page's, where the arm reaches most of it.
package paper

import (
	"cmp"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Options name the paper, and how it is used.
type Options struct {
	Paper  string   `json:"paper,omitempty" desc:"A card to fit, such as business-card, a7 or 90x50 (mm). Lay it centred on the page."`
	Margin *float64 `json:"margin,omitempty" min:"0" max:"500" desc:"In mm; 5 with paper."`
	Turn   *bool    `json:"turn,omitempty" desc:"Allow a quarter turn; on with paper."`
	Tile   bool     `json:"tile,omitempty" desc:"Spread a drawing that is too large over sheets."`
}

const (
	defaultMarginMM = 5
	slackMM         = 0.01 // rounding does not put a drawing off its paper
	worthTurning    = 1.05 // times larger
)

// Sheet is the paper under the arm, in page millimetres.
type Sheet struct {
	Edge geom.Rect
	Tile bool // what is too large for it is spread over several

	page, area geom.Rect // area is within the margins
	named      bool      // otherwise it is the page, whose edge is no limit
	turn       bool
	upright    bool // turning was forbidden
	reaches    func(geom.Rect) bool
}

// New returns the sheet that the options describe, or nil if they ask for nothing.
// reaches reports whether the arm can draw all round a box.
func New(o Options, page geom.Rect, reaches func(geom.Rect) bool) (*Sheet, error) {
	if o == (Options{}) {
		return nil, nil
	}
	s := &Sheet{Edge: page, Tile: o.Tile, page: page, named: o.Paper != "", reaches: reaches}
	margin := 0.0
	if s.named {
		size, err := sizeOf(o.Paper)
		if err != nil {
			return nil, err
		}
		if isUpright(size) != isUpright(page.Size()) {
			size.X, size.Y = size.Y, size.X
		}
		s.Edge = centred(page.Centre(), size)
		s.turn = true
		margin = defaultMarginMM
	}
	s.upright = o.Turn != nil && !*o.Turn
	s.turn = *cmp.Or(o.Turn, &s.turn)
	margin = *cmp.Or(o.Margin, &margin)
	s.area = s.Edge.Grow(-margin)
	if room := s.area.Size(); min(room.X, room.Y) < 1 || margin < 0 || math.IsNaN(margin) {
		size := s.Edge.Size()
		return nil, fmt.Errorf("a margin of %g mm leaves no room on paper of %g by %g mm", margin, size.X, size.Y)
	}
	return s, nil
}

func isUpright(size geom.Point) bool { return size.Y > size.X }

func centred(centre, size geom.Point) geom.Rect {
	return geom.Rect{Min: centre.Sub(size.Scale(0.5)), Max: centre.Add(size.Scale(0.5))}
}

// Room returns the part of the page that is within the margins.
func (s *Sheet) Room() geom.Rect { return s.area.Intersect(s.page) }

// Upright reports whether turning was forbidden. A nil sheet forbids nothing.
func (s *Sheet) Upright() bool { return s != nil && s.upright }

// Holds reports whether a box is on the paper.
func (s *Sheet) Holds(box geom.Rect) bool { return !s.named || s.Edge.Grow(slackMM).Holds(box) }

var quarterTurn = geom.Matrix{B: 1, C: -1}

// Fit centres a box on the paper, as large as the margins and the arm's reach
// allow, and turns it if that makes it larger.
func (s *Sheet) Fit(box geom.Rect) geom.Matrix {
	straight := s.fitStraight(box)
	turned := s.fitStraight(quarterTurn.Bounds(box)).After(quarterTurn)
	if s.turn && turned.Stretch() > worthTurning*straight.Stretch() {
		return turned
	}
	return straight
}

// Refit centres a box that has a size of its own. It is turned or shrunk only if it must be, and never enlarged.
func (s *Sheet) Refit(box geom.Rect) geom.Matrix {
	fit := s.fitStraight(box)
	if fit.Stretch() < 1 {
		fit = s.Fit(box)
	}
	shrink := min(1/fit.Stretch(), 1)
	return geom.Scaling(shrink, shrink).About(s.area.Centre()).After(fit)
}

func (s *Sheet) fitStraight(box geom.Rect) geom.Matrix {
	largest := s.area.Fit(box)
	shrunk := func(share float64) geom.Matrix {
		return geom.Scaling(share, share).About(s.area.Centre()).After(largest)
	}
	if s.reaches(largest.Bounds(box)) {
		return largest
	}
	reached, missed := 0.0, 1.0
	for missed-reached > 1e-5 {
		if share := (reached + missed) / 2; s.reaches(shrunk(share).Bounds(box).Grow(slackMM)) {
			reached = share
		} else {
			missed = share
		}
	}
	return shrunk(cmp.Or(reached, 1)) // an arm that reaches none of it is told so by the checks
}

// Keeps reports whether a drawing that has a size and place of its own may keep them.
func (s *Sheet) Keeps(box geom.Rect) bool { return s.Tile || s.area.Grow(slackMM).Holds(box) }

// Corner puts a document of this size, which begins at the origin, in the
// paper's corner without scaling it. An upright one that is too tall is turned.
func (s *Sheet) Corner(size geom.Point) geom.Matrix {
	place := geom.Translation(s.Edge.Min)
	fits := s.Edge.Grow(slackMM).Holds(place.Bounds(geom.Rect{Max: size}))
	if !s.turn || fits || s.Tile || isUpright(size) == isUpright(s.Edge.Size()) {
		return place
	}
	return geom.Translation(geom.Point{X: s.Edge.Max.X, Y: s.Edge.Min.Y}).After(quarterTurn)
}
