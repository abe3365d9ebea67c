package svg

import (
	"fmt"
	"slices"
)

const maxWarnings = 20

// warnings counts what was left out, by kind, in the order met.
type warnings []tally

type tally struct {
	what  string
	count int
}

func (w *warnings) leftOut(what string) {
	i := slices.IndexFunc(*w, func(t tally) bool { return t.what == what })
	if i < 0 {
		i = min(len(*w), maxWarnings)
		if i == maxWarnings {
			what = "things of still other kinds"
		}
		if i == len(*w) {
			*w = append(*w, tally{what: what})
		}
	}
	(*w)[i].count++
}

func (w warnings) sentences() []string {
	var all []string
	for _, t := range w {
		times := ""
		if t.count > 1 {
			times = fmt.Sprintf(" (%d times)", t.count)
		}
		all = append(all, fmt.Sprintf("Left out of the SVG: %s%s.", t.what, times))
	}
	return all
}
