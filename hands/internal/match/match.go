// Package match compares names and text loosely.
package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Contains reports whether part is in text, ignoring case.
func Contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// AppPart reports whether part is in any of an app's names, ignoring case.
// The empty string is in every app's.
func AppPart(app desktop.App, part string) bool {
	return part == "" || slices.ContainsFunc(app.Names(), func(name string) bool { return Contains(name, part) })
}

// Similarity is the share of both strings that they have in common, 0 to 1,
// ignoring case (Ratcliff/Obershelp).
func Similarity(a, b string) float64 {
	if a == b {
		return 1
	}
	return 2 * matched(a, b) / float64(utf8.RuneCountInString(a)+utf8.RuneCountInString(b))
}

// Overlap is the share of the shorter string that the other has too, 0 to 1,
// ignoring case. It is 0 if either is empty.
func Overlap(a, b string) float64 {
	return matched(a, b) / float64(max(1, min(utf8.RuneCountInString(a), utf8.RuneCountInString(b))))
}

// longest bounds the cubic worst case; later characters count as different.
const longest = 256

func matched(a, b string) float64 {
	ra, rb := []rune(strings.ToLower(a)), []rune(strings.ToLower(b))
	return float64(common(ra[:min(len(ra), longest)], rb[:min(len(rb), longest)]))
}

// common counts the longest common run, and likewise to its left and right.
func common(a, b []rune) int {
	var size, endA, endB int
	runs := make([]int, len(b)+1) // of runs that end before b[j] and a[i]
	for i := range a {
		diagonal := 0
		for j := range b {
			run := 0
			if a[i] == b[j] {
				run = diagonal + 1
			}
			diagonal, runs[j+1] = runs[j+1], run
			if run > size {
				size, endA, endB = run, i+1, j+1
			}
		}
	}
	if size == 0 {
		return 0
	}
	return size + common(a[:endA-size], b[:endB-size]) + common(a[endA:], b[endB:])
}
