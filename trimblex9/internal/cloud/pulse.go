package cloud

// Pulse is what LAS records of a point besides its place, shade, source and time, in the terms of version 1.4.
// The zero Pulse is the only return of its pulse, never classified.
type Pulse struct {
	Angle int16 // of the scan, in steps of 0.006°
	// Returns holds the return's number, and above it the pulse's count, each in four bits and each xor 1.
	Returns            uint8
	Flags, Class, User uint8
}

// Pulses says what a scan's points need of a LAS file that is to hold all of them.
type Pulses struct {
	Timed        bool // they have GPS times
	AdjustedTime bool // those are standard time less 10⁹ s, and not seconds of the week
	Wide         bool // they may have classes, returns and angles that only LAS 1.4 holds
	Unread       bool // the file has more of each point, which is not read
}

// Pulses returns what any scan needs.
func (c Cloud) Pulses() (all Pulses) {
	for _, s := range c {
		all.Timed = all.Timed || s.Pulses.Timed
		all.AdjustedTime = all.AdjustedTime || s.Pulses.AdjustedTime
		all.Wide = all.Wide || s.Pulses.Wide
		all.Unread = all.Unread || s.Pulses.Unread
	}
	return all
}
