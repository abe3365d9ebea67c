package wall

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	onLine = 0.04 // m
	maxGap = 0.6  // m
)

// column is the upright patches in one cell of the plan that face one way.
type column struct {
	at, normal geom.XY
	low, high  float64
	count      float64
	used       bool
	visit      int
	run        int // the index of the run that claimed it
}

const noRun = -1

// columns is the merged plan, by cell.
type columns struct {
	all    []*column
	byCell map[[2]int32][]*column
	visit  int
}

func newColumns() *columns { return &columns{byCell: map[[2]int32][]*column{}} }

func eachUpright(stations []station.Placed, visit func(at geom.Vec, normal geom.XY)) {
	for _, s := range stations {
		s.EachOf((*station.Patch).Upright, func(_ *station.Patch, at, normal geom.Vec) { visit(at, normal.XY()) })
	}
}

// findRuns returns the straight stretches of each storey.
func findRuns(stations []station.Placed) []run {
	c := newColumns()
	eachUpright(stations, c.add)
	runs := c.runs()
	if floors(stations) < 2 {
		return runs
	}
	return c.byStorey(runs, stations)
}

// finish readies the columns for runs, the fullest first.
func (c *columns) finish() {
	for _, col := range c.all {
		col.normal = col.normal.Unit()
		col.used = col.high-col.low < 0.3 || col.count < 3
	}
	slices.SortStableFunc(c.all, func(a, b *column) int { return cmp.Compare(b.count, a.count) })
}

// find returns the column that a patch belongs to, or nil.
func (c *columns) find(at, normal geom.XY) *column {
	for _, col := range c.byCell[at.Cell(station.PatchSize)] {
		if col.normal.Dot(normal) > 0.9*col.normal.Len() && math.Abs(at.Sub(col.at).Dot(normal)) < onLine {
			return col
		}
	}
	return nil
}

func (c *columns) add(at geom.Vec, normal geom.XY) {
	if col := c.find(at.XY(), normal); col != nil {
		col.count++
		col.at, col.normal = col.at.Add(at.XY().Sub(col.at).Scale(1/col.count)), col.normal.Add(normal)
		col.low, col.high = min(col.low, at.Z), max(col.high, at.Z)
		return
	}
	cell := at.XY().Cell(station.PatchSize)
	col := &column{at: at.XY(), normal: normal, low: at.Z, high: at.Z, count: 1, run: noRun}
	c.all, c.byCell[cell] = append(c.all, col), append(c.byCell[cell], col)
}

// run is a straight stretch of columns, seen from its right.
type run struct {
	from, to  geom.XY
	low, high float64
}

func (r run) length() float64 { return r.from.Dist(r.to) }

// runs splits the columns into straight runs, taking the long ones before any short one can claim their columns.
func (c *columns) runs() []run {
	c.finish()
	var found []run
	for _, shortest := range []float64{minLength, 0.15} {
		failed := map[*column]bool{}
		for _, seed := range c.all {
			if seed.used || failed[seed] {
				continue
			}
			centre, normal, members := seed.at, seed.normal, []*column(nil)
			for range 4 {
				members = c.follow(centre, normal, onLine)
				centre, normal = refit(members, centre, normal)
			}
			if r := span(members, centre, normal); r.length() >= shortest {
				c.claim(r, normal, len(found))
				found = append(found, r)
				continue
			}
			for _, m := range members {
				failed[m] = true
			}
		}
	}
	return found
}

// near visits, once for each value of c.visit, the free columns round p that face one way.
func (c *columns) near(p, normal geom.XY, visit func(*column)) {
	cell := p.Cell(station.PatchSize)
	for x := cell[0] - 1; x <= cell[0]+1; x++ {
		for y := cell[1] - 1; y <= cell[1]+1; y++ {
			for _, col := range c.byCell[[2]int32{x, y}] {
				if !col.used && col.visit != c.visit && col.normal.Dot(normal) > 0.9 {
					col.visit = c.visit
					visit(col)
				}
			}
		}
	}
}

// follow collects the columns on a line, both ways from a point, as far as the first gap.
func (c *columns) follow(centre, normal geom.XY, tolerance float64) (members []*column) {
	c.visit++
	for _, way := range []geom.XY{normal.Left(), normal.Left().Scale(-1)} {
		for s, last := 0.0, 0.0; s <= last+maxGap; s += station.PatchSize {
			c.near(centre.Add(way.Scale(s)), normal, func(col *column) {
				if off := col.at.Sub(centre); math.Abs(off.Dot(normal)) <= tolerance && off.Dot(way) <= last+maxGap {
					members, last = append(members, col), max(last, off.Dot(way))
				}
			})
		}
	}
	return members
}

// claim uses up the columns on a run, and the trim and frames beside it.
func (c *columns) claim(r run, normal geom.XY, index int) {
	c.visit++
	for s := 0.0; s <= r.length(); s += station.PatchSize {
		c.near(r.from.Add(normal.Left().Scale(s)), normal, func(col *column) {
			col.used = true
			col.run = index
		})
	}
}

// refit returns the line through the columns. Their normals steer it until they are long enough to.
func refit(members []*column, centre, normal geom.XY) (geom.XY, geom.XY) {
	if len(members) == 0 {
		return centre, normal
	}
	var sum geom.XY
	var weight float64
	for _, m := range members {
		sum, weight = sum.Add(m.at.Scale(m.count)), weight+m.count
	}
	centre = sum.Scale(1 / weight)
	var scatter geom.Scatter
	for _, m := range members {
		scatter.Add(m.at.Sub(centre), m.count)
		scatter.Add(m.normal.Left(), 0.05*m.count)
	}
	fitted := scatter.Axis().Left()
	return centre, fitted.Scale(math.Copysign(1, fitted.Dot(normal)))
}

func span(members []*column, centre, normal geom.XY) run {
	if len(members) == 0 {
		return run{}
	}
	const half = station.PatchSize / 2
	way := normal.Left()
	var along, lows, highs []float64
	for _, m := range members {
		along, lows, highs = append(along, m.at.Sub(centre).Dot(way)), append(lows, m.low), append(highs, m.high)
	}
	return run{
		from: centre.Add(way.Scale(slices.Min(along) - half)), to: centre.Add(way.Scale(slices.Max(along) + half)),
		low: geom.Quantile(lows, 0.1) - half, high: geom.Quantile(highs, 0.9) + half,
	}
}

// mitre moves the ends of runs that nearly meet to the corner between them.
func mitre(runs []run) {
	const reach = 0.35 // m
	for i := range runs {
		for j := range runs {
			a, b := &runs[i], &runs[j]
			u, v := a.to.Sub(a.from).Unit(), b.to.Sub(b.from).Unit()
			if math.Abs(u.Cross(v)) < 0.5 || a.to.Dist(b.from) > 2*reach {
				continue
			}
			corner := a.from.Add(u.Scale(b.from.Sub(a.from).Cross(v) / u.Cross(v)))
			if corner.Dist(a.to) < min(reach, a.length()/2) && corner.Dist(b.from) < min(reach, b.length()/2) {
				a.to, b.from = corner, corner
			}
		}
	}
}
