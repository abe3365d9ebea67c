// Package check finds the places where a drawing will disappoint on paper.
package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Kind names a sort of finding.
type Kind string

// The kinds.
const (
	OutOfReach    Kind = "out_of_reach"
	Sideways      Kind = "far_sideways"
	TooManyPoints Kind = "too_many_points"
	OffPaper      Kind = "off_paper"
	Overprint     Kind = "overprint"
	SmallCorners  Kind = "small_corners"
	LowClearance  Kind = "low_clearance"
	LineTwice     Kind = "same_line_twice"
	LinesMerging  Kind = "lines_merging"
	JunctionGap   Kind = "junction_gap"
	Glued         Kind = "glued_one_line"
	Note          Kind = "note" // something was left out, cut or not checked
)

// Finding is one sentence, and the places on the page that it is about.
type Finding struct {
	Kind    Kind
	Message string
	Places  []geom.Point
}

func found(kind Kind, at geom.Point, format string, args ...any) Finding {
	return Finding{kind, fmt.Sprintf(format, args...), []geom.Point{at}}
}

// place writes a point in whole millimetres.
func place(p geom.Point) string {
	return fmt.Sprintf("(%d,%d)", int(math.Round(p.X)), int(math.Round(p.Y)))
}

// Notes makes findings of sentences about what was left out or changed.
func Notes(notes []string) (findings []Finding) {
	for _, note := range notes {
		findings = append(findings, Finding{Kind: Note, Message: note})
	}
	return findings
}

// Arm finds what this arm cannot draw, or may not. points is the count on the fullest sheet.
func Arm(a motion.Arm, strokes []geom.Stroke, points int) (findings []Finding) {
	const (
		tooMany = "Drawing this will be refused: it has %d points, and a job may have %d. Simplify it or draw it in parts."
		wide    = "At %s the drawing is farther to the side than the maker's diagram goes; some arms lift the pen there."
		tooLow  = "At %s the lifted pen clears the paper by only %.0f of 1000, so travel may leave marks. Set the pen higher."
	)
	if e := a.CheckReach(strokes); e != nil {
		findings = append(findings, found(OutOfReach, e.At, "Drawing this will be refused: %v.", e))
	}
	if points > motion.MaxPoints {
		findings = append(findings, Finding{Kind: TooManyPoints, Message: fmt.Sprintf(tooMany, points, motion.MaxPoints)})
	}
	if at, far := a.Sideways(strokes); far {
		findings = append(findings, found(Sideways, at, wide, place(at)))
	}
	if at, gap, low := a.Clearance(strokes); low {
		findings = append(findings, found(LowClearance, at, tooLow, place(at), gap))
	}
	return findings
}

// Corners reports the smallest closed shape that the firmware's rounding will change into another, as a
// square into a blob. An open line or a filled shape still reads as itself with its corners rounded.
func Corners(strokes []geom.Stroke, filled func(geom.Point) bool, speed int) []Finding {
	const leastMM, mostMM, sharpSpeed = 1.5, 10, 5
	smallest, at := float64(mostMM), geom.Point{}
	for _, s := range strokes {
		box := s.Bounds()
		side := max(box.Size().X, box.Size().Y)
		closed := s[0].Dist(s.Last()) < sampleMM
		if closed && side >= leastMM && side < smallest && hasCorner(s) && !nearFill(s[0], filled) {
			smallest, at = side, box.Centre()
		}
	}
	if smallest == mostMM {
		return nil
	}
	advice := "enlarge it if they matter"
	if speed > sharpSpeed {
		advice += ", and use a speed of 5 or less"
	}
	const message = "The arm rounds corners by 1 to 2 mm, which will show on the %.1f mm shape at %s; %s."
	return []Finding{found(SmallCorners, at, message, smallest, place(at), advice)}
}

func hasCorner(s geom.Stroke) bool {
	const cornerCosine = 0.77 // a turn of 40 degrees
	s = slices.Compact(slices.Clone(s))
	for i := 1; i < len(s)-1; i++ {
		if s[i].Sub(s[i-1]).Unit().Dot(s[i+1].Sub(s[i]).Unit()) < cornerCosine {
			return true
		}
	}
	return false
}

// Bridges reports a one-line drawing that is really several, glued together.
func Bridges(bridges, lines []geom.Stroke) []Finding {
	const longShare = 0.2 // of the drawing's diagonal
	if len(bridges) == 0 {
		return nil
	}
	gap := func(s geom.Stroke) float64 { return s[0].Dist(s.Last()) }
	longest := slices.MaxFunc(bridges, func(a, b geom.Stroke) int { return cmp.Compare(gap(a), gap(b)) })
	box := geom.Bounds(lines)
	share := gap(longest) / max(box.Min.Dist(box.Max), 1e-9)
	if len(bridges) < 2 && share <= longShare {
		return nil
	}
	at := longest[0].Lerp(longest.Last(), 0.5)
	const message = "Glued one-line: %d pieces were linked, and the longest link, at %s, " +
		"is %.0f%% of the drawing's diagonal. Design it as one path instead."
	return []Finding{found(Glued, at, message, len(bridges)+1, place(at), 100*share)}
}

// Gaps reports the junctions at which rounding will part the lines, unless a fill closes them.
func Gaps(gaps []geom.Point, filled func(geom.Point) bool) []Finding {
	const listed = 3
	gaps = slices.DeleteFunc(slices.Clone(gaps), func(p geom.Point) bool { return nearFill(p, filled) })
	if len(gaps) == 0 {
		return nil
	}
	const message = "Two strokes turn away from each other at %d junction(s), such as %s, where the arm's rounding " +
		`leaves a small gap. Run a line through, or spend lifts on it with "join": {"chain": false}.`
	some := gaps[:min(listed, len(gaps))]
	return []Finding{{JunctionGap, fmt.Sprintf(message, len(gaps), places(some)), some}}
}

func places(points []geom.Point) string {
	var all []string
	for _, p := range points {
		all = append(all, place(p))
	}
	return strings.Join(all, ", ")
}
