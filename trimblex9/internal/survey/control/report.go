package control

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func millimetres(m float64) float64 { return geom.Round(1000*m, 1) }

func (f *fitting) report(system string) *report.Control {
	c := &report.Control{CRS: system, Matrix: report.MatrixOf(f.Pose()), Points: f.residuals}
	var squares float64
	for _, p := range f.usable {
		miss := f.miss(p)
		r := &c.Points[p.row]
		r.MM = &[3]float64{millimetres(miss.X), millimetres(miss.Y), millimetres(miss.Z)}
		r.TotalMM = new(millimetres(miss.Len()))
		switch {
		case f.points[p.row].Check:
			r.Role = report.Checked
		case slices.Contains(f.kept, p):
			r.Role = report.Fitted
			squares += miss.Dot(miss)
		default:
			r.Role = report.Blunder
		}
	}
	c.RMSMM = millimetres(math.Sqrt(squares / float64(len(f.kept))))
	for _, s := range f.registration.Stations {
		if s.Verdict.Trusted() {
			at := f.Point(s.Pose().Shift)
			c.Stations = append(c.Stations, report.ControlledStation{
				Station: s.Station,
				East:    geom.Round(at.X, 4),
				North:   geom.Round(at.Y, 4),
				Height:  geom.Round(at.Z, 4),
			})
		}
	}
	f.judge(c)
	return c
}

// judge gives the verdict, and a summary that leads with what is wrong.
func (f *fitting) judge(c *report.Control) {
	var faults, blunders string
	if len(f.suspects) > 0 {
		faults = f.suspectsText()
	}
	for _, r := range c.Points {
		switch {
		case r.Role == report.Blunder:
			blunders += fmt.Sprintf(" %s is a blunder: %s from the fit of the others, and left out of it.", r.Name, missText(r))
		case r.Role == report.Checked && *r.TotalMM >= 1000*leastBlunderM:
			faults += fmt.Sprintf(" The check point %s misses by %s.", r.Name, missText(r))
		}
	}
	worst := c.Points[f.worst(f.kept).row]
	if f.disagrees(*worst.TotalMM) && len(f.suspects) == 0 {
		faults += " The points disagree, and no one of them explains it." + f.scaleText()
	}
	switch {
	case faults != "":
		c.Verdict = report.ControlDisagrees
	case blunders != "":
		c.Verdict = report.ControlHasBlunder
	default:
		c.Verdict = report.ControlAgrees
	}
	const text = " Fitted to %d control points: the largest residual is %.1f mm, at %s (RMS %.1f mm)."
	fitted := fmt.Sprintf(text, len(f.kept), *worst.TotalMM, worst.Name, c.RMSMM)
	c.Summary = strings.TrimSpace(faults + blunders + fitted + f.unusedText() + f.limitsText())
}

// disagrees allows less of two points, which share a misfit equally.
func (f *fitting) disagrees(worstMM float64) bool {
	if len(f.kept) == 2 {
		worstMM *= 2
	}
	return worstMM >= 1000*leastBlunderM
}

func missText(r report.Residual) string {
	return fmt.Sprintf("%.0f mm (east %+.0f, north %+.0f, height %+.0f)", *r.TotalMM, r.MM[0], r.MM[1], r.MM[2])
}

func (f *fitting) suspectsText() string {
	var names []string
	for _, p := range f.suspects {
		names = append(names, f.points[p.row].Name)
	}
	if names == nil {
		return ""
	}
	return " One of " + strings.Join(names, ", ") + " is wrong; another control point would tell which."
}

func (f *fitting) unusedText() (text string) {
	for row, r := range f.residuals {
		if r.Note != "" {
			text += fmt.Sprintf(" %s is not used: %s.", f.points[row].Name, r.Note)
		}
	}
	return text
}

// scaleText points to a map's scale factor, if one explains most of the misfit.
func (f *fitting) scaleText() string {
	const mostOnAMap = 0.002
	survey, known := spreads(f.kept)
	gap := known - survey
	if stretch := known/survey - 1; math.Abs(stretch) < mostOnAMap && gap*gap > f.squares/2 {
		return fmt.Sprintf(" Its distances differ from the survey's by %+.0f ppm, as a map grid's may.", 1e6*stretch)
	}
	return ""
}

// limitsText says what the points cannot show.
func (f *fitting) limitsText() (text string) {
	if len(f.usable) == 2 {
		text = " Two points check only their distance and their difference in height, and cannot show swapped east and north."
	}
	centre, _ := centres(f.kept)
	var reachM float64
	for _, s := range f.registration.Stations {
		if s.Verdict.Trusted() {
			reachM = max(reachM, s.Pose().Shift.Sub(centre).XY().Len())
		}
	}
	spread, _ := spreads(f.kept)
	if swingM := 2 * f.sigmaM * reachM / spread; swingM >= leastBlunderM {
		text += fmt.Sprintf(" The points are close together, so the farthest station may be %.0f mm out.", 1000*swingM)
	}
	if f.tiltRad > 0 {
		text += fmt.Sprintf(
			" No scan is known to be level, so the fit also tilts the survey, by %.3f°.",
			f.Lean()/geom.Degree,
		)
	}
	return text
}
