package control

import (
	"cmp"
	"slices"
)

const (
	// leastBlunderM is the least miss that is called a blunder, however well the rest agree.
	leastBlunderM = 0.02
	// significance is the χ² of three coordinates that chance passes once in 10,000.
	significance = 21
	// rivalry is the χ² within which leaving out another point explains the misfit about as well: odds of 20 to 1.
	rivalry = 6
	// maxBlunders bounds the search.
	maxBlunders = 10
)

// screening is the outcome of the search for blunders.
type screening struct {
	kept []pair
	// suspects are those of which one is wrong, if the points cannot tell which. They are kept.
	suspects []pair
}

// screen takes out the worst pair again and again, up to a third of them, and then puts back those after the last
// that stood out from the rest. Two blunders hide each other from a search that stops at the first that does not.
func (s solver) screen(pairs []pair) screening {
	found := screening{kept: pairs}
	most := min(max((len(pairs)-1)/3, 1), len(pairs)-2, maxBlunders)
	for range most {
		worst := s.worstFirst(pairs)
		rest := without(pairs, worst[0].index)
		variance, standsOut := s.test(pairs, worst[0])
		if standsOut {
			found = screening{kept: rest}
			if suspects := rivals(pairs, worst, variance); len(suspects) > 1 {
				found = screening{kept: pairs, suspects: suspects}
			}
		}
		pairs = rest
	}
	return found
}

// omission is the fit without one pair.
type omission struct {
	index int
	solution
}

func (s solver) worstFirst(pairs []pair) []omission {
	omissions := make([]omission, len(pairs))
	for i := range pairs {
		omissions[i] = omission{i, s.solve(without(pairs, i))}
	}
	slices.SortStableFunc(omissions, func(a, b omission) int { return cmp.Compare(a.squares, b.squares) })
	return omissions
}

// test judges a pair against the scatter of the rest, or the expected scatter if that is more. Few points give a
// poor estimate of it, which is widened for that.
func (s solver) test(pairs []pair, o omission) (variance float64, standsOut bool) {
	free := freedom(len(pairs) - 1)
	variance = max(s.sigmaM*s.sigmaM, o.squares/free*(1+4/free))
	gain := s.solve(pairs).squares - o.squares
	return variance, gain > significance*variance && o.miss(pairs[o.index]).Len() >= leastBlunderM
}

func rivals(pairs []pair, worst []omission, variance float64) (suspects []pair) {
	for _, o := range worst {
		if o.squares-worst[0].squares <= rivalry*variance {
			suspects = append(suspects, pairs[o.index])
		}
	}
	return suspects
}
