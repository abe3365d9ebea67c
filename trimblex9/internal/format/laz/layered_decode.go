package laz

import (
	"errors"
	"slices"
)

type layeredDecoder struct {
	layeredCoder
	layers [colorLayer + 1]*decoder // nil where the field never changes
}

func newLayeredDecoder(l Layout, version3 bool, chunk []byte, points int64) (*layeredDecoder, error) {
	head := chunk[l.RecordSize:]
	if len(head) < 4+4*l.layers() || int64(le.Uint32(head)) != points {
		return nil, errors.New("its own count of points disagrees")
	}
	c := &layeredDecoder{layeredCoder: newLayeredCoder(l.Point(chunk), version3)}
	body := head[4+4*l.layers():]
	for i := range l.layers() {
		size := int64(le.Uint32(head[4+4*i:]))
		if size > int64(len(body)) {
			return nil, errors.New("a layer lies outside it")
		}
		wanted := i < colorLayer || i == colorLayer && l.HasColor()
		if wanted && size > 0 || i == xyLayer {
			c.layers[i] = newDecoder(body[:size])
		}
		body = body[size:]
	}
	return c, nil
}

func (c *layeredDecoder) corrupt() bool {
	return slices.ContainsFunc(c.layers[:], func(d *decoder) bool { return d != nil && d.corrupt })
}

func (c *layeredDecoder) next() Point {
	s, xy := c.channels[c.current], c.layers[xyLayer]
	mask := xy.symbol(s.maskModel())
	if mask&channelChanged != 0 {
		s = c.enter((c.current + 1 + xy.symbol(lazy(&s.advance, 3))) % 4)
	}
	s.decodeReturn(xy, mask)
	u := s.echo()
	s.position.decodeXY(xy, u, &s.point)
	if d := c.layers[zLayer]; d != nil {
		s.point.Z = s.position.decodeZ(d, u)
	}
	if d := c.layers[intensityLayer]; d != nil {
		last := s.lastIntensity()
		*last += uint16(s.intensity.difference(d, s.place()))
		s.point.Intensity = *last
	}
	c.decodeAttributes(s, mask)
	if d := c.layers[colorLayer]; d != nil {
		coder, previous := c.color(mask)
		*previous = coder.decode(d, *previous)
		s.point.Color = *previous
	}
	return s.point
}

func (c *layeredDecoder) decodeAttributes(s *channel, mask uint32) {
	p := &s.point
	if d := c.layers[classLayer]; d != nil {
		p.Class = uint8(d.symbol(s.classModel()))
	}
	flags := otherFlags(p)
	if d := c.layers[flagsLayer]; d != nil {
		flags = d.symbol(lazy(&s.flags[flags], 64))
	}
	p.Flags = flagsOf(c.current, flags)
	if d := c.layers[angleLayer]; d != nil && mask&angleIsNew != 0 {
		p.Angle += int16(s.angle.difference(d, s.timed))
	}
	if d := c.layers[userLayer]; d != nil {
		p.User = uint8(d.symbol(lazy(&s.users[p.User/4], 256)))
	}
	if d := c.layers[sourceLayer]; d != nil && mask&sourceIsNew != 0 {
		p.Source += uint16(s.source.difference(d, 0))
	}
	if d := c.layers[timeLayer]; d != nil && mask&timeChanged != 0 {
		p.Time = s.time.decode(d)
	}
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
	s.point.Returns = returnsOf(s.number, s.count)
}
