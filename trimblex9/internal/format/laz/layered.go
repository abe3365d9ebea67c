package laz

import (
	"errors"
	"slices"
)

// A layered chunk, of point formats 6 to 8, is its first record, its count, and a stream for each field of the rest.
// Only the layers of position, intensity, source id and colour are decoded.

const (
	xyLayer        = 0
	zLayer         = 1
	intensityLayer = 4
	sourceLayer    = 7
	colorLayer     = 9 // after the nine that every format has
)

// The parts of a point's mask that matter here.
const (
	returnChange   = 3 // two bits
	countChanged   = 1 << 2
	timeChanged    = 1 << 4
	sourceIsNew    = 1 << 5
	channelChanged = 1 << 6
)

// layeredTrackers has a row for each number of returns, and in it a digit for each return.
var layeredTrackers = [16]string{
	"0123453445555555", "1013333333333333", "2124444444433333", "3345444444444444",
	"4344544444444444", "5344454444444444", "3344445444444444", "4344444544444444",
	"4344444454444444", "5344444445444444", "5344444444544444", "5334444444455444",
	"5334444444455544", "5334444444445554", "5334444444444555", "5334444444444455",
}

// channel is the state of one of a scanner's four channels.
type channel struct {
	point         Point
	number, count uint8  // of the point's return, and of its pulse's
	timed         uint32 // 1 if that point changed the time

	masks             [8]*symbolModel
	advance, jump     *symbolModel
	counts, numbers   [16]*symbolModel
	position          *positionCoder
	intensity, source *integerCoder
	earlierIntensity  [8]uint16
}

func newChannel(seed Point, number, count uint8) *channel {
	c := &channel{point: seed, number: number, count: count}
	c.position = newPositionCoder(seed.Z)
	c.intensity = newIntegerCoder(16)
	c.source = newIntegerCoder(16)
	for i := range c.earlierIntensity {
		c.earlierIntensity[i] = seed.Intensity
	}
	return c
}

// colorState is a channel's state for colour.
type colorState struct {
	colorCoder
	previous [3]uint16
}

type layeredDecoder struct {
	xy, z, intensity, source, color *decoder // nil where the field never changes
	channels                        [4]*channel
	current                         uint32

	colors       [4]*colorState
	currentColor uint32
	version3     bool
}

func (l Layout) layers() int {
	const infraredFormat = 8
	n := colorLayer + l.extraBytes() + int(oneIf(l.HasColor()))
	return n + int(oneIf(l.Format == infraredFormat))
}

func newLayeredDecoder(l Layout, version3 bool, chunk []byte, points int64) (*layeredDecoder, error) {
	head := chunk[l.RecordSize:]
	if len(head) < 4+4*l.layers() || int64(le.Uint32(head)) != points {
		return nil, errors.New("its own count of points disagrees")
	}
	body := head[4+4*l.layers():]
	layers := make([]*decoder, max(l.layers(), colorLayer+1))
	for i := range l.layers() {
		size := int64(le.Uint32(head[4+4*i:]))
		if size > int64(len(body)) {
			return nil, errors.New("a layer lies outside it")
		}
		if size > 0 || i == xyLayer {
			layers[i] = newDecoder(body[:size])
		}
		body = body[size:]
	}
	c := &layeredDecoder{xy: layers[xyLayer], z: layers[zLayer], intensity: layers[intensityLayer], version3: version3}
	c.source = layers[sourceLayer]
	if l.HasColor() {
		c.color = layers[colorLayer]
	}
	first := l.Point(chunk)
	c.current = uint32(chunk[15] >> 4 & 3)
	c.channels[c.current] = newChannel(first, chunk[14]&15, chunk[14]>>4)
	c.currentColor = c.current
	c.colors[c.current] = &colorState{previous: first.Color}
	return c, nil
}

func (c *layeredDecoder) corrupt() bool {
	isCorrupt := func(d *decoder) bool { return d != nil && d.corrupt }
	return slices.ContainsFunc([]*decoder{c.xy, c.z, c.intensity, c.source, c.color}, isCorrupt)
}

func (c *layeredDecoder) next() Point {
	s := c.channels[c.current]
	mask := c.xy.symbol(lazy(&s.masks[oneIf(s.number == 1)+2*oneIf(s.number >= s.count)+4*s.timed], 128))
	if mask&channelChanged != 0 {
		c.current = (c.current + 1 + c.xy.symbol(lazy(&s.advance, 3))) % 4
		if c.channels[c.current] == nil {
			c.channels[c.current] = newChannel(s.point, s.number, s.count)
		}
		s = c.channels[c.current]
	}
	s.decodeReturn(c.xy, mask)
	u := pulse{
		tracker: 2*hexDigit(layeredTrackers[s.count][s.number]) + uint8(s.timed),
		height:  min(distance(s.count, s.number), 7),
		single:  oneIf(s.count == 1),
	}
	s.position.decodeXY(c.xy, u, &s.point)
	if c.z != nil {
		s.point.Z = s.position.decodeZ(c.z, u)
	}
	if c.intensity != nil {
		context := 2*oneIf(s.number == 1) + oneIf(s.number >= s.count)
		earlier := &s.earlierIntensity[2*context+s.timed]
		*earlier += uint16(s.intensity.difference(c.intensity, context))
		s.point.Intensity = *earlier
	}
	if c.source != nil && mask&sourceIsNew != 0 {
		s.point.Source += uint16(s.source.difference(c.source, 0))
	}
	if c.color != nil {
		s.point.Color = c.decodeColor(mask)
	}
	return s.point
}

func (s *channel) decodeReturn(d *decoder, mask uint32) {
	if mask&countChanged != 0 {
		s.count = uint8(d.symbol(lazy(&s.counts[s.count], 16)))
	}
	s.timed = oneIf(mask&timeChanged != 0)
	switch change := mask & returnChange; {
	case change == 1:
		s.number++
	case change == 2:
		s.number--
	case change == 3 && s.timed == 1:
		s.number = uint8(d.symbol(lazy(&s.numbers[s.number], 16)))
	case change == 3:
		s.number += 2 + uint8(d.symbol(lazy(&s.jump, 13)))
	}
	s.number %= 16
}

// decodeColor follows two quirks of version 3. It returns to state 0 unless the channel has just changed, and on
// entering a state that exists it uses the previous colour of the one that it leaves.
func (c *layeredDecoder) decodeColor(mask uint32) [3]uint16 {
	left := c.colors[c.currentColor]
	c.currentColor = c.current
	if c.version3 && mask&channelChanged == 0 {
		c.currentColor = 0
	}
	state := c.colors[c.currentColor]
	holder := state
	if state == nil {
		state = &colorState{previous: left.previous}
		c.colors[c.currentColor] = state
		holder = state
	} else if c.version3 {
		holder = left
	}
	holder.previous = state.decode(c.color, holder.previous)
	return holder.previous
}

// encodeLayered returns the chunk of some points in format 6 or 7.
func encodeLayered(l Layout, points []Point) []byte {
	const onlyReturnContext = 3
	xy, z, intensity, color := newEncoder(), newEncoder(), newEncoder(), newEncoder()
	var source *encoder // until the source id changes
	s := newChannel(points[0], 1, 1)
	mask := newSymbolModel(128)
	var colors colorCoder
	for i := 1; i < len(points); i++ {
		before, p := &points[i-1], &points[i]
		xy.symbol(mask, sourceIsNew*oneIf(p.Source != before.Source))
		if p.Source != before.Source {
			if source == nil {
				source = newEncoder()
			}
			s.source.put(source, 0, int32(int16(p.Source-before.Source)))
		}
		s.position.encodeXY(xy, before, p)
		s.position.encodeZ(z, p.Z)
		s.intensity.put(intensity, onlyReturnContext, int32(int16(p.Intensity-before.Intensity)))
		if l.HasColor() {
			colors.encode(color, before.Color, p.Color)
		}
	}
	layers := make([][]byte, l.layers())
	layers[xyLayer] = xy.finish()
	layers[zLayer] = z.finish()
	layers[intensityLayer] = intensity.finish()
	if source != nil {
		layers[sourceLayer] = source.finish()
	}
	if l.HasColor() {
		layers[colorLayer] = color.finish()
	}
	chunk := le.AppendUint32(l.AppendRecord(nil, points[0]), uint32(len(points)))
	for _, layer := range layers {
		chunk = le.AppendUint32(chunk, uint32(len(layer)))
	}
	return append(chunk, slices.Concat(layers...)...)
}
