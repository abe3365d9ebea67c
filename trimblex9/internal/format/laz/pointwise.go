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
type chainedByte [256]*symbolModel

func (b *chainedByte) after(value uint8) *symbolModel { return lazy(&b[value], 256) }

// pointwiseCoder is the state that decoding and encoding keep alike.
type pointwiseCoder struct {
	Layout
	point  Point
	narrow narrow

	mask                 *symbolModel
	returns, class, user chainedByte
	angle                [2]*symbolModel
	intensity, source    *integerCoder
	intensities          [16]uint16
	position             *positionCoder
	time                 *timeCoder
	color                colorCoder
}

func newPointwiseCoder(l Layout, first Point) *pointwiseCoder {
	return &pointwiseCoder{
		Layout:    l,
		point:     first,
		narrow:    narrowed(first.Pulse),
		mask:      newSymbolModel(64),
		intensity: newIntegerCoder(16),
		source:    newIntegerCoder(16),
		position:  newPositionCoder(0),
		time:      newTimeCoder(first.Time, true),
	}
}

func (n narrow) echo() echo {
	number, count := n.returns&7, n.returns>>3&7
	return echo{hexDigit(pointwiseTrackers[count][number]), distance(count, number), oneIf(count == 1)}
}

func (c *pointwiseCoder) angleModel(returns uint8) *symbolModel {
	return lazy(&c.angle[returns>>6&1], 256)
}

type pointwiseDecoder struct {
	*pointwiseCoder
	in    *decoder
	extra []*symbolModel
}

func newPointwiseDecoder(l Layout, chunk []byte) *pointwiseDecoder {
	return &pointwiseDecoder{
		pointwiseCoder: newPointwiseCoder(l, l.Point(chunk)),
		in:             newDecoder(chunk[l.RecordSize:]),
		extra:          make([]*symbolModel, l.extraBytes()),
	}
}

func (c *pointwiseDecoder) corrupt() bool { return c.in.corrupt }

func (c *pointwiseDecoder) next() Point {
	mask := c.in.symbol(c.mask)
	if mask&returnsChanged != 0 {
		c.narrow.returns = uint8(c.in.symbol(c.returns.after(c.narrow.returns)))
	}
	u := c.narrow.echo()
	if mask&intensityChanged != 0 {
		c.intensities[u.tracker] += uint16(c.intensity.difference(c.in, uint32(min(u.tracker, 3))))
	}
	c.point.Intensity = c.intensities[u.tracker]
	if mask&^intensityChanged != 0 {
		c.decodeAttributes(mask)
	}
	c.position.decodeXY(c.in, u, &c.point)
	c.point.Z = c.position.decodeZ(c.in, u)
	if c.HasTime() {
		c.point.Time = c.time.decode(c.in)
	}
	if c.HasColor() {
		c.point.Color = c.color.decode(c.in, c.point.Color)
	}
	for i := range c.extra {
		c.in.symbol(lazy(&c.extra[i], 256))
	}
	return c.point
}

func (c *pointwiseDecoder) decodeAttributes(mask uint32) {
	n := &c.narrow
	if mask&classChanged != 0 {
		n.class = uint8(c.in.symbol(c.class.after(n.class)))
	}
	if mask&angleChanged != 0 {
		n.angle += uint8(c.in.symbol(c.angleModel(n.returns)))
	}
	if mask&userChanged != 0 {
		n.user = uint8(c.in.symbol(c.user.after(n.user)))
	}
	if mask&sourceChanged != 0 {
		c.point.Source += uint16(c.source.difference(c.in, 0))
	}
	c.point.Pulse = n.pulse()
}

// encodePointwise returns the chunk of some points in formats 0 to 3.
func encodePointwise(l Layout, points []Point) []byte {
	out, c := newEncoder(), newPointwiseCoder(l, points[0])
	for i := 1; i < len(points); i++ {
		c.encode(out, &points[i-1], &points[i])
	}
	return append(l.AppendRecord(nil, points[0]), out.finish()...)
}

func (c *pointwiseCoder) encode(out *encoder, before, p *Point) {
	was := c.narrow
	if p.Pulse != before.Pulse {
		c.narrow = narrowed(p.Pulse)
	}
	now, u := c.narrow, c.narrow.echo()
	intensity := &c.intensities[u.tracker]
	mask := returnsChanged*oneIf(now.returns != was.returns) | intensityChanged*oneIf(p.Intensity != *intensity) |
		classChanged*oneIf(now.class != was.class) | angleChanged*oneIf(now.angle != was.angle) |
		userChanged*oneIf(now.user != was.user) | sourceChanged*oneIf(p.Source != before.Source)
	out.symbol(c.mask, mask)
	if mask&returnsChanged != 0 {
		out.symbol(c.returns.after(was.returns), uint32(now.returns))
	}
	if mask&intensityChanged != 0 {
		c.intensity.put(out, uint32(min(u.tracker, 3)), int32(int16(p.Intensity-*intensity)))
		*intensity = p.Intensity
	}
	if mask&classChanged != 0 {
		out.symbol(c.class.after(was.class), uint32(now.class))
	}
	if mask&angleChanged != 0 {
		out.symbol(c.angleModel(now.returns), uint32(now.angle-was.angle))
	}
	if mask&userChanged != 0 {
		out.symbol(c.user.after(was.user), uint32(now.user))
	}
	if mask&sourceChanged != 0 {
		c.source.put(out, 0, int32(int16(p.Source-before.Source)))
	}
	c.position.encodeXY(out, u, before, p)
	c.position.encodeZ(out, u, p.Z)
	if c.HasTime() {
		c.time.encode(out, p.Time)
	}
	if c.HasColor() {
		c.color.encode(out, before.Color, p.Color)
	}
}
