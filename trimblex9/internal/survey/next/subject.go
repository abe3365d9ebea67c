package next

import (
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Subject is what the next station should see. The zero value is whatever is hidden.
type Subject struct {
	// Columns limit what counts as hidden to those of the preview, and 15° either side.
	Columns *[2]int
	// Faces are stretches of one wall, in the scan's frame and each with its side, to be seen whether hidden or not.
	Faces []report.Face
	// OtherStorey says that the faces are over or under the scan's storey, so that no spot on it will do.
	OtherStorey bool
}

func (s Subject) check(view station.View) error {
	if c := s.Columns; c != nil && (min(c[0], c[1]) < 0 || max(c[0], c[1]) > view.Width) {
		return fmt.Errorf("subject columns %d,%d must lie within the preview's 0 to %d", c[0], c[1], view.Width)
	}
	return nil
}

// focus leaves hidden only the cells that stand for a subject, and says how much of them a spot must reveal.
func (t *terrain) focus(view station.View, s Subject) {
	switch {
	case s.Faces != nil:
		const leastShare = 0.3 // more than a station needs to see of a face to count for it
		t.focusOnFaces(s.Faces)
		t.sharpOnly = true
		t.leastGain = max(t.Cell*t.Cell, leastShare*t.hiddenArea())
	case s.Columns != nil:
		margin := float64(view.Width) * 15 / 360
		start, width := float64(s.Columns[0])-margin, view.Span(s.Columns[0], s.Columns[1])+2*margin
		for i := range t.Cells {
			x, _, _ := view.Pixel(t.Centre(i).At(0))
			t.Cells[i].hidden = t.Cells[i].hidden && view.Between(x, start, width)
		}
	}
}

// focusOnFaces lets the strip of ground at the foot of each face stand for it.
func (t *terrain) focusOnFaces(faces []report.Face) {
	for i := range t.Cells {
		c := &t.Cells[i]
		c.hidden = false
		for _, f := range faces {
			way, off := f.To.Sub(f.From).Unit(), t.Centre(i).Sub(f.From)
			along, out := off.Dot(way), off.Dot(f.Outward())
			if along >= 0 && along <= f.Length() && math.Abs(out-2*t.Cell) <= t.Cell {
				c.hidden, c.worth, c.grain = true, 1, way
			}
		}
	}
}

// faces reports whether a place is far enough in front of the subject's wall to scan it, if it has one.
func (s Subject) faces(at geom.XY) bool {
	const leastM = 1.0
	return s.Faces == nil || at.Sub(s.Faces[0].From).Dot(s.Faces[0].Outward()) >= leastM
}
