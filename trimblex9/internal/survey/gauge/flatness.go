package gauge

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	straightedgeM = 2.0
	leastFlawM    = 0.002 // from the plane
	mostFlaws     = 5
)

func (s Survey) flatness(ctx context.Context, r Request) (finding, error) {
	at, radius, wanted := floorAsked(r)
	if radius > maxReach {
		return finding{}, refuse("the outline reaches %.0f m from its middle; %d m is the most", radius, maxReach)
	}
	var plane geom.Plane
	var err error
	if len(r.Points[0]) == 3 {
		plane, err = s.findFloor(ctx, at, true)
	} else {
		plane, err = s.onlyFloor(ctx, at.XY())
	}
	if err != nil {
		return finding{}, err
	}
	fl, err := s.readFloor(ctx, plane, at.XY(), radius, wanted)
	if err != nil {
		return finding{}, err
	}
	fit := fl.plane()
	deviation := func(i int) float64 { return fit.Distance(fl.Centre(i).At(fl.Cells[i].smooth)) }
	result := &report.Flatness{
		AreaM2:        geom.Round(float64(len(fl.cells))*floorCellM*floorCellM, 1),
		HeightM:       geom.Round(fl.origin.Z+fit.Centre.Z, 4),
		RMSMM:         mm(fit.Thickness),
		UncertaintyMM: mm(2 * max(fl.sigma, fl.roughness())),
	}
	result.Flaws = fl.flaws(deviation, max(leastFlawM, result.UncertaintyMM/1000))
	result.GapMM, result.GapAt = fl.widestGap()
	unlevel := s.noVertical(r)
	if unlevel == "" {
		result.Level = fl.levelness(fit)
	}
	f := finding{Gauging: report.Gauging{Flatness: result}, marks: fl.corners()}
	for _, st := range fl.stations {
		f.Stations = append(f.Stations, st.Station)
	}
	slices.Sort(f.Stations)
	f.wordFlatness(r.ToleranceMM)
	if unlevel != "" {
		f.Notes = append(f.Notes, "Whether it is level is not known: "+unlevel+".")
	} else if r.Levelled {
		f.Notes = append(f.Notes, s.vouching(f.Stations)...)
	}
	f.panels = []image.Image{fl.heatMap(diagram.Page{Title: f.Title, Notes: f.Lines()}, deviation, result.Flaws)}
	if result.Level != nil {
		height := func(i int) float64 { return fl.Cells[i].smooth - fit.Centre.Z }
		title := fmt.Sprintf("Level: above and below z = %.3f m", result.HeightM)
		f.panels = append(f.panels, fl.heatMap(diagram.Page{Title: title}, height, nil))
	}
	return f, nil
}

// floorAsked returns the middle of the floor that a request means, its reach, and which places round there belong.
func floorAsked(r Request) (at geom.Vec, radius float64, wanted func(geom.XY) bool) {
	if len(r.Points) == 1 {
		radius = cmp.Or(r.RadiusM, defaultFloorRadiusM)
		return r.at(0), radius, func(p geom.XY) bool { return p.Len() <= radius }
	}
	for i := range r.Points {
		at = at.Add(r.at(i).Scale(1 / float64(len(r.Points))))
	}
	at.Z = r.at(0).Z
	var ring []geom.XY
	for i := range r.Points {
		ring = append(ring, r.at(i).Sub(at).XY())
		radius = max(radius, ring[i].Len())
	}
	return at, radius, func(p geom.XY) (inside bool) {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			if (a[1] > p[1]) != (b[1] > p[1]) && p[0] < a[0]+(p[1]-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
				inside = !inside
			}
		}
		return inside
	}
}

func (f *finding) wordFlatness(toleranceMM float64) {
	r := f.Flatness
	const title = "Floor of %.1f m² at z = %.3f m: flat to %.1f mm RMS, each place ± %.1f mm"
	f.Title = fmt.Sprintf(title, r.AreaM2, r.HeightM, r.RMSMM, r.UncertaintyMM)
	for _, flaw := range r.Flaws {
		what := "bump"
		if flaw.DeviationMM < 0 {
			what = "dip"
		}
		const text = "A %s of %.1f mm at %s, over %.2f m²."
		f.Notes = append(f.Notes, fmt.Sprintf(text, what, math.Abs(flaw.DeviationMM), place(flaw.At), flaw.AreaM2))
	}
	if r.GapMM != nil {
		const text = "The widest gap under a 2 m straightedge is %.1f mm, at %s."
		f.Notes = append(f.Notes, fmt.Sprintf(text, *r.GapMM, place(*r.GapAt)))
	}
	if r.Level != nil {
		const text = "It slopes by %.1f mm/m, and its highest place is %.1f mm above its lowest."
		f.Notes = append(f.Notes, fmt.Sprintf(text, r.Level.SlopeMMPerM, r.Level.RangeMM))
	}
	switch {
	case toleranceMM == 0:
	case r.GapMM == nil:
		f.Checks = append(f.Checks, report.Check{Name: "tolerance", Detail: "no 2 m straightedge fits on what was seen"})
	default:
		f.Checks = append(f.Checks, toleranceCheck(*r.GapMM, toleranceMM, "the widest gap"))
	}
}

func (fl *floor) place(i int) geom.XY { return fl.Centre(i).Add(fl.origin.XY()).Round() }

// plane returns the plane that fits the floor best, facing up.
func (fl *floor) plane() geom.Plane {
	var sums geom.Moments
	for _, i := range fl.cells {
		sums.Add(fl.Centre(i).At(fl.Cells[i].smooth))
	}
	return sums.Plane().Facing(sums.Mean().Add(geom.Vec{Z: 1}))
}

// roughness is the scatter of a cell's height, from how its points depart from those on either side.
func (fl *floor) roughness() float64 {
	var bends []float64
	for _, i := range fl.cells {
		if i > 0 && i+1 < len(fl.Cells) && fl.Cells[i-1].on && fl.Cells[i+1].on {
			beside := (fl.Cells[i-1].height.value() + fl.Cells[i+1].height.value()) / 2
			bends = append(bends, math.Abs(fl.Cells[i].height.value()-beside))
		}
	}
	return madToSigma * geom.Median(bends) / math.Sqrt(1.5)
}

// flaws returns the patches of a few cells or more that lie further than least from the plane.
func (fl *floor) flaws(deviation func(int) float64, least float64) []report.Flaw {
	const leastCells = 3
	flaws := []report.Flaw{}
	isOff := func(i int) bool { return fl.Cells[i].on && math.Abs(deviation(i)) >= least }
	sameSide := func(i, j int) bool { return deviation(i)*deviation(j) > 0 }
	for _, patch := range fl.Regions(isOff, sameSide) {
		if len(patch) < leastCells {
			continue
		}
		worst := slices.MaxFunc(
			patch,
			func(i, j int) int { return cmp.Compare(math.Abs(deviation(i)), math.Abs(deviation(j))) },
		)
		area := geom.Round(float64(len(patch))*floorCellM*floorCellM, 2)
		flaws = append(flaws, report.Flaw{DeviationMM: mm(deviation(worst)), At: fl.place(worst), AreaM2: area})
	}
	slices.SortStableFunc(
		flaws,
		func(a, b report.Flaw) int { return cmp.Compare(math.Abs(b.DeviationMM), math.Abs(a.DeviationMM)) },
	)
	return flaws[:min(len(flaws), mostFlaws)]
}

// widestGap lays a straightedge from every cell in four directions, where it lies wholly on the floor.
func (fl *floor) widestGap() (gapMM *float64, at *geom.XY) {
	widest := -1.0
	var heights []float64
	for _, way := range [...]geom.XY{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
		step := way.Scale(floorCellM)
		cells := int(math.Round(straightedgeM/step.Len())) + 1
		for _, i := range fl.cells {
			heights = heights[:0]
			for len(heights) < cells {
				c := fl.At(fl.Centre(i).Add(step.Scale(float64(len(heights)))))
				if c == nil || !c.on {
					break
				}
				heights = append(heights, c.smooth)
			}
			if len(heights) < cells {
				continue
			}
			if gap, k := gapUnder(heights); gap > widest {
				widest = gap
				gapMM = new(mm(gap))
				at = new(fl.place(i).Add(step.Scale(float64(k))).Round())
			}
		}
	}
	return gapMM, at
}

// gapUnder returns the widest gap between two places that a straightedge can rest on, and where it is.
func gapUnder(heights []float64) (gap float64, at int) {
	for from := 0; from < len(heights)-1; {
		slopeTo := func(k int) float64 { return (heights[k] - heights[from]) / float64(k-from) }
		to := from + 1
		for k := to + 1; k < len(heights); k++ {
			if slopeTo(k) >= slopeTo(to) {
				to = k
			}
		}
		for k := from + 1; k < to; k++ {
			if under := (slopeTo(to) - slopeTo(k)) * float64(k-from); under > gap {
				gap, at = under, k
			}
		}
		from = to
	}
	return gap, at
}

func (fl *floor) levelness(fit geom.Plane) *report.Levelness {
	byHeight := func(i, j int) int { return cmp.Compare(fl.Cells[i].smooth, fl.Cells[j].smooth) }
	lowest, highest := slices.MinFunc(fl.cells, byHeight), slices.MaxFunc(fl.cells, byHeight)
	return &report.Levelness{
		RangeMM:     mm(fl.Cells[highest].smooth - fl.Cells[lowest].smooth),
		SlopeMMPerM: mm(fit.Normal.XY().Len() / fit.Normal.Z),
		Lowest:      fl.place(lowest),
		Highest:     fl.place(highest),
	}
}

func (fl *floor) bounds() (b geom.Bounds) {
	for _, i := range fl.cells {
		b.Add(fl.place(i))
	}
	return b
}

// corners returns a closed line round the floor.
func (fl *floor) corners() []geom.XY {
	b := fl.bounds()
	return []geom.XY{b.Min, {b.Max[0], b.Min[1]}, b.Max, {b.Min[0], b.Max[1]}, b.Min}
}

// heatMap colours each cell of the floor by a value in metres.
func (fl *floor) heatMap(page diagram.Page, value func(int) float64, flaws []report.Flaw) image.Image {
	var sizes []float64
	for _, i := range fl.cells {
		sizes = append(sizes, math.Abs(value(i)))
	}
	fullMM := max(3, math.Ceil(1000*geom.Quantile(sizes, 0.99)))
	even := color.RGBA{0xf3, 0xee, 0xe2, 0xff}
	unused := blend(diagram.Paper, diagram.Slate, 0.5)
	page.Keys = []diagram.Key{
		{Pen: canvas.Pen{Color: diagram.Red}, Text: fmt.Sprintf("%g mm high", fullMM)},
		{Pen: canvas.Pen{Color: diagram.Blue}, Text: fmt.Sprintf("%g mm low", fullMM)},
		{Pen: canvas.Pen{Color: unused}, Text: "left out"},
	}
	bounds := fl.bounds().Grown(0.5)
	spare := geom.XY{max(0, 1.5*bounds.Size()[1]-bounds.Size()[0]) / 2, 0}
	bounds.Min, bounds.Max = bounds.Min.Sub(spare), bounds.Max.Add(spare)
	sheet := diagram.NewSheet(bounds, page)
	sheet.Shade(func(p geom.XY) color.RGBA {
		i, inside := fl.Index(p.Sub(fl.origin.XY()))
		switch {
		case !inside || fl.Cells[i].height.n == 0:
			return diagram.Paper
		case !fl.Cells[i].on:
			return unused
		case value(i) > 0:
			return blend(even, diagram.Red, 1000*value(i)/fullMM)
		}
		return blend(even, diagram.Blue, -1000*value(i)/fullMM)
	})
	for _, flaw := range flaws {
		dot(sheet, diagram.Ink, flaw.At, 4)
		sheet.Label(diagram.Ink, flaw.At, geom.XY{0, 1}, fmt.Sprintf("%+.1f", flaw.DeviationMM))
	}
	return sheet.Finish().Image()
}
