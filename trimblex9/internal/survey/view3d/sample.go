package view3d

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A scanner's points crowd near it: each stands for an area that grows with the square of its range. So every
// point draws a lot, a random number divided by that area, and the lowest lots are kept. They are even over the
// surfaces, and so is any smaller set of the lowest. Lots are rounded to levels, which are counted, not sorted.
const (
	levels = 1 << 15 // of a positive float32's upper bits, each under 1% wide
	// Beyond farM no point is favoured further, or the distant landscape would take the site's share.
	farM = 15
	// A point further than this from the first station is a stray, and would not fit in 32 bits of millimetres.
	reachM = 100_000
	// PeakBytes is the memory that Sample needs for MaxPoints.
	PeakBytes = 170 << 20
)

// Station is a scan whose Pose is its scanner's place in the project frame.
type Station struct {
	Number int
	Scan   cloud.Scan
}

type point struct {
	mm        [3]int32
	level     uint16
	intensity uint8
	station   uint8
}

type sampler struct {
	most   int
	origin [3]float64
	lots   *rand.Rand
	kept   []point
	counts [levels]int // of the kept points
	limit  int         // the first level that is not kept
}

// Sample thins the stations to at most a number of points, reading each once. The result is the same each time.
func Sample(ctx context.Context, stations []Station, most int, progress func(done float64)) (*View, error) {
	if len(stations) == 0 || len(stations) > math.MaxUint8+1 {
		return nil, fmt.Errorf("a 3D view takes 1 to 256 stations, not %d", len(stations))
	}
	var records int64
	for _, st := range stations {
		records += st.Scan.Records
	}
	s := &sampler{most: most, origin: stations[0].Scan.Pose.Shift, lots: rand.New(rand.NewPCG(1, 1)), limit: levels}
	s.kept = make([]point, 0, min(records, int64(s.room())))
	header := Header{Format: 1, Origin: s.origin}
	var soundings []sounding
	for i, st := range stations {
		sounded, err := s.read(ctx, st.Scan, uint8(i))
		if err != nil {
			return nil, fmt.Errorf("station %d: %w", st.Number, err)
		}
		soundings = append(soundings, sounded)
		header.Scanned += sounded.points
		header.HasIntensity = header.HasIntensity || st.Scan.HasIntensity
		header.Stations = append(header.Stations, Stand{st.Number, sounded.at})
		progress(float64(i+1) / float64(len(stations)+1))
	}
	s.trim()
	if len(s.kept) == 0 {
		return nil, errors.New("the stations hold no point to show")
	}
	header.Points = len(s.kept)
	header.Storeys = storeys(soundings)
	header.Low, header.High, header.AreaM2 = s.measure()
	chunks, err := s.chunks(ctx)
	return &View{header, chunks}, err
}

// room is how many points may gather before the highest lots are dropped.
func (s *sampler) room() int { return s.most + s.most/5 + 1 }

func (s *sampler) read(ctx context.Context, scan cloud.Scan, index uint8) (sounding, error) {
	centre := scan.Pose.Shift
	sounded := sounding{}
	for axis := range centre {
		sounded.at[axis] = geom.Round(centre[axis]-s.origin[axis], 3)
	}
	density := float64(max(scan.Records, 1)) // a finer scan's points each stand for less
	err := cloud.Cloud{scan}.Points(ctx, func(batch []cloud.Point) error {
		for _, p := range batch {
			x, y, z := p.X-centre[0], p.Y-centre[1], p.Z-centre[2]
			across2 := x*x + y*y
			sounded.add(across2, z)
			lot := s.lots.Float64() * density / (min(across2+z*z, farM*farM) + 1)
			level := int(math.Float32bits(float32(lot)) >> 16)
			if level < s.limit {
				s.keep(p, level, index)
			}
		}
		return nil
	})
	return sounded, err
}

func (s *sampler) keep(p cloud.Point, level int, station uint8) {
	kept := point{level: uint16(level), intensity: uint8(p.Intensity >> 8), station: station}
	for axis, value := range [3]float64{p.X, p.Y, p.Z} {
		metres := value - s.origin[axis]
		if math.Abs(metres) > reachM {
			return
		}
		kept.mm[axis] = int32(math.Round(1000 * metres))
	}
	s.kept = append(s.kept, kept)
	s.counts[level]++
	if len(s.kept) == s.room() {
		s.trim()
	}
}

// trim drops whole levels, from the top, until no more points are kept than are wanted.
func (s *sampler) trim() {
	for total := len(s.kept); total > s.most; {
		s.limit--
		total -= s.counts[s.limit]
		s.counts[s.limit] = 0
	}
	s.kept = slices.DeleteFunc(s.kept, func(p point) bool { return int(p.level) >= s.limit })
}

// measure returns a box round most points, and their surfaces' area by the cubes that they touch.
func (s *sampler) measure() (low, high [3]float64, areaM2 float64) {
	const (
		looked = 300_000
		cubeMM = 256
		stray  = 0.02 // share of the points that the box may leave out on each side
	)
	var along [3][]int32
	cubes := map[[3]int32]bool{}
	for i := 0; i < len(s.kept); i += len(s.kept)/looked + 1 {
		var cube [3]int32
		for axis, mm := range s.kept[i].mm {
			along[axis] = append(along[axis], mm)
			cube[axis] = (mm + 1000*reachM) / cubeMM
		}
		cubes[cube] = true
	}
	for axis, values := range along {
		slices.Sort(values)
		skipped := int(stray * float64(len(values)))
		low[axis] = float64(values[skipped]) / 1000
		high[axis] = float64(values[len(values)-1-skipped]) / 1000
	}
	return low, high, geom.Round(float64(len(cubes))*cubeMM*cubeMM/1e6, 2)
}
