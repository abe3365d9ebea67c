package station

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// sameFacing is the cosine of 10°, which the normals of one wall stay within.
	sameFacing = 0.985
	// samePlaneM is less than a door or a cupboard stands off its wall, and more than a wall waves in 30 cm.
	samePlaneM = 0.008
	// minSurface is the fewest patches that make a surface. Leaves and clutter make fewer.
	minSurface = 5
)

// tile is the flat patches of one coarse cube that lie in one plane.
type tile struct {
	plane *Patch // the thinnest of them
	count int
	next  int // another tile of the same cube, or −1
}

// findSurfaces numbers the plane surfaces that flat patches form. It first joins the patches of each 30 cm cube
// into tiles, and then tiles that touch: so a distant wall, whose patches lie apart, is still one surface.
func findSurfaces(patches []Patch) {
	grid := newCubes(3 * PatchSize)
	var tiles []tile
	var first []int // tile of each cube
	tileOf := make([]int, len(patches))
	for i := range patches {
		p := &patches[i]
		if p.Kind() != Flat {
			continue
		}
		cube := grid.index(grid.key(p.Position()))
		if cube == len(first) {
			first = append(first, -1)
		}
		t := first[cube]
		for t >= 0 && !coplanar(tiles[t].plane, p) {
			t = tiles[t].next
		}
		if t < 0 {
			t = len(tiles)
			tiles = append(tiles, tile{plane: p, next: first[cube]})
			first[cube] = t
		}
		if p.thickness < tiles[t].plane.thickness {
			tiles[t].plane = p
		}
		tiles[t].count++
		tileOf[i] = t
	}
	numbers := numberSurfaces(tiles, joinTiles(grid, first, tiles))
	for i := range patches {
		if patches[i].Kind() == Flat {
			patches[i].surface = numbers[tileOf[i]]
		}
	}
}

func coplanar(p, q *Patch) bool {
	np, nq := p.Normal(), q.Normal()
	if np.Dot(nq) < sameFacing {
		return false
	}
	step := q.Position().Sub(p.Position()).Dot(np.Add(nq)) / 2
	return math.Abs(step) < samePlaneM+min(p.Thickness(), q.Thickness())
}

func joinTiles(grid *cubes, first []int, tiles []tile) geom.Sets {
	surfaces := geom.NewSets(len(tiles))
	for cube, key := range grid.keys {
		grid.neighbours(key, func(other int) {
			if other > cube {
				return
			}
			for t := first[cube]; t >= 0; t = tiles[t].next {
				for u := first[other]; u >= 0; u = tiles[u].next {
					if surfaces.Of(t) != surfaces.Of(u) && coplanar(tiles[t].plane, tiles[u].plane) {
						surfaces.Join(t, u)
					}
				}
			}
		})
	}
	return surfaces
}

// numberSurfaces returns each tile's surface, counted from 1.
func numberSurfaces(tiles []tile, surfaces geom.Sets) []uint16 {
	sizes := make([]int, len(tiles))
	for t := range tiles {
		sizes[surfaces.Of(t)] += tiles[t].count
	}
	numbers := make([]uint16, len(tiles))
	var last uint16
	for t := range tiles {
		switch set := surfaces.Of(t); {
		case set != t:
			numbers[t] = numbers[set]
		case sizes[t] >= minSurface && last < math.MaxUint16:
			last++
			numbers[t] = last
		}
	}
	return numbers
}
