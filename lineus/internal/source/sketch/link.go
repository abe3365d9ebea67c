package sketch

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	// sampleMM is the spacing of the points at which pieces can be linked.
	sampleMM = 0.2
	// reachMM is the longest link. Between two lines this near, it is lost in their ink.
	reachMM = 0.8
	// retraceMM is the longest branch that is drawn out and back to save a lift.
	retraceMM = 7
)

// piece is a line or a loop, with the pieces that the pen visits from its points.
type piece struct {
	points  geom.Stroke
	closed  bool
	taken   bool
	detours map[int][]*piece
}

type handle struct {
	*piece
	index int
}

// linker makes few strokes of many that touch. The longest piece is a trunk.
// The pen leaves it to go round any loop that it passes, or out and back along
// any short branch, and from those in turn; at its ends it goes on into another line.
type linker struct {
	grid    geom.Grid
	handles []handle // the places where a piece can be entered
}

func link(strokes []geom.Stroke) (linked []geom.Stroke) {
	l := linker{grid: geom.NewGrid(reachMM)}
	var pieces []*piece
	for _, s := range strokes {
		pieces = append(pieces, l.add(s))
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(b.rank(), a.rank()) })
	for _, p := range pieces {
		if p.taken {
			continue
		}
		p.taken = true
		trunk := &piece{points: p.points}
		if !p.closed {
			trunk.points = l.extend(l.extend(p.points).Reversed())
		}
		l.grow(trunk)
		linked = append(linked, trunk.walk(nil, false))
	}
	return linked
}

// rank puts long lines first, which can only be trunks; then loops; then the branches.
func (p *piece) rank() int {
	const first = 1 << 30
	if !p.closed && !p.short() {
		return first + len(p.points)
	}
	return len(p.points)
}

func (p *piece) short() bool { return float64(len(p.points))*sampleMM <= retraceMM }

func (l *linker) add(s geom.Stroke) *piece {
	p := &piece{points: s, closed: len(s) > 2 && s[0] == s.Last()}
	if len(s) > 1 {
		p.points = s.Resample(int(s.Length()/sampleMM) + 1)
	}
	for i, point := range p.points {
		if p.closed || i == 0 || i == len(p.points)-1 {
			l.grid.Add(point)
			l.handles = append(l.handles, handle{p, i})
		}
	}
	return p
}

// extend carries a line on through other lines that start at its end.
func (l *linker) extend(line geom.Stroke) geom.Stroke {
	for {
		var best handle
		for i := range l.grid.Near(line.Last(), reachMM) {
			h := l.handles[i]
			usable := !h.taken && !h.closed && h.points[h.index].Dist(line.Last()) <= reachMM
			if usable && (best.piece == nil || len(h.points) > len(best.points)) {
				best = h
			}
		}
		if best.piece == nil {
			return line
		}
		best.taken = true
		if best.index == 0 {
			line = append(line, best.points...)
		} else {
			line = append(line, best.points.Reversed()...)
		}
	}
}

// grow attaches to a piece all that can be reached from it, each where it comes nearest.
func (l *linker) grow(trunk *piece) {
	type approach struct {
		from, entry int
		gap         float64
	}
	for queue := []*piece{trunk}; len(queue) > 0; queue = queue[1:] {
		host := queue[0]
		nearest := map[*piece]approach{}
		var found []*piece
		for from, point := range host.points {
			for i := range l.grid.Near(point, reachMM) {
				h := l.handles[i]
				gap := h.points[h.index].Dist(point)
				if h.taken || gap > reachMM || !h.closed && !h.short() {
					continue
				}
				best, seen := nearest[h.piece]
				if !seen {
					found = append(found, h.piece)
				}
				if !seen || gap < best.gap {
					nearest[h.piece] = approach{from, h.index, gap}
				}
			}
		}
		host.detours = map[int][]*piece{}
		for _, p := range found {
			p.taken = true
			p.enterAt(nearest[p].entry)
			host.detours[nearest[p].from] = append(host.detours[nearest[p].from], p)
		}
		queue = append(queue, found...)
	}
}

// enterAt makes a point the piece's first.
func (p *piece) enterAt(index int) {
	switch {
	case p.closed:
		p.points = slices.Concat(p.points[index:], p.points[1:index+1])
	case index > 0:
		p.points = p.points.Reversed()
	}
}

// walk appends the piece and its detours to a stroke, and with back returns to the piece's start.
func (p *piece) walk(stroke geom.Stroke, back bool) geom.Stroke {
	for i, point := range p.points {
		stroke = append(stroke, point)
		for _, detour := range p.detours[i] {
			stroke = append(detour.walk(stroke, !detour.closed), point)
		}
	}
	if back {
		stroke = append(stroke, p.points.Reversed()...)
	}
	return stroke
}
