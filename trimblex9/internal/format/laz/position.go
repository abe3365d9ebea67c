package laz

// tracker follows the median of recent steps along an axis.
type tracker struct {
	sorted   [5]int32
	dropsLow bool
}

func (t *tracker) median() int32 { return t.sorted[2] }

func (t *tracker) feed(v int32) {
	median := t.median()
	if t.dropsLow {
		i := 0
		for ; i < 4 && t.sorted[i+1] < v; i++ {
			t.sorted[i] = t.sorted[i+1]
		}
		t.sorted[i] = v
		t.dropsLow = v > median
		return
	}
	i := 4
	for ; i > 0 && t.sorted[i-1] > v; i-- {
		t.sorted[i] = t.sorted[i-1]
	}
	t.sorted[i] = v
	t.dropsLow = v >= median
}

// pulse chooses a point's predictions by its place among the returns of its pulse.
type pulse struct {
	tracker, height uint8
	single          uint32 // 1 if it is the only return
}

// onlyReturn is the pulse of every point that is written.
var onlyReturn = pulse{single: 1}

// positionCoder codes X and Y as steps from the point before, and Z against an earlier height.
type positionCoder struct {
	x, y, z        *integerCoder
	xSteps, ySteps [16]tracker
	heights        [8]int32
}

func newPositionCoder(height int32) *positionCoder {
	c := &positionCoder{x: newIntegerCoder(32), y: newIntegerCoder(32), z: newIntegerCoder(32)}
	for i := range c.heights {
		c.heights[i] = height
	}
	return c
}

// A large step along one axis makes one along the next likely.
func (c *positionCoder) yContext(u pulse) uint32 { return u.single + min(c.x.size, 20)&^1 }
func (c *positionCoder) zContext(u pulse) uint32 { return u.single + min((c.x.size+c.y.size)/2, 18)&^1 }

// decodeXY moves p from the point before to the next.
func (c *positionCoder) decodeXY(d *decoder, u pulse, p *Point) {
	dx := c.xSteps[u.tracker].median() + c.x.difference(d, u.single)
	c.xSteps[u.tracker].feed(dx)
	dy := c.ySteps[u.tracker].median() + c.y.difference(d, c.yContext(u))
	c.ySteps[u.tracker].feed(dy)
	p.X += dx
	p.Y += dy
}

func (c *positionCoder) decodeZ(d *decoder, u pulse) int32 {
	c.heights[u.height] += c.z.difference(d, c.zContext(u))
	return c.heights[u.height]
}

func (c *positionCoder) encodeXY(e *encoder, before, p *Point) {
	dx, dy := p.X-before.X, p.Y-before.Y
	c.x.put(e, onlyReturn.single, dx-c.xSteps[0].median())
	c.xSteps[0].feed(dx)
	c.y.put(e, c.yContext(onlyReturn), dy-c.ySteps[0].median())
	c.ySteps[0].feed(dy)
}

func (c *positionCoder) encodeZ(e *encoder, z int32) {
	c.z.put(e, c.zContext(onlyReturn), z-c.heights[0])
	c.heights[0] = z
}

func hexDigit(digit byte) uint8 {
	if digit >= 'A' {
		return digit - 'A' + 10
	}
	return digit - '0'
}

func distance(a, b uint8) uint8 { return max(a, b) - min(a, b) }

func oneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
