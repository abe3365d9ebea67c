package sheet

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// flightsUpTo returns those of the storey below that end under one of a storey's rooms, unless it has its own there.
func flightsUpTo(storey report.Storey, plan report.FloorPlan) (flights []report.Flight) {
	if storey.Storey == 1 {
		return nil
	}
	for _, f := range plan.Storeys[storey.Storey-2].Stairs {
		isOver := func(r report.Room) bool { return geom.Inside(f.Head, r.Outline) }
		covers := func(own report.Flight) bool { return own.Head.Dist(f.Head) < f.WidthM }
		if slices.ContainsFunc(storey.Rooms, isOver) && !slices.ContainsFunc(storey.Stairs, covers) {
			flights = append(flights, f)
		}
	}
	return flights
}

// drawFlight draws treads, and an arrow from one end to the other.
func (s *Sheet) drawFlight(f report.Flight, from, to geom.XY, word string) {
	const goingM, arrowMM, gapMM = 0.27, 1.5, 4
	from, to = s.toPaper(from), s.toPaper(to)
	way := to.Sub(from).Unit()
	half := way.Left().Scale(s.mm(f.WidthM) / 2)
	s.ring(stairLayer, from.Add(half), to.Add(half), to.Sub(half), from.Sub(half))
	treads := math.Round(f.Foot.Dist(f.Head) / goingM)
	for i := 1.0; i < treads; i++ {
		at := from.Add(to.Sub(from).Scale(i / treads))
		s.line(stairLayer, at.Add(half), at.Sub(half))
	}
	neck, barb := to.Sub(way.Scale(2*arrowMM)), way.Left().Scale(arrowMM/2)
	s.line(stairLayer, from, neck)
	s.fill(stairLayer, to, neck.Add(barb), neck.Sub(barb))
	at := from.Sub(way.Scale(gapMM)).Sub(geom.XY{0, smallMM / 2})
	if t := (text{layer: stairLayer, words: word, at: at, heightMM: smallMM, centred: true}); s.isFree(t.bounds()) {
		s.write(t)
	}
	s.taken = append(s.taken, geom.BoundsOf(from.Add(half), to.Add(half), to.Sub(half), from.Sub(half)))
}

// drawVoid crosses out a rectangle of the paper, as is the custom where there is no floor.
func (s *Sheet) drawVoid(corners []geom.XY) {
	s.ring(voidLayer, corners...)
	s.line(voidLayer, corners[0], corners[2])
	s.line(voidLayer, corners[1], corners[3])
	s.write(text{
		layer:    voidLayer,
		words:    "OPEN TO BELOW",
		at:       geom.BoundsOf(corners...).Centre().Add(geom.XY{0, 2 * normalMM}),
		heightMM: smallMM,
		centred:  true,
	})
}
