package cloud

// Levels are the values of black and of white in a file's intensity or colour.
type Levels struct{ Black, White float64 }

// LevelsFor guesses the levels of a field that states none, from the least and
// greatest value in the whole file.
func LevelsFor(least, greatest float64) Levels {
	for _, white := range []float64{1, 255, 65535} {
		if least >= 0 && greatest <= white {
			return Levels{0, white}
		}
	}
	return Levels{least, greatest}
}

// Scale returns v in 16 bits.
func (l Levels) Scale(v float64) uint16 {
	switch {
	case v >= l.White && l.White > l.Black:
		return 65535
	case v > l.Black && v < l.White:
		return uint16((v-l.Black)/(l.White-l.Black)*65535 + 0.5)
	}
	return 0
}
