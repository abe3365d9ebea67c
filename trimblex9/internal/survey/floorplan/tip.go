package floorplan

import "math"

// tip is the free end of a wall, whose own face is too narrow for patches or was not seen. It is measured on the
// points like the jamb of a doorway beside it.
type tip struct {
	*opening     // made up, on the wall
	edge     int // that is the tip
	end      *side
	ring     ring
}

func (s *storey) tips() (tips []tip) {
	const besideM, aboveM, squareSine = 0.8, 1.0, 0.9
	for _, r := range s.rooms {
		beside := func(e *side, from float64) *opening {
			edges := [4]estimate{
				{from, roughM}, {from + besideM, roughM},
				{r.floor.value + aboveM, 0}, {r.floor.value + r.main.value, 0},
			}
			return &opening{side: e, room: r, edges: edges, isDoor: true}
		}
		for _, sides := range r.rings {
			for i, end := range sides {
				if end.errorM < capErrorM || end.length() > thickestM {
					continue
				}
				before, after := sides[(i+len(sides)-1)%len(sides)], sides[(i+1)%len(sides)]
				if before.errorM < capErrorM && before.way.Cross(end.way) < -squareSine {
					tips = append(tips, tip{beside(before, before.along(before.to)), startEdge, end, sides})
				}
				if after.errorM < capErrorM && end.way.Cross(after.way) < -squareSine {
					tips = append(tips, tip{beside(after, after.along(after.from)-besideM), endEdge, end, sides})
				}
			}
		}
	}
	return tips
}

// settle moves the wall's end to where it was measured, if that is surer.
func (t tip) settle(sightings []*sighting) {
	t.measureEdge(t.edge, sightings)
	found := t.edges[t.edge]
	if found.error >= t.end.errorM {
		return
	}
	old, size := *t.end, area(t.ring.corners())
	t.end.origin = t.at(found.value)
	t.end.errorM = found.error
	const thinM, askewSine = 0.25, 0.05 // 3°, by which an old house may be out of square
	if t.end.length() > thinM {         // such as the cheek of a chimney breast, of which only this corner is known
		t.end.errorM = math.Hypot(found.error, askewSine*t.end.length())
	}
	t.ring.meetAtCorners()
	if area(t.ring.corners())/size < 0.25 { // it found the other end of a slender pillar
		*t.end = old
		t.ring.meetAtCorners()
	}
}
