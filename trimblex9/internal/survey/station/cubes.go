package station

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// cubeKey packs a cube's three indices, 21 bits each, so that a neighbour's key is a fixed step away.
type cubeKey int64

const (
	keyOffset = 1 << 20
	blockSize = 1024
)

// cubes sums points by cube, and lists the cubes in the order first met.
type cubes struct {
	perMetre float64
	keys     []cubeKey
	blocks   []*[blockSize]geom.Moments // the sums; in blocks, so that growing copies nothing
	slots    []int32                    // an open hash table of positions in keys, plus one
}

func newCubes(size float64) *cubes { return &cubes{perMetre: 1 / size, slots: make([]int32, 1<<12)} }

func (c *cubes) key(p geom.Vec) cubeKey {
	x := cubeKey(p.X*c.perMetre + keyOffset)
	y := cubeKey(p.Y*c.perMetre + keyOffset)
	z := cubeKey(p.Z*c.perMetre + keyOffset)
	return x<<42 | y<<21 | z
}

func (c *cubes) sum(i int) *geom.Moments { return &c.blocks[uint(i)/blockSize][uint(i)%blockSize] }

// slot returns where a key is, or would go.
func (c *cubes) slot(key cubeKey) *int32 {
	mask := uint64(len(c.slots) - 1)
	for h := uint64(key) * 0x9E3779B97F4A7C15 >> 36; ; h++ {
		if s := &c.slots[h&mask]; *s == 0 || c.keys[*s-1] == key {
			return s
		}
	}
}

// index returns the position of a cube, which it adds if need be.
func (c *cubes) index(key cubeKey) int {
	if s := c.slot(key); *s != 0 {
		return int(*s - 1)
	}
	if 4*len(c.keys) > len(c.slots) {
		c.slots = make([]int32, 2*len(c.slots))
		for i, k := range c.keys {
			*c.slot(k) = int32(i + 1)
		}
	}
	s := c.slot(key)
	if len(c.keys)%blockSize == 0 {
		c.blocks = append(c.blocks, new([blockSize]geom.Moments))
	}
	c.keys = append(c.keys, key)
	*s = int32(len(c.keys))
	return len(c.keys) - 1
}

// neighbours visits the positions of a cube and of those among the 26 round it that hold points.
func (c *cubes) neighbours(key cubeKey, visit func(i int)) {
	for x := cubeKey(-1); x <= 1; x++ {
		for y := cubeKey(-1); y <= 1; y++ {
			for z := cubeKey(-1); z <= 1; z++ {
				if s := *c.slot(key + x<<42 + y<<21 + z); s != 0 {
					visit(int(s - 1))
				}
			}
		}
	}
}

// around sums a cube and its neighbours.
func (c *cubes) around(key cubeKey) (sum geom.Moments) {
	c.neighbours(key, func(i int) { sum.Merge(c.sum(i)) })
	return sum
}

// coarsened returns the same points in larger cubes.
func (c *cubes) coarsened(size float64) *cubes {
	coarse := newCubes(size)
	for i := range c.keys {
		j := coarse.index(coarse.key(c.sum(i).Mean()))
		coarse.sum(j).Merge(c.sum(i))
	}
	return coarse
}
