// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to n of the valid names that resemble name, nearest
// first. Letter case is ignored.
func Nearest(name string, valid []string, n int) []string {
	const longest = 200
	if len(name) > longest {
		return nil
	}
	name = strings.ToLower(name)
	distance := map[string]int{}
	var near []string
	for _, v := range valid {
		lower := strings.ToLower(v)
		distance[v] = levenshtein.ComputeDistance(name, lower)
		part := min(len(name), len(lower)) >= 3 && (strings.Contains(lower, name) || strings.Contains(name, lower))
		if part || distance[v] <= max(len(name), len(lower))/2 {
			near = append(near, v)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(n, len(near))]
}

// Hint returns ` (did you mean "x"?)` for the nearest valid name, or "".
func Hint(name string, valid []string) string {
	if near := Nearest(name, valid, 1); len(near) > 0 {
		return fmt.Sprintf(" (did you mean %q?)", near[0])
	}
	return ""
}
