package laz

// A layered chunk, of point formats 6 to 8, is its first record, its count, and a stream for each field of the rest.
// The layers of infrared and extra bytes are not decoded.

const (
	xyLayer = iota // which also has each point's mask, channel and returns
	zLayer
	classLayer
	flagsLayer
	intensityLayer
	angleLayer
	userLayer
	sourceLayer
	timeLayer
	colorLayer // after the nine that every format has
)

// The parts of a point's mask.
const (
	returnChange   = 3 // two bits
	countChanged   = 1 << 2
	angleIsNew     = 1 << 3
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

func (l Layout) layers() int {
	const infraredFormat = 8
	n := colorLayer + l.extraBytes() + int(oneIf(l.HasColor()))
	return n + int(oneIf(l.Format == infraredFormat))
}

// channelOf returns which of a scanner's four channels took a point.
func channelOf(p *Point) uint32 { return uint32(p.Flags >> 4 & 3) }

// otherFlags returns the six flags besides the channel, side by side.
func otherFlags(p *Point) uint32 { return uint32(p.Flags&15 | p.Flags>>6<<4) }

func flagsOf(channel, others uint32) uint8 { return uint8(others&15 | channel<<4 | others>>4<<6) }

// channel is the state of one of them.
type channel struct {
	point         Point
	number, count uint8  // of the point's return, and of its pulse's
	timed         uint32 // 1 if that point changed the time

	masks                    [8]*symbolModel
	advance, jump            *symbolModel
	counts, numbers          [16]*symbolModel
	classes, flags, users    [64]*symbolModel
	position                 *positionCoder
	intensity, angle, source *integerCoder
	time                     *timeCoder
	earlierIntensity         [8]uint16
}

func newChannel(seed Point) *channel {
	c := &channel{point: seed}
	c.number, c.count = ReturnOf(seed.Pulse)
	c.position = newPositionCoder(seed.Z)
	c.intensity = newIntegerCoder(16)
	c.angle = newIntegerCoder(16)
	c.source = newIntegerCoder(16)
	c.time = newTimeCoder(seed.Time, false)
	for i := range c.earlierIntensity {
		c.earlierIntensity[i] = seed.Intensity
	}
	return c
}

func (s *channel) maskModel() *symbolModel {
	return lazy(&s.masks[oneIf(s.number == 1)+2*oneIf(s.number >= s.count)+4*s.timed], 128)
}

// These four are for a point whose returns have been coded.

func (s *channel) echo() echo {
	return echo{
		tracker: 2*hexDigit(layeredTrackers[s.count][s.number]) + uint8(s.timed),
		height:  min(distance(s.count, s.number), 7),
		single:  oneIf(s.count == 1),
	}
}

// place is 2 for a first return, plus 1 for a last.
func (s *channel) place() uint32 { return 2*oneIf(s.number == 1) + oneIf(s.number >= s.count) }

func (s *channel) classModel() *symbolModel {
	return lazy(&s.classes[2*uint32(s.point.Class%32)+oneIf(s.place() == 3)], 256)
}

func (s *channel) lastIntensity() *uint16 { return &s.earlierIntensity[2*s.place()+s.timed] }

// colorState is a channel's state for colour.
type colorState struct {
	colorCoder
	previous [3]uint16
}

// layeredCoder is the state that decoding and encoding keep alike.
type layeredCoder struct {
	channels [4]*channel
	current  uint32

	colors       [4]*colorState
	currentColor uint32
	version3     bool
}

func newLayeredCoder(first Point, version3 bool) layeredCoder {
	c := layeredCoder{current: channelOf(&first), currentColor: channelOf(&first), version3: version3}
	c.channels[c.current] = newChannel(first)
	c.colors[c.current] = &colorState{previous: first.Color}
	return c
}

// enter makes a channel the current one. A new one starts from the last point.
func (c *layeredCoder) enter(next uint32) *channel {
	if c.channels[next] == nil {
		c.channels[next] = newChannel(c.channels[c.current].point)
	}
	c.current = next
	return c.channels[next]
}

// color returns the coder of a point's colour, and the colour before, which the point then replaces. It follows two
// quirks of version 3. That returns to state 0 unless the channel has just changed, and on entering a state that
// exists it uses the previous colour of the one that it leaves.
func (c *layeredCoder) color(mask uint32) (*colorCoder, *[3]uint16) {
	left := c.colors[c.currentColor]
	c.currentColor = c.current
	if c.version3 && mask&channelChanged == 0 {
		c.currentColor = 0
	}
	state := c.colors[c.currentColor]
	switch {
	case state == nil:
		state = &colorState{previous: left.previous}
		c.colors[c.currentColor] = state
	case c.version3:
		return &state.colorCoder, &left.previous
	}
	return &state.colorCoder, &state.previous
}
