package wall

import (
	"fmt"
	"math"
	"math/bits"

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
	case f.Side != "" && f.Side != report.Left && f.Side != report.Right:
		return fmt.Errorf("a face's side is left or right, going from its start to its end; got %q", f.Side)
	}
	return nil
}

// Cover judges one side of a face: the side it names, or else the better seen. The two sides never add up.
func Cover(face report.Face, stations []station.Placed) (report.FaceCoverage, error) {
	if err := CheckFace(face); err != nil {
		return report.FaceCoverage{}, err
	}
	if face.Side != "" {
		return survey(face, stations).report(), nil
	}
	right := survey(report.Face{From: face.From, To: face.To, Side: report.Right}, stations)
	left := survey(report.Face{From: face.From, To: face.To, Side: report.Left}, stations)
	// A line drawn on one side of a thin wall means that side, however well the other was seen.
	if len(left.heights) > 0 && len(right.heights) > 0 && math.Abs(left.offset-right.offset) > 0.04 {
		if left.offset < right.offset {
			return left.report(), nil
		}
		return right.report(), nil
	}
	l, r := left.report(), right.report()
	if l.SeenShare > r.SeenShare || len(right.heights) == 0 && len(left.heights) > 0 {
		return l, nil
	}
	return r, nil
}

// view is what the stations saw of one side of a face.
type view struct {
	face              report.Face
	stations          []station.Placed
	hits              []hit
	heights, spacings []float64
	offset            float64 // median distance from the line
}

type hit struct {
	station, column int
	z               float64
}

func (v view) columns() int { return max(1, int(math.Round(v.face.Length()/columnWidth))) }

func survey(face report.Face, stations []station.Placed) view {
	v := view{face: face, stations: stations}
	side, columns, length := 1.0, v.columns(), face.Length()
	if face.Side == report.Right {
		side = -1
	}
	var offsets []float64
	for i, s := range stations {
		s.Along(face.From, face.To, nearLine, func(p *station.Patch, at, normal geom.Vec) {
			if !p.Upright() || side*normal.Y < 0.7 {
				return
			}
			if spacing := s.Spacing(p); spacing <= maxSpacing {
				v.hits = append(v.hits, hit{i, min(columns-1, int(at.X/length*float64(columns))), at.Z})
				v.heights, v.spacings, offsets = append(
					v.heights,
					at.Z,
				), append(
					v.spacings,
					spacing,
				), append(
					offsets,
					math.Abs(at.Y),
				)
			}
		})
	}
	v.offset = geom.Median(offsets)
	return v
}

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
	bottom, top := geom.Quantile(v.heights, 0.005)-station.PatchSize/2, geom.Quantile(v.heights, 0.995)+station.PatchSize/2
	seen, share := v.seen(-1, bottom, top)
	c := report.FaceCoverage{
		Face: v.face, LengthM: geom.Round(v.face.Length(), 2), SeenShare: share, Covered: share >= Enough,
		Stations: []report.FaceStation{}, Unseen: []report.Stretch{},
	}
	if len(v.hits) > 0 {
		c.HeightM = &[2]float64{geom.Round(bottom, 2), geom.Round(top, 2)}
		c.SpacingMM = &report.FaceSpacing{
			P50: geom.Round(1000*geom.Median(v.spacings), 1),
			P90: geom.Round(1000*geom.Quantile(v.spacings, 0.9), 1),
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
