package control_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// site is stations round a yard, each on a control point that is measured with some noise.
type site struct {
	report.Registration
	points []control.Point
	truth  geom.Motion
	random *rand.Rand
}

func newSite(seed uint64, stations int, noiseM float64, tilt geom.XY) *site {
	s := &site{random: rand.New(rand.NewPCG(seed, 1))}
	origin := geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 410}
	s.truth = geom.Pose{Tilt: tilt, Turn: 7 * s.random.Float64(), Shift: origin}.Motion()
	noise := func() float64 { return noiseM * s.random.NormFloat64() }
	for i := range stations {
		around := 2 * math.Pi * (float64(i) + s.random.Float64()/2) / float64(stations)
		at := geom.Polar(around).Scale(5 + 20*s.random.Float64()).At(s.random.Float64())
		station := report.Station{Station: i + 1, ScanID: fmt.Sprintf("yard/scan%c.e57", 'a'+i), Verdict: report.Confirmed}
		if tilt != (geom.XY{}) {
			station.Level = report.LevelSolved
		}
		station.Place(geom.Pose{Shift: at})
		s.Stations = append(s.Stations, station)
		known := s.truth.Point(at)
		s.points = append(s.points, control.Point{
			Name:             fmt.Sprint("CP", i+1),
			Station:          fmt.Sprint(i + 1),
			East:             known.X + noise(),
			North:            known.Y + noise(),
			Height:           known.Z - 1.5 + noise(),
			InstrumentHeight: 1.5,
		})
	}
	return s
}

func (s *site) fit(t *testing.T) *report.Control {
	t.Helper()
	c, err := control.Fit(s.points, s.Registration, "")
	require.NoError(t, err)
	return c
}

// worstM returns how far the fit puts a station from where it is.
func (s *site) worstM(c *report.Control) (worst float64) {
	for _, station := range s.Stations {
		at := station.Pose().Shift
		worst = max(worst, c.Matrix.Pose().Motion().Point(at).Sub(s.truth.Point(at)).Len())
	}
	return worst
}

// spoil moves a point 50 mm in any direction.
func (s *site) spoil(i int) {
	by := geom.Vec{X: s.random.NormFloat64(), Y: s.random.NormFloat64(), Z: s.random.NormFloat64()}.Unit().Scale(0.05)
	s.points[i].East += by.X
	s.points[i].North += by.Y
	s.points[i].Height += by.Z
}

func blunders(c *report.Control) (names []string) {
	for _, p := range c.Points {
		if p.Role == report.Blunder {
			names = append(names, p.Name)
		}
	}
	return names
}

func TestGoodControlAgreesAndABlunderIsNamed(t *testing.T) {
	const trials = 500
	for stations := 3; stations <= 8; stations++ {
		var named, wronglyNamed, passed int
		for seed := range uint64(trials) {
			s := newSite(seed, stations, 0.002, geom.XY{})
			c := s.fit(t)
			require.Equal(t, report.ControlAgrees, c.Verdict, c.Summary)
			require.Less(t, s.worstM(c), 0.008)
			s.spoil(1)
			c = s.fit(t)
			switch found := blunders(c); {
			case len(found) == 1 && found[0] == "CP2":
				named++
				assert.Contains(t, c.Summary, "CP2 is a blunder")
			case len(found) > 0:
				wronglyNamed++
			case c.Verdict == report.ControlAgrees:
				passed++
			}
		}
		t.Logf("%d points: %d of %d named, %d wrongly, %d passed", stations, named, trials, wronglyNamed, passed)
		assert.LessOrEqual(t, wronglyNamed, trials/100)
		if stations >= 4 {
			assert.GreaterOrEqual(t, named, trials*95/100)
		}
	}
}

func TestTwoBlundersDoNotHideEachOther(t *testing.T) {
	s := newSite(1, 9, 0.002, geom.XY{})
	s.spoil(0)
	s.spoil(4)
	c := s.fit(t)
	assert.Equal(t, []string{"CP1", "CP5"}, blunders(c))
	assert.Less(t, s.worstM(c), 0.004)
}

func TestCoarseControlIsNotMistakenForBlunders(t *testing.T) {
	accused := 0
	for seed := range uint64(200) {
		accused += len(blunders(newSite(seed, 6, 0.015, geom.XY{}).fit(t)))
	}
	assert.LessOrEqual(t, accused, 10)
}

func TestCheckPointsStayOutOfTheFit(t *testing.T) {
	s := newSite(1, 4, 0, geom.XY{})
	s.points[3].Check = true
	s.points[3].Height += 0.03
	c := s.fit(t)
	assert.Less(t, s.worstM(c), 0.0002)
	assert.Equal(t, report.Checked, c.Points[3].Role)
	assert.InDeltaSlice(t, []float64{0, 0, -30}, c.Points[3].MM[:], 0.2)
	assert.Equal(t, report.ControlDisagrees, c.Verdict)
}

func TestOnlyAnUnlevelledSurveyIsTilted(t *testing.T) {
	s := newSite(2, 5, 0, geom.XY{0.15 * geom.Degree, 0})
	assert.Less(t, s.worstM(s.fit(t)), 0.001)
	s.Stations[0].Level = report.LevelKnown
	assert.Zero(t, s.fit(t).Matrix.Pose().Tilt.Len())
}

func TestScaleIsNeverFitted(t *testing.T) {
	s := newSite(3, 6, 0, geom.XY{})
	for i := range s.points {
		s.points[i].East *= 1.0015
		s.points[i].North *= 1.0015
	}
	c := s.fit(t)
	assert.True(t, control.Pose(c).Turn.IsRotation())
	assert.Equal(t, report.ControlDisagrees, c.Verdict)
	assert.Regexp(t, `\+1[45]\d\d ppm`, c.Summary)
}

func TestWhatCannotBeFittedSaysWhy(t *testing.T) {
	for want, change := range map[string]func(i int, p *control.Point, s *report.Station){
		"swapped": func(_ int, p *control.Point, _ *report.Station) { p.East, p.North = p.North, p.East },
		"in feet": func(_ int, p *control.Point, _ *report.Station) {
			p.East, p.North, p.Height = p.East/0.3048, p.North/0.3048, p.Height/0.3048
		},
		"station 2 is ambiguous": func(_ int, _ *control.Point, s *report.Station) { s.Verdict = report.Ambiguous },
		"which station":          func(i int, p *control.Point, _ *report.Station) { p.Station = fmt.Sprint((i+1)%4 + 1) },
		"may mean":               func(i int, _ *control.Point, s *report.Station) { s.ScanID = fmt.Sprint(4-i, ".tzf") },
	} {
		s := newSite(4, 4, 0.002, geom.XY{})
		for i := range s.points {
			change(i, &s.points[i], &s.Stations[i])
		}
		_, err := control.Fit(s.points, s.Registration, "")
		assert.ErrorContains(t, err, want)
	}
	_, err := control.System("EPSG:2263")
	assert.ErrorContains(t, err, "not in metres")
}

const sample = `name,station,east,north,height,instrument_height,x,y,z,check
Nail 1,1,2683010.125,1248020.5,410.25,1.55,,,,
Süd,scanb,2683030,1248001.75,-0.125,,,,,
Bolt,,2683000.001,1248000.002,412.003,,1.5,-2,0.25,check
`

var samplePoints = []control.Point{
	{Name: "Nail 1", Station: "1", East: 2683010.125, North: 1248020.5, Height: 410.25, InstrumentHeight: 1.55},
	{Name: "Süd", Station: "scanb", East: 2683030, North: 1248001.75, Height: -0.125},
	{
		Name:    "Bolt",
		Project: &[3]float64{1.5, -2, 0.25},
		East:    2683000.001,
		North:   1248000.002,
		Height:  412.003,
		Check:   true,
	},
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range changed(",", "\t") {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, text := range []string{
		sample, utf16, "\ufeff" + changed("\n", "\r\n"), changed("\n", "\r"), changed(",", " , "),
		changed(",", ";", ".", ","),
		changed(",", ";", ".", ",", "2683010", "2.683.010"),
		changed("2683010.125", `"2,683,010.125"`, "1248020", "1'248'020", "-2", "−2"),
		"Mill Lane control, 2031\n\n" + changed("\nBolt", "\n,,,\n# moved in May\nBolt"),
		changed("name,station,east,north,height,instrument_height", "Point ID,Stn,Easting (m),NORTHING [m],Elev,HI"),
		changed("z,check", "z,use"), changed("z,check", "z"), changed("0.25,check", "0.25,TRUE"),
	} {
		points, err := control.Parse(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, samplePoints, points, text)
	}
}

func TestDoubtfulFilesAreRefusedWithTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"no header row":            "CP1,1,100,200,3\n",
		`no column "east"`:         "name,station,x,y,z\n",
		"not in metres":            changed("east", "east (ft)"),
		"did you mean":             changed("instrument_height", "instrument_heigt"),
		`"Inst. H" is not known`:   changed("instrument_height", "Inst. H"),
		`"i" is not known`:         changed("instrument_height", "i", ",", ";", ".", ","),
		`line 3: its north is ""`:  changed("1248001.75", ""),
		`its height is "410,25"`:   changed("410.25", `"410,25"`),
		"1550 is not a tripod's":   changed("1.55", "1550"),
		`its check is "maybe"`:     changed("0.25,check", "0.25,maybe"),
		"two control points are":   changed("Süd", "Bolt"),
		"give either its station":  changed("Bolt,", "Bolt,3"),
		"more cells than the":      "name,station,east,north,height\nA,1,100,5,200,5,3,5\n",
		"decimal mark or part":     "name,station,east,north,height\nA,1,\"1,234\",200,3\n",
		"needs two control points": changed("1.55,,,,", "1.55,,,,yes"),
	} {
		_, err := control.Parse(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestOtherNumbersAreNotTakenForATripodsHeight(t *testing.T) {
	for heading, value := range map[string]string{"Order": "2", "Scale": "0.9996", "PDOP": "1.4", "Sigma": "0.003"} {
		_, err := control.Parse(strings.NewReader(changed("instrument_height", heading, "1.55", value)))
		assert.NoError(t, err, heading)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	stations := newSite(1, 3, 0, geom.XY{}).Registration
	f.Fuzz(func(t *testing.T, text string) {
		points, err := control.Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		if c, err := control.Fit(points, stations, ""); err == nil {
			require.False(t, math.IsNaN(c.RMSMM))
		}
	})
}
