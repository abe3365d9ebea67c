package proposal

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	landmark = "landmark"
	maxMarks = 3
)

// normalised returns the proposal with its defaults, and without what only the bridge may set.
func normalised(p report.Proposal) report.Proposal {
	p.Marker.DistanceM = nil
	p.Labels = append([]report.Label{}, p.Labels...)
	p.Boxes = append([]report.Box{}, p.Boxes...)
	for i := range p.Labels {
		p.Labels[i].Kind = cmp.Or(p.Labels[i].Kind, landmark)
	}
	for i := range p.Boxes {
		p.Boxes[i].Kind = cmp.Or(p.Boxes[i].Kind, landmark)
	}
	return p
}

// check refuses a proposal that a person on site could not follow. The first fault is the one reported.
func check(p report.Proposal, v station.View) error {
	if !inside(v, p.Marker.X, p.Marker.Y) {
		return api.InvalidRequest.Errorf(
			"the marker (%d, %d) is outside the %dx%d preview",
			p.Marker.X,
			p.Marker.Y,
			v.Width,
			v.Height,
		)
	}
	if err := api.CheckText("note", p.Note, 1, 600); err != nil {
		return err
	}
	if n := len(p.Labels) + len(p.Boxes); n > maxMarks {
		return api.InvalidRequest.Errorf("there are %d labels and boxes; at most %d keep the picture readable", n, maxMarks)
	}
	return cmp.Or(
		checkKinds(p),
		checkMarkerLabel(p.Marker.Label),
		checkPlaces(p, v),
		checkNear(p, v),
		checkLandmarks(p),
		checkWords(p),
	)
}

func inside(v station.View, x, y int) bool { return 0 <= x && x < v.Width && 0 <= y && y < v.Height }

func checkKinds(p report.Proposal) (err error) {
	for _, l := range p.Labels {
		err = cmp.Or(err, api.CheckChoice("kind", l.Kind, landmark, "seen", "hidden"))
	}
	for _, b := range p.Boxes {
		err = cmp.Or(err, api.CheckChoice("kind", b.Kind, landmark, "seen", "hidden"))
	}
	return err
}

func checkMarkerLabel(label string) error {
	filler := []string{"set", "up", "setup", "here", "station", "next", "tripod", "spot"}
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	if label != "" && !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(filler, w) }) {
		return api.InvalidRequest.Errorf("marker.label %.80q says nothing that the picture's own caption does not", label).
			WithHint(`Say where the spot is, as in "on the path by the gate", or leave it empty.`)
	}
	return api.CheckText("marker.label", label, 0, 80)
}

func checkPlaces(p report.Proposal, v station.View) (err error) {
	for _, l := range p.Labels {
		if !inside(v, l.X, l.Y) {
			return api.InvalidRequest.Errorf("the label %.80q is outside the %dx%d preview", l.Text, v.Width, v.Height)
		}
		err = cmp.Or(err, api.CheckText("a label's text", l.Text, 1, 80))
	}
	for _, b := range p.Boxes {
		within := min(b.X0, b.X1, b.Y0) >= 0 && max(b.X0, b.X1) <= v.Width && b.Y1 <= v.Height
		if !within || b.Y0 >= b.Y1 || v.Span(b.X0, b.X1) == 0 || b.X1 < b.X0 && !v.Dome() {
			return api.InvalidRequest.Errorf(
				"the box %.80q must lie within the %dx%d preview, with y0 < y1, and x0 < x1 unless it crosses a dome's seam",
				b.Text,
				v.Width,
				v.Height,
			)
		}
		err = cmp.Or(err, api.CheckText("a box's text", b.Text, 0, 80))
	}
	return err
}

// checkNear keeps everything within a quarter of the preview's width of the marker, round the seam if there is one.
func checkNear(p report.Proposal, v station.View) (err error) {
	near := func(x float64, text string) error {
		gap := x - float64(p.Marker.X)
		if v.Dome() {
			gap = math.Remainder(gap, float64(v.Width))
		}
		if math.Abs(gap) <= float64(v.Width)/4 {
			return nil
		}
		return api.InvalidRequest.Errorf(
			"%.80q is %.0f px from the marker; it must be within a quarter of the preview's width, %d px",
			text,
			math.Abs(gap),
			v.Width/4,
		)
	}
	for _, l := range p.Labels {
		err = cmp.Or(err, near(float64(l.X), l.Text))
	}
	for _, b := range p.Boxes {
		err = cmp.Or(err, near(float64(b.X0)+v.Span(b.X0, b.X1)/2, b.Text))
	}
	return err
}

func checkLandmarks(p report.Proposal) error {
	var names []string
	for _, l := range p.Labels {
		if l.Kind != landmark {
			continue
		}
		if err := api.CheckText("a landmark's text", l.Text, 1, 30); err != nil {
			return err
		}
		names = append(names, strings.ToLower(strings.TrimSpace(l.Text)))
	}
	if len(names) == 0 {
		return api.InvalidRequest.Errorf("at least one label must be a landmark").
			WithHint("Label a thing near the spot that the person can see.")
	}
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(p.Note), name) }) {
		return api.InvalidRequest.Errorf("the note must name a landmark as its label does: %s", strings.Join(names, ", or "))
	}
	return nil
}

func checkWords(p report.Proposal) error {
	err := cmp.Or(checkDirections("the note", p.Note), checkDirections("marker.label", p.Marker.Label))
	for _, l := range p.Labels {
		err = cmp.Or(err, checkDirections("a label", l.Text))
	}
	for _, b := range p.Boxes {
		err = cmp.Or(err, checkDirections("a box", b.Text))
	}
	return err
}
