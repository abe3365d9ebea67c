package diagram

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// Target is a face that a mission wants scanned. Status is open, covered, measured or declined.
type Target struct {
	Name   string
	Face   report.Face
	Status string
}

// Map is what the minimap and the plan show.
type Map struct {
	Registration report.Registration
	Layout       wall.Layout
	Targets      []Target
	Next         *geom.XY // where the tripod is to go, or nil
	// Storey is drawn in place of the walls and the layout, unless it is nil. It is one of so many.
	Storey  *report.Storey
	Storeys int
}

var (
	wallKeys = []Key{
		{canvas.Pen{Color: Ink, Width: 7}, report.Building},
		{canvas.Pen{Color: Slate, Width: 3.5}, report.LowWall},
	}
	foliageKey = Key{canvas.Pen{Color: Green, Width: 3, Dash: []float64{8, 9}}, report.Vegetation}
	detailPen  = canvas.Pen{Color: rgb(0x96a1ad), Width: 3}
)

// Minimap draws the site in lines alone.
func Minimap(m Map) *Drawing {
	if m.Storey != nil {
		return m.storeyMap()
	}
	keys := m.stationKeys()
	for _, key := range wallKeys {
		if len(m.walls(key.Text)) > 0 {
			keys = append(keys, key)
		}
	}
	if len(m.Layout.Foliage) > 0 {
		keys = append(keys, foliageKey)
	}
	s := m.sheet(keys, false)
	s.Rule()
	var details [][]geom.XY
	for _, d := range m.Layout.Details {
		details = append(details, d[:])
	}
	s.Line(detailPen, details...)
	s.Line(foliageKey.Pen, m.Layout.Foliage...)
	for _, key := range slices.Backward(wallKeys) {
		s.Line(key.Pen, m.walls(key.Text)...)
	}
	m.annotate(s)
	return s.Finish()
}

// gridStep is in metres.
// Rule draws a numbered grid of whole metres.
func (s *Sheet) Rule() { s.grid(s.gridStep(), Mist) }

func (s *Sheet) gridStep() float64 {
	if s.scale < 45 {
		return 5
	}
	return 1
}

func (m Map) walls(kind string) (lines [][]geom.XY) {
	for _, w := range m.Registration.Walls {
		if w.Kind == kind {
			lines = append(lines, []geom.XY{w.From, w.To})
		}
	}
	return lines
}

// sheet frames the stations, the targets and the walls near them, and lists the stations that are not trusted.
func (m Map) sheet(keys []Key, wide bool) *Sheet {
	const sight, maxNotes = 25.0, 4
	var stations geom.Bounds
	var notes []string
	for _, st := range m.shown() {
		if st.Placed {
			stations.Add(st.Pose().Shift.XY())
		}
	}
	for _, st := range m.Registration.Stations {
		if !st.Verdict.Trusted() {
			notes = append(notes, note(st))
		}
	}
	if len(notes) > maxNotes {
		notes = []string{"Not trusted or not placed: stations" + m.untrusted() + "."}
	}
	bounds, near := stations.Grown(1.5), stations.Grown(sight)
	for _, ends := range m.framed() {
		if near.Holds(ends[0]) || near.Holds(ends[1]) {
			bounds.Add(nearestIn(near, ends[0]))
			bounds.Add(nearestIn(near, ends[1]))
		}
	}
	if m.Next != nil {
		bounds.Add(*m.Next)
	}
	for _, t := range m.Targets {
		bounds.Add(t.Face.From)
		bounds.Add(t.Face.To)
		if key := targetKey(t.Status); !slices.ContainsFunc(keys, func(k Key) bool { return k.Text == key.Text }) {
			keys = append(keys, key)
		}
	}
	return NewSheet(bounds.Grown(0.06*bounds.Size().Len()), Page{m.title(), keys, notes, wide})
}

func note(st report.Station) string {
	text := fmt.Sprintf("Station %d is %s", st.Station, st.Verdict)
	if !st.Placed && st.Verdict != report.Unplaced {
		text += " and not on the map"
	}
	if len(st.Reasons) > 0 {
		text += " – " + st.Reasons[0]
	}
	return text + "."
}

func (m Map) untrusted() (list string) {
	for _, st := range m.Registration.Stations {
		if !st.Verdict.Trusted() {
			list += ", " + strconv.Itoa(st.Station)
		}
	}
	return list[1:]
}

func (m Map) stationKeys() []Key {
	keys := []Key{{canvas.Pen{Color: Blue}, "station"}}
	if slices.ContainsFunc(
		m.Registration.Stations,
		func(s report.Station) bool { return s.Placed && !s.Verdict.Trusted() },
	) {
		keys = append(keys, Key{canvas.Pen{Color: Amber}, "not trusted"})
	}
	return keys
}

func targetKey(status string) Key {
	switch status {
	case "covered", "measured":
		return Key{canvas.Pen{Color: Green, Width: 9}, "covered"}
	case "declined":
		return Key{canvas.Pen{Color: rgb(0x737e8a), Width: 9}, "declined"}
	}
	return Key{canvas.Pen{Color: Red, Width: 9}, "still to scan"}
}

// annotate draws the targets, each just off its face, and the stations.
func (m Map) annotate(s *Sheet) {
	offset := func(t Target) geom.XY {
		if t.Face.Side == "" {
			return geom.XY{}
		}
		return t.Face.Outward().Scale(10 / s.scale)
	}
	for _, t := range m.Targets {
		s.Line(targetKey(t.Status).Pen, []geom.XY{t.Face.From.Add(offset(t)), t.Face.To.Add(offset(t))})
	}
	s.stations(m.shown())
	if m.Next != nil {
		s.nextSpot(*m.Next)
	}
	for _, t := range m.Targets {
		s.Label(targetKey(t.Status).Pen.Color, t.Face.At(t.Face.Length()/2).Add(offset(t)), t.Face.Outward(), t.Name)
	}
}

// nextSpot draws a ring where the tripod is to go.
func (s *Sheet) nextSpot(spot geom.XY) {
	const radius = 26
	at := s.At(spot)
	s.taken = append(s.taken, boxAt(at, geom.XY{2 * radius, 2 * radius}))
	s.Fill(Ink, canvas.Circle(pt(at), radius))
	s.Fill(Amber, canvas.Circle(pt(at), radius-4))
	s.Fill(Ink, canvas.Circle(pt(at), 7))
	s.Label(Ink, spot, geom.XY{1, 0}, "Set up here")
}

// stations draws each as a numbered dot with a tick for its heading. A dot that would cover another
// moves aside, and a line leads back to its place.
func (s *Sheet) stations(stations []report.Station) {
	const radius = 22
	size := geom.XY{2 * radius, 2 * radius}
	dots := newDrawing(0, 0)
	var centres []geom.XY
	for _, st := range stations {
		if !st.Placed {
			continue
		}
		var fill, ink color.Color = Blue, Paper
		name := strconv.Itoa(st.Station)
		if !st.Verdict.Trusted() {
			fill, ink, name = Amber, Ink, name+"?"
		}
		at := s.At(st.Pose().Shift.XY())
		centre := at
		if !slices.ContainsFunc(centres, func(c geom.XY) bool { return c.Dist(at) < 2*radius }) {
			s.taken = append(s.taken, boxAt(at, size).Grown(4))
		} else if box, ok := s.place(at, geom.XY{1, 0}, size, radius, 400); ok {
			centre = box.Centre()
			s.Stroke(canvas.Pen{Color: fill, Width: 3}, path(at, centre))
			s.Fill(fill, canvas.Circle(pt(at), 6))
		}
		centres = append(centres, centre)
		tip := centre.Add(geom.Polar(-st.Pose().Turn).Scale(radius + 13))
		s.ink(centre, tip)
		dots.Fill(Paper, canvas.Circle(pt(centre), radius+3))
		dots.Stroke(canvas.Pen{Color: fill, Width: 6}, path(centre, tip))
		dots.Fill(fill, canvas.Circle(pt(centre), radius))
		dots.block(canvas.Font{Size: min(28, 66/float64(len(name))), Bold: true, Color: ink}, centre, []string{name})
	}
	s.shapes = append(s.shapes, dots.shapes...)
}
