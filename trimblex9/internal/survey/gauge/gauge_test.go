//go:build !race

package gauge

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// onMap is where the project frame has each simulated site: turned, and at map coordinates.
var onMap = geom.Pose{Turn: 0.5, Shift: geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 410}}

func mapped(x, y, z float64) []float64 {
	p := onMap.Motion().Point(geom.Vec{X: x, Y: y, Z: z})
	return []float64{p.X, p.Y, p.Z}
}

// surveyOf scans a site, and registers each station at its true pose. warp, if set, moves each point of the site.
func surveyOf(t *testing.T, site world.Site, step float64, warp func(geom.Vec) geom.Vec, spots ...geom.XY) Survey {
	scans := map[string][]geom.Vec{}
	s := surveyOfScans(scans)
	for i, at := range spots {
		scanner := sitetest.Tripod(site, at, step, uint64(i+1))
		st := report.Station{Station: i + 1, ScanID: strconv.Itoa(i), Verdict: report.Confirmed, Level: report.LevelKnown}
		st.Place(onMap.Mul(scanner.Pose))
		st.PointsUncertaintyMM = new(0.5)
		s.Registration.Stations = append(s.Registration.Stations, st)
		scans[st.ScanID] = warped(t, sitetest.Dome(site, scanner), scanner.Pose, warp)
	}
	return s
}

func withWalls(s Survey, walls ...world.Wall) Survey {
	for i, w := range walls {
		face := w.Face().Moved(onMap)
		s.Registration.Walls = append(
			s.Registration.Walls,
			report.Wall{WallID: fmt.Sprint("w", i), From: face.From, To: face.To, ZM: [2]float64{410, 410 + w.Top}},
		)
	}
	return s
}

func measure(t *testing.T, s Survey, r Request) Result {
	t.Helper()
	result, err := s.Measure(t.Context(), r)
	require.NoError(t, err)
	if dir := os.Getenv("SURVEY_PICTURES"); dir != "" {
		require.NoError(t, os.WriteFile(filepath.Join(dir, t.Name()+"-"+string(r.Kind)+".png"), result.Evidence.Data, 0o600))
	}
	return result
}

func refused(t *testing.T, s Survey, r Request, words string) {
	t.Helper()
	_, err := s.Measure(t.Context(), r)
	assert.ErrorAs(t, err, new(Refusal))
	assert.ErrorContains(t, err, words)
}

// twoRooms is a hall of 9 by 6 m, parted at x = 0 by a wall 10 cm thick, with skirting along one end.
func twoRooms() world.Site {
	site := world.Hall(9, 6)
	site.Block(geom.XY{}, 0, geom.XY{0.1, 6}, 0, 3)
	site.Block(geom.XY{-4.5, 0}, 0, geom.XY{0.04, 6}, 0, 0.12)
	return site
}

func TestDistances(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, twoRooms(), 0.005, nil, geom.XY{-2, 0.5}, geom.XY{2.5, -0.5})
	worst := 0.0
	for seed := range sitetest.Seeds(3) {
		between := sitetest.Between(seed)
		rough := func(x, y, z, by float64) []float64 {
			return mapped(x+between(-by, by), y+between(-by, by), z+between(-by, by))
		}
		for _, c := range []struct {
			name     string
			from, to []float64
			snap     []Snap
			want     float64
		}{
			{"end to end", rough(-4.5, 1, 1.5, 0.15), rough(4.5, 0, 2, 0.15), []Snap{Plane}, 9},
			{"a wall's thickness", rough(-0.1, 1, 1, 0.04), rough(0.1, 1, 1, 0.04), []Snap{Plane}, 0.1},
			{"floor to ceiling", rough(1, 2, 0, 0.15), rough(1, 2, 3, 0.15), []Snap{Plane}, 3},
			{"point to point", mapped(-4.4, 1, 1), mapped(4.4, 1, 2), nil, math.Hypot(9, 1)},
			{"plane to corner", rough(-2, -3, 1, 0.1), rough(4.5, 3, 3, 0.1), []Snap{Plane, Corner}, 6},
			{"diagonal", rough(-4.5, -3, 3, 0.1), rough(4.5, 3, 0, 0.1), []Snap{Corner}, math.Sqrt(81 + 36 + 9)},
		} {
			d := measure(t, s, Request{Kind: Distance, Points: [][]float64{c.from, c.to}, Snap: c.snap}).Distance
			worst = max(worst, math.Abs(d.LengthM-c.want))
			assert.InDelta(t, c.want, d.LengthM, min(0.003, *d.UncertaintyMM/1000), "%s, seed %d", c.name, seed)
		}
	}
	t.Logf("worst error %.2f mm", 1000*worst)

	between := func(from, to []float64, snap Snap) Request {
		return Request{Kind: Distance, Points: [][]float64{from, to}, Snap: []Snap{snap}}
	}
	refused(t, s, between(mapped(-4.5, 0, 1), mapped(2, 0, 1.5), Point), "point 2: nothing was scanned")
	refused(t, s, between(mapped(0, 1, 1), mapped(4.5, 0, 1), Plane), "as near to one flat surface as to another")
	refused(t, s, between(mapped(4.5, 0, 1), mapped(2, 3, 1), Plane), "90° from parallel")
	refused(t, s, between(mapped(4.5, 3, 1.5), mapped(4.5, 3, 3), Corner), "point 1: no three flat surfaces")

	across := between(mapped(-4.5, 0, 1), mapped(4.5, 0, 1), Plane)
	within := between(mapped(0.1, 0, 1), mapped(4.5, 0, 1), Plane)
	s.Registration.Stations[1].PointsUncertaintyMM = new(8.0)
	assert.Greater(t, *measure(t, s, across).Distance.UncertaintyMM, 8.0)
	assert.Less(t, *measure(t, s, within).Distance.UncertaintyMM, 3.0, "one station saw both ends")
	s.Registration.Stations[1].PointsUncertaintyMM = nil
	unknown := measure(t, s, across)
	assert.True(t, unknown.Failed() && unknown.Distance.UncertaintyMM == nil)
	measure(t, withWalls(s, world.Room().Walls...), between(mapped(0.1, -3, 3), mapped(4.5, 3, 0), Corner))
}

func TestAStationThatSawBothEndsBoundsWhatAMisplacedOneAdds(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, world.Hall(9, 6), 0.01, nil, geom.XY{-3, 0.5}, geom.XY{3, -0.5})
	ask := Request{Kind: Distance, Points: [][]float64{mapped(-4.5, 0, 1), mapped(4.5, 0, 1)}, Snap: []Snap{Plane}}
	second := &s.Registration.Stations[1]
	second.PointsUncertaintyMM = new(30.0)
	assert.Less(t, *measure(t, s, ask).Distance.UncertaintyMM, 3.0)
	second.Place(geom.Pose{Shift: geom.Polar(onMap.Turn).Scale(0.004).At(0)}.Mul(second.Pose()))
	d := measure(t, s, ask).Distance
	assert.Greater(t, d.LengthM, 9.002)
	assert.InDelta(t, 9, d.LengthM, *d.UncertaintyMM/1000)
}

// linesOf reads the lines of a DXF.
func linesOf(text []byte) (lines []segment) {
	words := strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")
	entity := ""
	for i := 0; i+1 < len(words); i += 2 {
		code, _ := strconv.Atoi(strings.TrimSpace(words[i]))
		switch {
		case code == 0 && words[i+1] == "LINE":
			lines = append(lines, segment{})
			fallthrough
		case code == 0:
			entity = words[i+1]
		case entity == "LINE" && slices.Contains([]int{10, 20, 11, 21}, code):
			lines[len(lines)-1][code%10][code/10-1], _ = strconv.ParseFloat(words[i+1], 64)
		}
	}
	return lines
}

func assertDrawn(t *testing.T, lines []segment, want segment, within float64) {
	t.Helper()
	assert.True(t, slices.ContainsFunc(lines, func(s segment) bool {
		return max(s[0].Dist(want[0]), s[1].Dist(want[1])) < within || max(s[0].Dist(want[1]), s[1].Dist(want[0])) < within
	}), "%v is not among %.3f", want, lines)
}

func TestSectionDrawsTheRoomsToSize(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, twoRooms(), 0.004, nil, geom.XY{-2, 0.5}, geom.XY{2.5, -0.5})
	result := measure(t, s, Request{Kind: Section, Points: [][]float64{mapped(-5, 2.2, 0), mapped(5, 2.2, 0)}})
	lines := linesOf(result.DXF)
	ring := []geom.XY{{5.05, 410}, {9.5, 410}, {9.5, 413}, {5.05, 413}}
	for i, corner := range ring {
		assertDrawn(t, lines, segment{corner, ring[(i+1)%4]}, 0.003)
	}
	assert.LessOrEqual(t, len(lines), 10)
	refused(t, s, Request{Kind: Section, Points: [][]float64{mapped(-5, 9, 0), mapped(5, 9, 0)}}, "next to nothing")
}

func TestASectionDrawsWallsThatItCutsAslant(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, world.Hall(8, 3), 0.006, nil, geom.XY{0.5, 0.6})
	slant := geom.Polar(25 * geom.Degree)
	from, to := slant.Scale(-4), slant.Scale(4)
	result := measure(
		t,
		s,
		Request{Kind: Section, Points: [][]float64{mapped(from[0], from[1], 0), mapped(to[0], to[1], 0)}},
	)
	for _, x := range []float64{4 - 1.5/slant[1], 4 + 1.5/slant[1]} {
		assertDrawn(t, linesOf(result.DXF), segment{{x, 410}, {x, 413}}, 0.005)
	}
}

func TestAWallWithAWindow(t *testing.T) {
	t.Parallel()
	room := world.Room()
	room.Site = world.Hall(20, 20)
	wall := world.Wall{From: geom.XY{-3, 2.5}, To: geom.XY{3, 2.5}, Top: 3, Lean: 0.004, Windows: []world.Window{
		{X: 1, Z: 0.9, Width: 1.6, Height: 1.3},
		{X: 3.2, Z: 1, Width: 0.8, Height: 1.1, Glass: true},
	}}
	room.Build(wall)
	s := withWalls(surveyOf(t, room.Site, 0.003, nil, geom.XY{-1, 0}, geom.XY{1, -0.5}), wall)

	for _, w := range wall.Windows {
		at := mapped(w.X+w.Width/2-3+0.1, 2.4, w.Z+w.Height/2)
		result := measure(t, s, Request{Kind: Opening, Points: [][]float64{at}})
		require.False(t, result.Failed(), result.Lines())
		assert.InDelta(t, 1000*w.Width, *result.Opening.WidthMM, 5)
		assert.InDelta(t, 1000*w.Height, *result.Opening.HeightMM, 5)
	}
	refused(t, s, Request{Kind: Opening, Points: [][]float64{mapped(2.2, 2.5, 1.5)}}, "no station near there shows")
	cutOff := Request{Kind: Opening, Points: [][]float64{mapped(-1.2, 2.5, 1.55)}, RadiusM: 0.8}
	assert.Regexp(t, `FAILED margins: [\d.]+ % \(lines with`, fmt.Sprint(measure(t, s, cutOff).Lines()))

	elevation := measure(t, s, Request{Kind: Elevation, WallID: "w0"})
	ring := []geom.XY{{1.1, 410.9}, {2.7, 410.9}, {2.7, 412.2}, {1.1, 412.2}}
	for i, corner := range ring {
		assertDrawn(t, linesOf(elevation.DXF), segment{corner, ring[(i+1)%4]}, 1.5*elevation.Cut.CellMM/1000)
	}

	lean := Request{Kind: Plumb, WallID: "w0", ToleranceMM: 8}
	result := measure(t, s, lean)
	assert.InDelta(t, 4, result.Plumb.Answer.LeanMMPerM, 0.2)
	assert.Contains(t, fmt.Sprint(result.Lines()), "FAILED tolerance")
	for i := range s.Registration.Stations {
		s.Registration.Stations[i].Level = report.LevelAgreed
		s.Registration.Stations[i].UncertaintyDeg = new(0.06)
	}
	refused(t, s, lean, "the files do not say that the scans were levelled")
	lean.Levelled = true
	vouched := measure(t, s, lean)
	assert.Contains(t, fmt.Sprint(vouched.Lines()), "the asker's word")
	parallel := vouched.Plumb.Answer
	assert.InDelta(t, 4, parallel.LeanMMPerM, 0.2, "scans that do not say that they are level, but stand parallel")
	assert.Greater(t, parallel.UncertaintyMM, result.Plumb.Answer.UncertaintyMM+1)
	s.Registration.Stations = s.Registration.Stations[:1]
	refused(t, s, lean, "needs two stations")
	stoodUp := &s.Registration.Stations[0]
	stoodUp.Place(stoodUp.Pose().Mul(geom.Pose{Tilt: geom.XY{0.02, 0}}))
	refused(t, s, lean, "do not stand parallel and upright")
}

func TestAThinNoisyScanGivesWholeLinesAndInventsNone(t *testing.T) {
	t.Parallel()
	site := world.Hall(9, 6)
	site.Block(geom.XY{1, 2.9}, 0, geom.XY{0.1, 0.1}, 0, 3) // a pipe
	between := sitetest.Between(1)
	s := surveyOf(t, site, 0.016, func(p geom.Vec) geom.Vec {
		return p.Add(geom.Vec{Y: between(-0.02, 0.02)})
	}, geom.XY{0, -1})
	across := [][]float64{mapped(-3, 2.5, 0), mapped(3, 2.5, 0)}
	for _, line := range linesOf(measure(t, s, Request{Kind: Elevation, Points: across, DepthM: 1}).DXF) {
		way := line.way()
		assert.Less(t, min(math.Abs(way[0]), math.Abs(way[1])), 0.05, "%.2f is askew", line)
	}
	through := [][]float64{mapped(-5, 0, 0), mapped(5, 0, 0)}
	length := 0.0
	for _, line := range linesOf(measure(t, s, Request{Kind: Section, Points: through}).DXF) {
		length += line[0].Dist(line[1])
	}
	assert.Greater(t, length, 0.6*24)
}

func TestFlatnessFindsADipOf3mm(t *testing.T) {
	t.Parallel()
	site := world.Hall(9, 6)
	site.Block(geom.XY{3, 1.8}, 0.3, geom.XY{1.6, 0.9}, 0, 0.75)
	site.Slope = geom.XY{0.002, 0}
	dip := geom.XY{0.5, -1.5}
	spots := []geom.XY{{-2, 0.5}, {2.5, -0.5}}
	s := surveyOf(t, site, 0.005, func(p geom.Vec) geom.Vec {
		if off := p.XY().Dist(dip) / 0.5; off < 1 && p.Z < 0.1 {
			p.Z -= 0.003 * (1 + math.Cos(math.Pi*off)) / 2
		}
		return p
	}, spots...)
	s.Registration.Stations[1].Place(geom.Pose{Shift: geom.Vec{Z: 0.002}}.Mul(s.Registration.Stations[1].Pose()))
	request := Request{Kind: Flatness, Points: [][]float64{mapped(2, 1, 0)[:2]}, ToleranceMM: 2}
	result := measure(t, s, request)
	floor := result.Flatness
	require.Len(t, floor.Flaws, 1, "a station placed 2 mm high makes no flaw")
	assert.InDelta(t, -3, floor.Flaws[0].DeviationMM, 0.6)
	assert.Less(t, floor.Flaws[0].At.Dist(onMap.Motion().XY(dip)), 0.2)
	assert.InDelta(t, 3, *floor.GapMM, 0.8)
	assert.InDelta(t, 2, floor.Level.SlopeMMPerM, 0.1)
	assert.InDelta(t, 45, floor.AreaM2, 5)
	assert.True(t, result.Failed())

	request.Points = [][]float64{mapped(-4, -2.5, 0), mapped(-0.5, -2.5, 0), mapped(-0.5, 2.5, 0), mapped(-4, 2.5, 0)}
	s.Registration.Stations[0].Level = report.LevelAgreed // as on a cart that rolls on this floor
	s.Registration.Stations[1].Level = report.LevelAgreed
	clear, err := s.Measure(t.Context(), request)
	require.NoError(t, err)
	assert.Empty(t, clear.Flatness.Flaws)
	assert.False(t, clear.Failed(), clear.Lines())
	assert.Nil(t, clear.Flatness.Level)
	refused(t, s, Request{Kind: Flatness, Points: [][]float64{mapped(20, 0, 0)}}, "no floor was seen")
}

func TestBadRequests(t *testing.T) {
	two := [][]float64{{0, 0}, {1, 1}}
	for words, r := range map[string]Request{
		`kind "area" is not`:         {Kind: "area"},
		"distance takes two points":  {Kind: Distance},
		"point 1 must be x, y, z":    {Kind: Distance, Points: two},
		"point 2 must be":            {Kind: Section, Points: [][]float64{{0, 0}, {math.NaN(), 1}}},
		"either a wall or two":       {Kind: Plumb, Points: two, WallID: "w1"},
		"section takes no depth_m":   {Kind: Section, Points: two, DepthM: 1},
		"depth_m must be above 0":    {Kind: Elevation, Points: two, DepthM: -1},
		"has no trusted station":     {Kind: Section, Points: two},
		`snap "edge" is not`:         {Kind: Section, Points: two, Snap: []Snap{"edge"}},
		"one point on the floor, or": {Kind: Flatness, Points: two},
	} {
		refused(t, Survey{}, r, words)
	}
}
