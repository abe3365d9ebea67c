package laz

// timeSkipper steps over the GPS times of a pointwise stream. The times are not kept, but which model comes next
// depends on the step of each of four interleaved sequences, so those are followed.
type timeSkipper struct {
	atRest, moving  *symbolModel
	gaps            *integerCoder
	sequences       [4]timeSequence
	current, newest uint32
}

type timeSequence struct {
	step     int32
	outliers int
}

// The symbols of a sequence that has a step. Those below unchangedTime are multiples of the step.
const (
	mostMultiple  = 500
	unchangedTime = 511
	newSequence   = 512 // higher ones hop to another sequence
)

func (t *timeSkipper) skip(d *decoder) {
	const mostHops = 3
	for range mostHops + 1 {
		hop := t.skipOrHop(d, &t.sequences[t.current])
		if hop == 0 {
			return
		}
		t.current = (t.current + hop) % 4
	}
	d.corrupt = true
}

// skipOrHop returns how many sequences to go on by, if the time is in another.
func (t *timeSkipper) skipOrHop(d *decoder, s *timeSequence) (hop uint32) {
	if s.step == 0 {
		switch symbol := d.symbol(lazy(&t.atRest, 6)); symbol {
		case 0:
		case 1:
			*s = timeSequence{step: t.gaps.difference(d, 0)}
		case 2:
			t.restart(d)
		default:
			return symbol - 2
		}
		return 0
	}
	switch symbol := d.symbol(lazy(&t.moving, 516)); {
	case symbol < unchangedTime:
		t.skipMultiple(d, s, int32(symbol))
	case symbol == newSequence:
		t.restart(d)
	case symbol > newSequence:
		return symbol - newSequence
	}
	return 0
}

func (t *timeSkipper) skipMultiple(d *decoder, s *timeSequence, symbol int32) {
	const leastMultiple, outliersToAdopt = -10, 4
	multiple := symbol
	if symbol > mostMultiple {
		multiple = mostMultiple - symbol
	}
	var context uint32
	switch {
	case multiple == 0:
		context = 7
	case multiple == 1:
		context = 1
		s.outliers = 0
	case multiple == leastMultiple:
		context = 6
	case multiple < 0:
		context = 5
	case multiple < 10:
		context = 2
	case multiple < mostMultiple:
		context = 3
	default:
		context = 4
	}
	gap := multiple*s.step + t.gaps.difference(d, context)
	if multiple == 0 || multiple == leastMultiple || multiple == mostMultiple {
		s.outliers++
	}
	if s.outliers == outliersToAdopt {
		*s = timeSequence{step: gap}
	}
}

func (t *timeSkipper) restart(d *decoder) {
	t.gaps.difference(d, 8)
	d.raw(32)
	t.newest = (t.newest + 1) % 4
	t.current = t.newest
	t.sequences[t.current] = timeSequence{}
}
