package register

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachLimitRefusesAFit(t *testing.T) {
	good := Fit{RMS: 0.014, Shared: 60, Walls: 30, Constraint: 0.1, Seen: 30, Through: 0.04, Misfit: 0.004, Noise: 0.0002}
	assert.True(t, good.good())
	for fault, spoil := range map[string]func(*Fit){
		"16 mm apart (RMS), over the 15 mm": func(f *Fit) { f.RMS = 0.016 },
		"too little shared surface (9 m²":   func(f *Fit) { f.Shared = 9 },
		"with 3 of wall":                    func(f *Fit) { f.Walls = 3 },
		"6% of the walls":                   func(f *Fit) { f.Through = 0.06 },
		"walls stand 6 mm apart":            func(f *Fit) { f.Misfit = 0.006 },
		"the furniture differs":             func(f *Fit) { f.Moved = 1 },
		"slide or turn":                     func(f *Fit) { f.Constraint = 0.001 },
	} {
		f := good
		spoil(&f)
		assert.False(t, f.good(), fault)
		assert.Contains(t, f.fault(), fault)
	}
}
