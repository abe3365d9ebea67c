package laz

// A pointwise chunk, of point formats 0 to 3, is its first record and then one stream with every field of the rest.

// The bits of a point's mask, each set if that field changed.
const (
	sourceChanged = 1 << iota
	userChanged
	angleChanged
	classChanged
	intensityChanged
	returnsChanged
)

// pointwiseTrackers has a row for each number of returns, and in it a digit for each return.
var pointwiseTrackers = [8]string{
	"FEDCBA98", "E0136AA9", "D1247BBA", "C3458CCB", "B6789DDC", "AABCDEED", "9ABCDEFE", "89ABCDEF",
}

// chainedByte is a byte whose model is chosen by its value before.
type chainedByte struct {
	value  uint8
	models [256]*symbolModel
}

func (b *chainedByte) decode(d *decoder) { b.value = uint8(d.symbol(lazy(&b.models[b.value], 256))) }

type pointwiseDecoder struct {
	Layout
	in    *decoder
	point Point

	mask                 *symbolModel
	returns, class, user chainedByte
	angle                [2]*symbolModel
	intensity, source    *integerCoder
	intensities          [16]uint16
	position             *positionCoder
	time                 timeSkipper
	color                colorCoder
	extra                []*symbolModel
}

func newPointwiseDecoder(l Layout, chunk []byte) *pointwiseDecoder {
	c := &pointwiseDecoder{
		Layout:    l,
		in:        newDecoder(chunk[l.RecordSize:]),
		point:     l.Point(chunk),
		mask:      newSymbolModel(64),
		intensity: newIntegerCoder(16),
		source:    newIntegerCoder(16),
		position:  newPositionCoder(0),
		time:      timeSkipper{gaps: newIntegerCoder(32)},
		extra:     make([]*symbolModel, l.extraBytes()),
	}
	c.returns.value = chunk[14]
	c.class.value = chunk[15]
	c.user.value = chunk[17]
	return c
}

func (c *pointwiseDecoder) corrupt() bool { return c.in.corrupt }

func (c *pointwiseDecoder) next() Point {
	mask := c.in.symbol(c.mask)
	if mask&returnsChanged != 0 {
		c.returns.decode(c.in)
	}
	number, count := c.returns.value&7, c.returns.value>>3&7
	u := pulse{hexDigit(pointwiseTrackers[count][number]), distance(count, number), oneIf(count == 1)}
	if mask&intensityChanged != 0 {
		c.intensities[u.tracker] += uint16(c.intensity.difference(c.in, uint32(min(u.tracker, 3))))
	}
	c.point.Intensity = c.intensities[u.tracker]
	c.skipAttributes(mask)
	c.position.decodeXY(c.in, u, &c.point)
	c.point.Z = c.position.decodeZ(c.in, u)
	if c.hasTime() {
		c.time.skip(c.in)
	}
	if c.HasColor() {
		c.point.Color = c.color.decode(c.in, c.point.Color)
	}
	for i := range c.extra {
		c.in.symbol(lazy(&c.extra[i], 256))
	}
	return c.point
}

func (c *pointwiseDecoder) skipAttributes(mask uint32) {
	if mask&classChanged != 0 {
		c.class.decode(c.in)
	}
	if mask&angleChanged != 0 {
		direction := c.returns.value >> 6 & 1
		c.in.symbol(lazy(&c.angle[direction], 256))
	}
	if mask&userChanged != 0 {
		c.user.decode(c.in)
	}
	if mask&sourceChanged != 0 {
		c.point.Source += uint16(c.source.difference(c.in, 0))
	}
}

// encodePointwise returns the chunk of some points in format 0 or 2.
func encodePointwise(l Layout, points []Point) []byte {
	out := newEncoder()
	mask, intensity, position := newSymbolModel(64), newIntegerCoder(16), newPositionCoder(0)
	source := newIntegerCoder(16)
	var color colorCoder
	var lastIntensity uint16 // not that of the first record
	for i := 1; i < len(points); i++ {
		before, p := &points[i-1], &points[i]
		out.symbol(mask, intensityChanged*oneIf(p.Intensity != lastIntensity)+sourceChanged*oneIf(p.Source != before.Source))
		if p.Intensity != lastIntensity {
			intensity.put(out, 0, int32(int16(p.Intensity-lastIntensity)))
			lastIntensity = p.Intensity
		}
		if p.Source != before.Source {
			source.put(out, 0, int32(int16(p.Source-before.Source)))
		}
		position.encodeXY(out, before, p)
		position.encodeZ(out, p.Z)
		if l.HasColor() {
			color.encode(out, before.Color, p.Color)
		}
	}
	return append(l.AppendRecord(nil, points[0]), out.finish()...)
}
