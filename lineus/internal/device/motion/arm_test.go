package motion_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func pt(u, v float64) geom.Point { return geom.Point{X: u, Y: v} }

func TestMapping(t *testing.T) {
	a := motion.Default()
	assert.Equal(t, motion.Pos{X: 700, Y: -800, Z: 300}, a.ToMachine(pt(0, 0)))
	assert.Equal(t, motion.Pos{X: 1600, Y: 800, Z: 300}, a.ToMachine(pt(80, 45)))
	assert.Equal(t, motion.Pos{X: 708, Y: -798, Z: 300}, a.ToMachine(pt(0.125, 0.375)), "ties go to even")
	assert.Equal(t, pt(40, -35), a.Shoulder())
	assert.Equal(t, pt(90, 15), a.Home())

	a.FlipU = true
	assert.Equal(t, motion.Pos{X: 700, Y: 800, Z: 300}, a.ToMachine(pt(0, 0)))
	a.Swap = false
	assert.Equal(t, pt(45, 80), a.Page().Max)
	assert.Equal(t, motion.Pos{X: 1400, Y: -400, Z: 300}, a.ToMachine(pt(10, 20)))
	for bits := range 8 {
		a.Swap, a.FlipU, a.FlipV = bits&1 > 0, bits&2 > 0, bits&4 > 0
		assert.Equal(t, pt(12, 34), a.ToPage(a.ToMachine(pt(12, 34))))
	}
}

func TestSpeedNeverReachesOne(t *testing.T) {
	a := motion.Default()
	assert.Equal(t, 5, a.Speed(nil))
	assert.Equal(t, 30, a.Speed(new(99)))
	a.DefaultSpeed, a.MinSpeed, a.TravelSpeed = 1, 1, 1
	assert.Equal(t, 2, a.Speed(nil))
	assert.Equal(t, motion.Program{Speed: 2, Travel: 2}, a.Compile(nil, -4))
}

func TestPenPlane(t *testing.T) {
	a := motion.Default()
	require.NoError(t, a.PenPlane.UnmarshalText([]byte("-4.330, 7.768, 575.9")))
	assert.Equal(t, 326, a.ToMachine(pt(0, 0)).Z)
	assert.Equal(t, 499, a.ToMachine(pt(0, 45)).Z)
	assert.Equal(t, 0, a.ToMachine(pt(80, 0)).Z)
	at, gap, low := a.Clearance([]geom.Stroke{{pt(40, 20), pt(0, 45)}})
	assert.Equal(t, pt(0, 45), at)
	assert.InDelta(t, 74.54, gap, 0.01)
	assert.True(t, low)
	for _, bad := range []string{"1,2", "1,2,x", "1,2,NaN"} {
		assert.Error(t, a.PenPlane.UnmarshalText([]byte(bad)))
	}
}

func TestReach(t *testing.T) {
	a := motion.Default()
	assert.Nil(t, a.CheckReach([]geom.Stroke{{pt(0, 0), pt(80, 0), pt(80, 45), pt(0, 45), pt(0, 0)}}))
	for fault, stroke := range map[motion.Fault]geom.Stroke{
		motion.TooFar:  {pt(40, 20), pt(40, 58)},
		motion.TooNear: {pt(60, -3)},
		motion.KeepOut: {pt(41, -2), pt(30, 0)}, // both ends are in reach
	} {
		e := a.CheckReach([]geom.Stroke{stroke})
		require.NotNil(t, e, fault)
		assert.Equal(t, fault, e.Fault)
		assert.False(t, a.Reachable(e.At))
	}
	assert.ErrorContains(t, a.CheckReach([]geom.Stroke{{pt(10, -1)}}), "(10.0, -1.0) mm, machine X680 Y-600")
	assert.NotNil(t, a.CheckReach([]geom.Stroke{{pt(math.NaN(), 0)}, {pt(1e300, 0)}}))

	_, wide := a.Sideways([]geom.Stroke{{pt(120, 5)}})
	assert.True(t, wide)
	box := a.EnvelopeBounds()
	assert.InDeltaSlice(
		t,
		[]float64{-46.6, -2.5, 126.6, 57.5},
		[]float64{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y},
		0.05,
	)
}

func TestClipKeepsAllThatIsInReachAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		a := motion.Default()
		a.RMin, a.FlipV = []int{650, 900}[round%2], round%3 == 0
		var s geom.Stroke
		for range 5 {
			s = append(s, pt(random.Float64()*200-60, random.Float64()*90-20))
		}
		kept := a.Clip([]geom.Stroke{s})
		require.Nil(t, a.CheckReach(kept))

		var want, got float64
		const samples = 1000
		for i := 1; i < len(s); i++ {
			for j := range samples {
				if a.Reachable(s[i-1].Lerp(s[i], (float64(j)+0.5)/samples)) {
					want += s[i-1].Dist(s[i]) / samples
				}
			}
		}
		for _, k := range kept {
			got += k.Length()
		}
		require.InDelta(t, want, got, 1+want/50)
	}
}

func TestEnvelopeFollowsTheEdge(t *testing.T) {
	for _, rMin := range []int{650, 680, 900} {
		a := motion.Default()
		a.RMin = rMin
		for _, p := range a.Envelope() {
			in := 0
			for _, d := range []geom.Point{pt(1, 0), pt(-1, 0), pt(1, -1), pt(-1, -1), pt(1, 1), pt(-1, 1)} {
				if a.Reachable(p.Add(d.Scale(0.3))) {
					in++
				}
			}
			assert.True(t, in > 0 && in < 6, "%v with RMin %d", p, rMin)
		}
	}
}

func TestGCode(t *testing.T) {
	a := motion.Default()
	assert.Equal(
		t,
		"G94 S5\nG94 P30\nG01 X700 Y-800 Z1000\nG01 X700 Y-800 Z300\nG01 X700 Y-600 Z300\nG01 X700 Y-600 Z1000\nG28\n",
		string(a.GCode(a.Compile([]geom.Stroke{{pt(0, 0), pt(10, 0)}, {}}, 5))),
	)

	past := string(a.GCode(a.Compile([]geom.Stroke{{pt(42, -2)}, {pt(10, 0)}}, 5)))
	assert.Equal(t, 1, strings.Count(past, "G01 X1275 Y0 Z1000"), "travel goes round the keep-out zone")
}

func TestEstimateFitsThePublishedDots(t *testing.T) {
	a := motion.Default()
	var dots []geom.Stroke
	for i := range 358 {
		dots = append(dots, geom.Stroke{pt(float64(i%20), float64(i/20))})
	}
	assert.InDelta(t, 154, a.Estimate(a.Compile(dots, 5)).Seconds(), 2)

	line := []geom.Stroke{{pt(0, 10), pt(80, 10)}}
	assert.InDelta(t, (800-160)*0.003, (a.Estimate(a.Compile(line, 2)) - a.Estimate(a.Compile(line, 10))).Seconds(), 1e-6)
}
