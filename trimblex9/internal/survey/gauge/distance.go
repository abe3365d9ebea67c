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
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	// instrumentM is allowed at each end for a scanner's own calibration, which its scans cannot show.
	instrumentM = 0.001
	// wavinessRad is how far a built surface may turn between one part of it and another.
	wavinessRad = 0.0005
	// maxSkew is how far from parallel two planes may be, and still have a distance.
	maxSkew = 5 * geom.Degree
)

func (s Survey) distance(ctx context.Context, r Request) (finding, error) {
	picks := [2]geom.Vec{r.at(0), r.at(1)}
	stations := s.near(picks[0].XY(), picks[1].XY(), 0)
	around, err := s.surrounds(ctx, stations, picks)
	if err != nil {
		return finding{}, err
	}
	var ends [2]end
	for i := range ends {
		ends[i], err = snapTo(r.snap(i), around[i])
		if err != nil {
			return finding{}, refuse("point %d: %v", i+1, err)
		}
	}
	span, sigma, err := spanOf(ends, picks[1].Sub(picks[0]))
	if err != nil {
		return finding{}, err
	}
	// The line is drawn from the end that is not a plane.
	from := picks[0].Add(ends[0].at)
	if ends[0].snap == Plane && ends[1].snap != Plane {
		from = picks[1].Add(ends[1].at).Sub(span)
	}
	to := from.Add(span)
	d := &report.Distance{
		LengthM:     geom.Round(span.Len(), 4),
		HorizontalM: geom.Round(span.XY().Len(), 4),
		VerticalM:   geom.Round(math.Abs(span.Z), 4),
		Ends:        [2][3]float64{rounded(from), rounded(to)},
	}
	f := finding{Gauging: report.Gauging{Distance: d}, marks: []geom.XY{from.XY(), to.XY()}}
	placing, known := f.weighStations(stations, picks, ends)
	if solo, seen := soloSpread(len(stations), ends, span.Unit()); seen {
		placing, known = 2*solo, true
	}
	f.Checks = append(f.Checks, uncertaintyCheck(known))
	f.Title = fmt.Sprintf("%.4f m from %s A to %s B", d.LengthM, ends[0].snap, ends[1].snap)
	if known {
		d.UncertaintyMM = new(mm(math.Hypot(math.Hypot(2*sigma, placing), math.Sqrt2*instrumentM)))
		f.Title = fmt.Sprintf("%.4f m ± %.1f mm from %s A to %s B", d.LengthM, *d.UncertaintyMM, ends[0].snap, ends[1].snap)
	}
	for i, e := range ends {
		at := picks[i].Add(e.at)
		const text = "%s is at (%.3f, %.3f, %.3f), %.0f mm from where it was picked."
		f.Notes = append(f.Notes, fmt.Sprintf(text, endName(i), at.X, at.Y, at.Z, 1000*e.at.Len()))
	}
	f.panels = []image.Image{closeUps(f.Gauging, ends, span)}
	return f, nil
}

func rounded(p geom.Vec) [3]float64 {
	return [3]float64{geom.Round(p.X, 4), geom.Round(p.Y, 4), geom.Round(p.Z, 4)}
}

// surrounds returns the spots round each of two picks, each in a frame whose origin is that pick.
func (s Survey) surrounds(ctx context.Context, stations []report.Station, picks [2]geom.Vec) ([2][]spot, error) {
	apart := picks[1].Sub(picks[0])
	seen, err := parallel.Map(ctx, len(stations), func(i int) (kept [2]thinned, err error) {
		err = s.each(ctx, stations[i], geom.Pose{Shift: picks[0]}, func(p geom.Vec) {
			for k, q := range [2]geom.Vec{p, p.Sub(apart)} {
				if q.Dot(q) < surroundsM*surroundsM {
					kept[k].add(q)
				}
			}
		})
		return kept, err
	})
	var around [2][]spot
	for i, kept := range seen {
		for k := range kept {
			for _, p := range kept[k].points {
				around[k] = append(around[k], spot{p, i})
			}
		}
	}
	return around, err
}

// spanOf returns the line from one end to the other, whose picks are apart, and the standard error of its length.
func spanOf(ends [2]end, apart geom.Vec) (span geom.Vec, sigma float64, err error) {
	span = apart.Add(ends[1].at).Sub(ends[0].at)
	var planes []facet
	for _, e := range ends {
		if e.snap == Plane {
			planes = append(planes, e.facets[0])
		}
	}
	along := span.Unit()
	var tilt float64 // how far the direction of a square distance may be off
	switch len(planes) {
	case 1:
		along = planes[0].Normal
		tilt = math.Hypot(planes[0].tiltSigma(), wavinessRad)
	case 2:
		a, b := planes[0].Normal, planes[1].Normal
		skew := math.Asin(min(1, a.Cross(b).Len()))
		if skew > maxSkew {
			const text = "the two planes are %.0f° from parallel, so they have no one distance; snap an end to a point"
			return span, 0, refuse(text, skew/geom.Degree)
		}
		along = a.Add(b.Scale(math.Copysign(1, a.Dot(b)))).Unit()
		tilt = math.Hypot(skew/2, wavinessRad)
	}
	if !(math.Abs(span.Dot(along)) > 1e-4) {
		return span, 0, refuse("both points mean the same place")
	}
	aside := span.Cross(along).Len()
	sigma = math.Hypot(math.Hypot(ends[0].sigma(along), ends[1].sigma(along)), tilt*aside)
	return along.Scale(span.Dot(along)), sigma, nil
}

// closeUps shows the spots round each end, side by side, with the measured line running from left to right.
func closeUps(g report.Gauging, ends [2]end, span geom.Vec) image.Image {
	const pixelM = 0.008
	// A level line is seen from above, and a steep one from the side.
	right, up := span.XY().Unit().At(0), span.XY().Unit().Left().At(0)
	view := "Seen from above."
	if math.Abs(span.Z) > span.XY().Len() {
		right = geom.Polar(span.XY().Angle()).At(0)
		up = geom.Vec{Z: 1}
		view = "Seen from the side."
	}
	flat := func(end int, p geom.Vec) geom.XY {
		return geom.XY{p.Dot(right) + (2*float64(end)-1)*1.1*surroundsM, p.Dot(up)}
	}
	bounds := geom.Bounds{Min: geom.XY{-2.2, -1}.Scale(surroundsM), Max: geom.XY{2.2, 1}.Scale(surroundsM)}
	pixels := geom.GridOver[color.RGBA](bounds, pixelM)
	paint := func(end int, spots []spot, c color.RGBA) {
		for _, s := range spots {
			if pixel := pixels.At(flat(end, s.Vec)); pixel != nil {
				*pixel = c
			}
		}
	}
	other := blend(diagram.Paper, diagram.Slate, 0.45)
	for i, e := range ends {
		paint(i, e.spots, other)
		// Those seen face on go first and paler, so that they hide none that is seen edge on.
		faceOn := func(f facet) float64 { return math.Abs(f.Normal.Dot(right.Cross(up))) }
		order := slices.SortedFunc(slices.Values(e.facets), func(a, b facet) int { return cmp.Compare(faceOn(b), faceOn(a)) })
		for _, f := range order {
			paint(i, f.spots, blend(diagram.Blue, diagram.Paper, 0.6*faceOn(f)))
		}
	}
	sheet := diagram.NewSheet(bounds, diagram.Page{
		Title: g.Title,
		Keys: []diagram.Key{
			{Pen: canvas.Pen{Color: diagram.Blue}, Text: "fitted"},
			{Pen: canvas.Pen{Color: other}, Text: "not used"},
		},
		Notes: append([]string{view}, g.Lines()...),
	})
	sheet.Shade(func(p geom.XY) color.RGBA { return cmp.Or(*cmp.Or(pixels.At(p), &diagram.Paper), diagram.Paper) })
	way := geom.XY{span.Dot(right), span.Dot(up)}.Unit().Scale(0.3)
	for i, e := range ends {
		at := flat(i, e.at)
		sheet.Line(canvas.Pen{Color: diagram.Red, Width: 3}, []geom.XY{at, at.Add(way)})
		dot(sheet, diagram.Red, at, 7)
		way = way.Scale(-1)
		sheet.Label(diagram.Red, at, way.Unit(), endName(i))
	}
	return sheet.Finish().Image()
}
