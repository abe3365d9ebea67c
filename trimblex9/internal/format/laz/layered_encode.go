package laz

import "slices"

type layeredEncoder struct {
	layeredCoder
	layers [colorLayer + 1]*encoder // nil where the field never changes
}

// encodeLayered returns the chunk of some points in format 6 or 7.
func encodeLayered(l Layout, points []Point) []byte {
	c := &layeredEncoder{layeredCoder: newLayeredCoder(points[0], true)}
	for i, needed := range neededLayers(l, points) {
		if needed {
			c.layers[i] = newEncoder()
		}
	}
	for i := 1; i < len(points); i++ {
		c.encode(&points[i])
	}
	chunk := le.AppendUint32(l.AppendRecord(nil, points[0]), uint32(len(points)))
	layers := make([][]byte, l.layers())
	for i := range layers {
		if c.layers[i] != nil {
			layers[i] = c.layers[i].finish()
		}
		chunk = le.AppendUint32(chunk, uint32(len(layers[i])))
	}
	return append(chunk, slices.Concat(layers...)...)
}

func neededLayers(l Layout, points []Point) [colorLayer + 1]bool {
	needed := [...]bool{xyLayer: true, zLayer: true, intensityLayer: true, colorLayer: l.HasColor()}
	first := &points[0]
	for i := range points {
		p := &points[i]
		needed[classLayer] = needed[classLayer] || p.Class != first.Class
		needed[flagsLayer] = needed[flagsLayer] || p.Flags != first.Flags
		needed[angleLayer] = needed[angleLayer] || p.Angle != first.Angle
		needed[userLayer] = needed[userLayer] || p.User != first.User
		needed[sourceLayer] = needed[sourceLayer] || p.Source != first.Source
		needed[timeLayer] = needed[timeLayer] || p.Time != first.Time
	}
	return needed
}

func (c *layeredEncoder) encode(p *Point) {
	left, xy := c.channels[c.current], c.layers[xyLayer]
	advance := (channelOf(p) - c.current) % 4
	s := c.enter(channelOf(p))
	mask := s.changes(p) | channelChanged*oneIf(advance != 0)
	xy.symbol(left.maskModel(), mask)
	if advance != 0 {
		xy.symbol(lazy(&left.advance, 3), advance-1)
	}
	s.encodeReturn(xy, mask, p)
	u := s.echo()
	s.position.encodeXY(xy, u, &s.point, p)
	s.position.encodeZ(c.layers[zLayer], u, p.Z)
	last := s.lastIntensity()
	s.intensity.put(c.layers[intensityLayer], s.place(), int32(int16(p.Intensity-*last)))
	*last = p.Intensity
	c.encodeAttributes(s, mask, p)
	if e := c.layers[colorLayer]; e != nil {
		coder, previous := c.color(mask)
		coder.encode(e, *previous, p.Color)
		*previous = p.Color
	}
	s.point = *p
}

// changes returns a point's mask, but for the change of channel.
func (s *channel) changes(p *Point) uint32 {
	number, count := ReturnOf(p.Pulse)
	mask := countChanged*oneIf(count != s.count) | angleIsNew*oneIf(p.Angle != s.point.Angle) |
		timeChanged*oneIf(p.Time != s.point.Time) | sourceIsNew*oneIf(p.Source != s.point.Source)
	switch (number - s.number) % 16 {
	case 0:
		return mask
	case 1:
		return mask | 1
	case 15:
		return mask | 2
	}
	return mask | 3
}

func (s *channel) encodeReturn(e *encoder, mask uint32, p *Point) {
	number, count := ReturnOf(p.Pulse)
	if mask&countChanged != 0 {
		e.symbol(lazy(&s.counts[s.count], 16), uint32(count))
	}
	s.timed = oneIf(mask&timeChanged != 0)
	switch {
	case mask&returnChange != 3:
	case s.timed == 1:
		e.symbol(lazy(&s.numbers[s.number], 16), uint32(number))
	default:
		e.symbol(lazy(&s.jump, 13), uint32(number-s.number-2)%16)
	}
	s.number, s.count = number, count
}

func (c *layeredEncoder) encodeAttributes(s *channel, mask uint32, p *Point) {
	before := &s.point
	if e := c.layers[classLayer]; e != nil {
		e.symbol(s.classModel(), uint32(p.Class))
	}
	if e := c.layers[flagsLayer]; e != nil {
		e.symbol(lazy(&s.flags[otherFlags(before)], 64), otherFlags(p))
	}
	if mask&angleIsNew != 0 {
		s.angle.put(c.layers[angleLayer], s.timed, int32(p.Angle-before.Angle))
	}
	if e := c.layers[userLayer]; e != nil {
		e.symbol(lazy(&s.users[before.User/4], 256), uint32(p.User))
	}
	if mask&sourceIsNew != 0 {
		s.source.put(c.layers[sourceLayer], 0, int32(int16(p.Source-before.Source)))
	}
	if mask&timeChanged != 0 {
		s.time.encode(c.layers[timeLayer], p.Time)
	}
}
