package laz

import "math"

// timeCoder codes GPS times, whose 64 bits it takes for an integer. It follows four interleaved sequences. Each time
// is a multiple of its sequence's step after the last, and a correction.
type timeCoder struct {
	// unchanged is 1 in a pointwise stream, whose models have a symbol for that. A layered one says so elsewhere.
	unchanged       uint32
	atRest, moving  *symbolModel
	gaps            *integerCoder
	sequences       [4]timeSequence
	current, newest uint32
}

type timeSequence struct {
	time     uint64
	step     int32
	outliers int
}

// The symbols of a sequence are, in order: those that code a gap, any for no change, one that starts a new sequence,
// and three that hop to another. A gap has one symbol in a sequence at rest, and else one for each multiple.
const (
	leastMultiple, mostMultiple = -10, 500
	multiples                   = mostMultiple - leastMultiple + 1
	mostHops                    = 3
	restartContext              = 8
)

func newTimeCoder(first uint64, pointwise bool) *timeCoder {
	t := &timeCoder{unchanged: oneIf(pointwise), gaps: newIntegerCoder(32)}
	t.sequences[0].time = first
	return t
}

// timeSymbols is a sequence's model, and what its symbols mean. Those after restart hop.
type timeSymbols struct {
	model              *symbolModel
	unchanged, restart uint32 // unchanged is beyond the model if it has none
}

func (t *timeCoder) symbols(s *timeSequence) timeSymbols {
	model, y := &t.moving, timeSymbols{unchanged: multiples, restart: multiples + t.unchanged}
	if s.step == 0 { // here the symbol for no change comes first
		model, y = &t.atRest, timeSymbols{unchanged: 0, restart: 1 + t.unchanged}
	}
	if t.unchanged == 0 {
		y.unchanged = math.MaxUint32
	}
	y.model = lazy(model, int(y.restart)+1+mostHops)
	return y
}

func (t *timeCoder) decode(d *decoder) uint64 {
	for range mostHops + 1 {
		s := &t.sequences[t.current]
		y := t.symbols(s)
		switch symbol := d.symbol(y.model); {
		case symbol > y.restart:
			t.current = (t.current + symbol - y.restart) % 4
			continue
		case symbol == y.restart:
			high := uint32(s.time>>32) + uint32(t.gaps.difference(d, restartContext))
			t.restart(uint64(high)<<32 | uint64(d.raw(32)))
		case symbol != y.unchanged:
			multiple := int32(symbol)
			if multiple > mostMultiple {
				multiple = mostMultiple - multiple
			}
			s.advance(multiple, multiple*s.step+t.gaps.difference(d, s.context(multiple)))
		}
		return t.sequences[t.current].time
	}
	d.corrupt = true
	return 0
}

func (t *timeCoder) encode(e *encoder, time uint64) {
	s := &t.sequences[t.current]
	y := t.symbols(s)
	if time == s.time && t.unchanged == 1 {
		e.symbol(y.model, y.unchanged)
		return
	}
	if gap, near := s.gapTo(time); near {
		multiple, symbol := int32(0), t.unchanged
		if s.step != 0 {
			multiple = int32(min(max(math.Round(float64(gap)/float64(s.step)), leastMultiple), mostMultiple))
			symbol = uint32(multiple)
		}
		if multiple < 0 {
			symbol = uint32(mostMultiple - multiple)
		}
		e.symbol(y.model, symbol)
		t.gaps.put(e, s.context(multiple), gap-multiple*s.step)
		s.advance(multiple, gap)
		return
	}
	for hop := uint32(1); hop <= mostHops; hop++ {
		if _, near := t.sequences[(t.current+hop)%4].gapTo(time); near {
			e.symbol(y.model, y.restart+hop)
			t.current = (t.current + hop) % 4
			t.encode(e, time)
			return
		}
	}
	e.symbol(y.model, y.restart)
	t.gaps.put(e, restartContext, int32(time>>32-s.time>>32))
	e.raw(32, uint32(time))
	t.restart(time)
}

func (t *timeCoder) restart(time uint64) {
	t.newest = (t.newest + 1) % 4
	t.current = t.newest
	t.sequences[t.current] = timeSequence{time: time}
}

func (s *timeSequence) gapTo(time uint64) (gap int32, near bool) {
	wide := int64(time - s.time)
	return int32(wide), wide == int64(int32(wide))
}

func (s *timeSequence) context(multiple int32) uint32 {
	switch {
	case s.step == 0:
		return 0
	case multiple == 0:
		return 7
	case multiple == 1:
		return 1
	case multiple == leastMultiple:
		return 6
	case multiple < 0:
		return 5
	case multiple < 10:
		return 2
	case multiple < mostMultiple:
		return 3
	}
	return 4
}

// advance takes a gap for the step if there is none, or once that has been far out several times.
func (s *timeSequence) advance(multiple, gap int32) {
	const outliersToAdopt = 4
	s.time += uint64(gap)
	switch multiple {
	case 1:
		s.outliers = 0
	case 0, leastMultiple, mostMultiple:
		s.outliers++
	}
	if s.step == 0 || s.outliers == outliersToAdopt {
		s.step = gap
		s.outliers = 0
	}
}
