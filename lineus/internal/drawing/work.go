package drawing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

// work is a drawing on its way to becoming passes.
type work struct {
	source scene.Drawing
	order  plan.Order
	shares []share
	notes  []string

	bridges []geom.Stroke // what one_line added
	gaps    []geom.Point  // where joined trails turn away from each other
}

// share is what one pen draws.
type share struct {
	pen             layer.Pen
	layers          layer.Stack // as they came
	lines, hatching []geom.Stroke
	chained         bool // joining made the lines, so their direction is free
}

// begin shares the chosen layers among pens, and joins and thins each pen's lines.
func begin(ctx context.Context, source scene.Drawing, o Options, stepMM float64) (*work, error) {
	order, err := plan.ParseOrder(o.Order)
	if err != nil {
		return nil, err
	}
	if len(source.Stack) == 0 {
		return nil, nothing(source.Warnings)
	}
	chosen, err := source.Choose(o.Layers)
	if err != nil {
		return nil, err
	}
	split := o.Pens.Pens
	if o.MaxPens > 0 {
		split = cmp.Or(split, layer.ByColor)
	}
	shares, merged, err := chosen.Share(split, o.MaxPens)
	if err != nil {
		return nil, err
	}
	w := &work{source: source, order: order, notes: slices.Concat(source.Warnings, merged)}
	for _, given := range shares {
		s := share{pen: given.Pen, layers: given.Stack, lines: given.Lines()}
		if source.Join != nil {
			joined, err := source.Join.Run(ctx, s.lines)
			if err != nil {
				return nil, err
			}
			s.chained = source.Join.Chain && len(joined.Lines) != len(s.lines)
			s.lines = joined.Lines
			w.bridges = append(w.bridges, joined.Bridges...)
			w.gaps = append(w.gaps, joined.Gaps...)
		}
		s.lines = plan.Thin(s.lines, stepMM)
		s.hatching = plan.Thin(given.Hatching(), stepMM)
		w.shares = append(w.shares, s)
	}
	return w, nil
}

func (w *work) strokes() (all []geom.Stroke) {
	for _, s := range w.shares {
		all = append(append(all, s.lines...), s.hatching...)
	}
	return all
}

func (w *work) empty() bool { return len(w.strokes()) == 0 }

// endsOf returns the ends of the lines that passed a test as they came, by which they are known after joining.
func (s *share) endsOf(test func(layer.Kind, geom.Stroke) bool) map[geom.Point]bool {
	ends := map[geom.Point]bool{}
	for _, l := range s.layers {
		for _, line := range l.Lines {
			if test(l.Kind, line) {
				ends[line[0]] = true
				ends[line.Last()] = true
			}
		}
	}
	return ends
}

// within returns what of some strokes is in a box.
func within(strokes []geom.Stroke, box geom.Rect) []geom.Stroke {
	knife := region.Knife{Unit: 1, CrumbMM: 0.01}
	area := knife.Area(nil, region.Part{Region: region.New([]geom.Stroke{box.Outline()}, region.EvenOdd)})
	near := slices.DeleteFunc(slices.Clone(strokes), func(s geom.Stroke) bool {
		bounds := s.Bounds()
		return !box.Meets(bounds.Min, bounds.Max)
	})
	return knife.Clipped(near, area)
}

// clip cuts off what is out of reach or off the paper.
func (w *work) clip(a motion.Arm) {
	all := w.strokes()
	sheet := w.source.Paper
	offPaper := sheet != nil && !sheet.Holds(geom.Bounds(all))
	if !offPaper && a.CheckReach(all) == nil {
		return
	}
	what := "out of reach"
	cut := a.Clip
	if offPaper {
		what = "off the paper or out of reach"
		cut = func(strokes []geom.Stroke) []geom.Stroke { return a.Clip(within(strokes, sheet.Edge)) }
	}
	for i := range w.shares {
		s := &w.shares[i]
		s.lines = cut(s.lines)
		s.hatching = cut(s.hatching)
	}
	lost := geom.Ink(all) - geom.Ink(w.strokes())
	w.notes = append(w.notes, fmt.Sprintf("What is %s was cut off: %.1f mm of line.", what, lost))
}

// sort returns a pen's strokes in the order drawn.
func (w *work) sort(s share) []geom.Stroke {
	if s.chained && w.order == plan.Human { // rows would scatter what joining has linked up
		return append(plan.Fast.Sort(s.lines), w.order.Sort(s.hatching)...)
	}
	return w.order.Sort(slices.Concat(s.lines, s.hatching))
}

// passes makes a pass for each pen that has anything left to draw.
func (w *work) passes(ctx context.Context) (passes []Pass, err error) {
	for _, s := range w.shares {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if strokes := w.sort(s); len(strokes) > 0 {
			passes = append(passes, Pass{Pen: s.pen, Strokes: strokes})
		}
	}
	return passes, nil
}

// findings checks the drawing as a whole, before any tiling. Lines of different pens may be meant to touch.
func (w *work) findings(speed int) []check.Finding {
	filled := w.source.Filled
	if filled == nil {
		filled = func(geom.Point) bool { return false }
	}
	var pens []check.Lines
	var shapes, lines []geom.Stroke
	for _, s := range w.shares {
		lines = append(lines, s.lines...)
		letters := s.endsOf(func(kind layer.Kind, _ geom.Stroke) bool { return kind == layer.Lettering })
		lettering := func(line geom.Stroke) bool { return letters[line[0]] }
		pens = append(pens, check.Lines{Strokes: s.lines, Lettering: lettering})
		for _, line := range s.lines {
			if !lettering(line) {
				shapes = append(shapes, line)
			}
		}
	}
	return slices.Concat(
		check.Corners(shapes, filled, speed),
		check.Notes(w.notes),
		check.Crowding(pens, filled),
		check.Gaps(w.gaps, filled),
		check.Bridges(w.bridges, lines),
	)
}
