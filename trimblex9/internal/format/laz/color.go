package laz

// A colour is coded as a mask of the bytes that changed, and then those bytes. Green is predicted to change as red
// did, and blue as both did.

const notGrey = 1 << 6 // in the mask

// colorCoder has a model for each byte: red low, red high, green low and so on.
type colorCoder struct {
	mask  *symbolModel
	bytes [6]*symbolModel
}

// colorBytes is a colour in the order of the models.
type colorBytes [6]uint8

// colorOrder is the order of the bytes in the stream.
var colorOrder = [6]int{0, 1, 2, 4, 3, 5}

func split(c [3]uint16) colorBytes {
	return colorBytes{uint8(c[0]), uint8(c[0] >> 8), uint8(c[1]), uint8(c[1] >> 8), uint8(c[2]), uint8(c[2] >> 8)}
}

// predict needs the bytes of now that come earlier in the stream.
func predict(before, now *colorBytes, i int) uint8 {
	change := func(i int) int { return int(now[i]) - int(before[i]) }
	v := int(before[i])
	switch half := i & 1; i / 2 {
	case 1:
		v += change(half)
	case 2:
		v += (change(half) + change(2+half)) / 2
	}
	return uint8(min(max(v, 0), 255))
}

func (c *colorCoder) decode(d *decoder, previous [3]uint16) [3]uint16 {
	mask := d.symbol(lazy(&c.mask, 128))
	before := split(previous)
	now := before
	for _, i := range colorOrder {
		if mask>>i&1 != 0 && (i < 2 || mask&notGrey != 0) {
			now[i] = predict(&before, &now, i) + uint8(d.symbol(lazy(&c.bytes[i], 256)))
		}
	}
	red := le.Uint16(now[0:])
	if mask&notGrey == 0 {
		return [3]uint16{red, red, red}
	}
	return [3]uint16{red, le.Uint16(now[2:]), le.Uint16(now[4:])}
}

func (c *colorCoder) encode(e *encoder, previous, color [3]uint16) {
	before, now := split(previous), split(color)
	mask := notGrey * oneIf(color[0] != color[1] || color[0] != color[2])
	for i := range now {
		mask |= oneIf(now[i] != before[i]) << i
	}
	e.symbol(lazy(&c.mask, 128), mask)
	for _, i := range colorOrder {
		if mask>>i&1 != 0 && (i < 2 || mask&notGrey != 0) {
			e.symbol(lazy(&c.bytes[i], 256), uint32(now[i]-predict(&before, &now, i)))
		}
	}
}
