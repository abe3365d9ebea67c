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

// echo chooses a point's predictions by its place among the returns of its pulse.
type echo struct {
	tracker, height uint8
	single          uint32 // 1 if it is the only return
}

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
func (c *positionCoder) yContext(u echo) uint32 { return u.single + min(c.x.size, 20)&^1 }
func (c *positionCoder) zContext(u echo) uint32 { return u.single + min((c.x.size+c.y.size)/2, 18)&^1 }

// decodeXY moves p from the point before to the next.
func (c *positionCoder) decodeXY(d *decoder, u echo, p *Point) {
	dx := c.xSteps[u.tracker].median() + c.x.difference(d, u.single)
	c.xSteps[u.tracker].feed(dx)
	dy := c.ySteps[u.tracker].median() + c.y.difference(d, c.yContext(u))
	c.ySteps[u.tracker].feed(dy)
	p.X += dx
	p.Y += dy
}

func (c *positionCoder) decodeZ(d *decoder, u echo) int32 {
	c.heights[u.height] += c.z.difference(d, c.zContext(u))
	return c.heights[u.height]
}

func (c *positionCoder) encodeXY(e *encoder, u echo, before, p *Point) {
	dx, dy := p.X-before.X, p.Y-before.Y
	c.x.put(e, u.single, dx-c.xSteps[u.tracker].median())
	c.xSteps[u.tracker].feed(dx)
	c.y.put(e, c.yContext(u), dy-c.ySteps[u.tracker].median())
	c.ySteps[u.tracker].feed(dy)
}

func (c *positionCoder) encodeZ(e *encoder, u echo, z int32) {
	c.z.put(e, c.zContext(u), z-c.heights[u.height])
	c.heights[u.height] = z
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
