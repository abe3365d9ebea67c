package wall

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Enough is the share of a face that must be seen for it to be covered.
const Enough = 0.8

const (
	columnWidth = 0.5  // m
	bandHeight  = 0.25 // m; a column's height is counted in 64 of these
	maxSpacing  = 0.12 // m between points; a wall sampled more thinly is not seen
	farthestM   = 1e8  // from the origin: supplied poses may be on a map whose eastings start with their zone
)

// CheckFace says what is wrong with a face, if anything.
func CheckFace(f report.Face) error {
	switch length := f.Length(); {
	case !(length >= 0.2 && length <= 1000):
		return fmt.Errorf("a face must be 0.2 to 1000 m long; this one is %.2f m", length)
	case f.From.Len() > farthestM:
		return fmt.Errorf("no map has a face that starts at %g; give it in metres", f.From)
	case f.ZM != nil && !(math.Abs(*f.ZM) <= farthestM):
		return fmt.Errorf("no map has a face at a height of %g; give it in metres", *f.ZM)
	case f.Side != "" && f.Side != report.Left && f.Side != report.Right:
		return fmt.Errorf("a face's side is left or right, going from its start to its end; got %q", f.Side)
	}
	return nil
}

// Cover judges one side of a face: the side it names, or else the better seen. The two sides never add up, and nor do
// two storeys: a face with no height is judged on the one where least of it was seen.
func Cover(face report.Face, stations []station.Placed) (report.FaceCoverage, error) {
	if err := CheckFace(face); err != nil {
		return report.FaceCoverage{}, err
	}
	if face.Side != "" {
		return look(face, stations).ofOneStorey().report(), nil
	}
	face.Side = report.Right
	right := look(face, stations).ofOneStorey()
	face.Side = report.Left
	left := look(face, stations).ofOneStorey()
	// A line drawn on one side of a thin wall means that side, however well the other was seen.
	if len(left.hits) > 0 && len(right.hits) > 0 && math.Abs(left.offset()-right.offset()) > 0.04 {
		if left.offset() < right.offset() {
			return left.report(), nil
		}
		return right.report(), nil
	}
	l, r := left.report(), right.report()
	if l.SeenShare > r.SeenShare || len(right.hits) == 0 && len(left.hits) > 0 {
		return l, nil
	}
	return r, nil
}

// view is what the stations saw of one side of a face.
type view struct {
	face     report.Face
	stations []station.Placed
	hits     []hit
}

type hit struct {
	station, column int
	z               float64
	spacing, offset float64 // of its points; from the line
}

func (v view) columns() int { return max(1, int(math.Round(v.face.Length()/columnWidth))) }

// look gathers what was seen of the side that a face names, at every height.
func look(face report.Face, stations []station.Placed) view {
	v := view{face: face, stations: stations}
	side, columns, length := 1.0, v.columns(), face.Length()
	if face.Side == report.Right {
		side = -1
	}
	for i, s := range stations {
		s.Along(face.From, face.To, nearLine, func(p *station.Patch, at, normal geom.Vec) {
			if !p.Upright() || side*normal.Y < 0.7 {
				return
			}
			if spacing := s.Spacing(p); spacing <= maxSpacing {
				column := min(columns-1, int(at.X/length*float64(columns)))
				v.hits = append(v.hits, hit{station: i, column: column, z: at.Z, spacing: spacing, offset: math.Abs(at.Y)})
			}
		})
	}
	return v
}

// ofOneStorey keeps the hits on the face's storey or, if it has no height, on the least seen.
func (v view) ofOneStorey() view {
	if v.face.ZM != nil {
		heights := v.storey()
		v.hits = slices.DeleteFunc(slices.Clone(v.hits), func(h hit) bool { return !heights.Holds(h.z) })
		return v
	}
	var views []view
	for _, s := range v.storeys() {
		one := v
		one.face.ZM = new(geom.Round(s.eye, 2))
		views = append(views, one.ofOneStorey())
	}
	if len(views) < 2 {
		return v
	}
	return slices.MinFunc(views, func(a, b view) int { return cmp.Compare(a.report().SeenShare, b.report().SeenShare) })
}

// values returns one thing of each hit.
func (v view) values(of func(hit) float64) []float64 {
	values := make([]float64, len(v.hits))
	for i, h := range v.hits {
		values[i] = of(h)
	}
	return values
}

// offset returns the median distance from the line.
func (v view) offset() float64 { return geom.Median(v.values(func(h hit) float64 { return h.offset })) }

// seen returns the columns in which 1 m of height is filled, or most of a lower face,
// by one station or, given −1, by all.
func (v view) seen(station int, bottom, top float64) (seen []bool, share float64) {
	bands := make([]uint64, v.columns())
	for _, h := range v.hits {
		if station < 0 || h.station == station {
			bands[h.column] |= 1 << min(63, max(0, int((h.z-bottom)/bandHeight)))
		}
	}
	needed, count := max(2, min(4, int(0.75*(top-bottom)/bandHeight))), 0
	for _, filled := range bands {
		seen = append(seen, bits.OnesCount64(filled) >= needed)
		if seen[len(seen)-1] {
			count++
		}
	}
	return seen, geom.Round(geom.Share(count, len(bands)), 3)
}

func (v view) report() report.FaceCoverage {
	heights := v.values(func(h hit) float64 { return h.z })
	spacings := v.values(func(h hit) float64 { return h.spacing })
	bottom, top := geom.Quantile(heights, 0.005)-station.PatchSize/2, geom.Quantile(heights, 0.995)+station.PatchSize/2
	seen, share := v.seen(-1, bottom, top)
	c := report.FaceCoverage{
		Face: v.face, LengthM: geom.Round(v.face.Length(), 2), SeenShare: share, Covered: share >= Enough,
		Stations: []report.FaceStation{}, Unseen: []report.Stretch{},
	}
	if len(v.hits) > 0 {
		c.HeightM = &[2]float64{geom.Round(bottom, 2), geom.Round(top, 2)}
		c.SpacingMM = &report.FaceSpacing{
			P50: geom.Round(1000*geom.Median(spacings), 1),
			P90: geom.Round(1000*geom.Quantile(spacings, 0.9), 1),
		}
	}
	for i, s := range v.stations {
		if _, share := v.seen(i, bottom, top); share > 0 {
			c.Stations = append(c.Stations, report.FaceStation{Station: s.Number, ScanID: s.ScanID, SeenShare: share})
		}
	}
	width := v.face.Length() / float64(len(seen))
	for start := 0; start < len(seen); start++ {
		end := start
		for end < len(seen) && !seen[end] {
			end++
		}
		if end > start {
			from, to := float64(start)*width, float64(end)*width
			c.Unseen = append(
				c.Unseen,
				report.Stretch{From: v.face.At(from).Round(), To: v.face.At(to).Round(), LengthM: geom.Round(to-from, 2)},
			)
		}
		start = end
	}
	return c
}
