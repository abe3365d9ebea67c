package laz

import "github.com/devicemcp/devicemcp/trimblex9/internal/cloud"

// onlyReturn is the first return of one, which a Pulse holds as zero.
const onlyReturn = 0x11

// ReturnOf returns the number of a point's return, and how many its pulse had.
func ReturnOf(p cloud.Pulse) (number, count uint8) {
	both := p.Returns ^ onlyReturn
	return both & 15, both >> 4
}

func returnsOf(number, count uint8) uint8 { return (number | count<<4) ^ onlyReturn }

// narrow is a Pulse as point formats 0 to 5 hold it, in bytes 14 to 17 of a record.
type narrow struct{ returns, class, angle, user uint8 }

const (
	// narrowZero is those bytes of the zero Pulse, which most points have.
	narrowZero = 0x09
	// scanFlags are the direction of the scan and its edge, in narrow's returns and in a Pulse's flags.
	scanFlags = 0xC0
	// classBits are below the three flags that share narrow's class.
	classBits = 5
	// A Pulse's angle has 500 steps to 3°, and narrow's is in degrees.
	angleSteps, angleDegrees = 500, 3
)

func (n narrow) pulse() cloud.Pulse {
	return cloud.Pulse{
		Angle:   int16(rounded(int(int8(n.angle))*angleSteps, angleDegrees)),
		Returns: returnsOf(n.returns&7, n.returns>>3&7),
		Flags:   n.returns&scanFlags | n.class>>classBits,
		Class:   n.class % (1 << classBits),
		User:    n.user,
	}
}

// narrowed undoes pulse.
func narrowed(p cloud.Pulse) narrow {
	number, count := ReturnOf(p)
	return narrow{
		returns: number&7 | count&7<<3 | p.Flags&scanFlags,
		class:   p.Class%(1<<classBits) | p.Flags<<classBits,
		angle:   uint8(rounded(int(p.Angle)*angleDegrees, angleSteps)),
		user:    p.User,
	}
}

// rounded divides to the nearest whole number.
func rounded(v, by int) int {
	if v < 0 {
		return (v - by/2) / by
	}
	return (v + by/2) / by
}
