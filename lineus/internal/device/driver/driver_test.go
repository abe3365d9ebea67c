package driver_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/config"
)

func start(t *testing.T, options simulator.Options) (*simulator.Sim, driver.Config) {
	sim, err := simulator.Start("127.0.0.1:0", options)
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	return sim, driver.Config{Host: "127.0.0.1", Port: sim.Addr().Port, TimeoutS: 60, StateDir: config.Path(t.TempDir())}
}

func drive(c driver.Config) *driver.Driver {
	r := driver.New(c, motion.Default())
	r.Backoff = 0
	return r
}

// plot returns the points known to be drawn.
func plot(ctx context.Context, r *driver.Driver, p motion.Program, from int) (drawn int, err error) {
	err = r.Plot(ctx, p, from, func(n, _ int) { drawn = n })
	return drawn, err
}

// scribble has a dot, a short line and longer ones, at a speed that is not the firmware's default.
func scribble(seed uint64) motion.Program {
	random := rand.New(rand.NewPCG(seed, 0))
	var strokes []geom.Stroke
	for _, points := range []int{5, 1, 2, 4} {
		var s geom.Stroke
		for range points {
			s = append(s, geom.Point{X: 80 * random.Float64(), Y: 45 * random.Float64()})
		}
		strokes = append(strokes, s)
	}
	return motion.Default().Compile(strokes, 9)
}

// marks lists every point and every line once, however often they were drawn.
func marks(strokes [][]motion.Pos) (all []string) {
	for _, s := range strokes {
		for i, p := range s {
			all = append(all, fmt.Sprint(p))
			if i > 0 {
				all = append(all, fmt.Sprint(s[i-1], p))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func at(n int, fault simulator.Fault) func(int, string) simulator.Fault {
	return func(i int, _ string) simulator.Fault {
		if i == n {
			return fault
		}
		return simulator.None
	}
}

func commands(p motion.Program) []string {
	return strings.Split(strings.TrimSpace(string(motion.Default().GCode(p))), "\n")
}

func TestPlotSendsTheProgramAndNothingElse(t *testing.T) {
	sim, c := start(t, simulator.Options{})
	p := scribble(1)
	for range 2 {
		drawn, err := plot(t.Context(), drive(c), p, 0)
		require.NoError(t, err)
		assert.Equal(t, p.Points(), drawn)
	}
	assert.Equal(t, slices.Repeat(commands(p), 2), sim.Commands())
	assert.Equal(t, slices.Repeat(p.Strokes, 2), sim.Ink())
}

func TestTheLinkMayDropAtEveryCommand(t *testing.T) {
	for _, staysPut := range []bool{false, true} {
		for _, fault := range []simulator.Fault{simulator.DropBefore, simulator.DropAfter, simulator.Restart} {
			for n := range commands(scribble(0)) {
				p := scribble(uint64(n))
				sim, c := start(t, simulator.Options{StaysPut: staysPut, Fault: at(n, fault)})
				_, err := plot(t.Context(), drive(c), p, 0)
				name := fmt.Sprintf("fault %d at command %d, stays put %v", fault, n, staysPut)
				require.NoError(t, err, name)
				require.Equal(t, marks(p.Strokes), marks(sim.Ink()), name)
				require.Equal(t, motion.HomePos, sim.Pen(), name)
				after := sim.Commands()[n+1:]
				require.Equal(t, motion.Lift, after[0], name)
				if len(after) > 2 {
					require.Equal(t, []string{"G94 S9", "G94 P30"}, after[1:3], name)
				}
				sim.Close()
			}
		}
	}
}

func TestABadLinkIsRetriedWhileThereIsProgress(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		sim, c := start(t, simulator.Options{StaysPut: seed%2 == 0, Fault: func(int, string) simulator.Fault {
			if random.IntN(8) == 0 {
				return simulator.DropBefore + simulator.Fault(random.IntN(3))
			}
			return simulator.None
		}})
		p := scribble(seed)
		// A plot that gives up is finished by another driver.
		for drawn, err := plot(t.Context(), drive(c), p, 0); err != nil; {
			drawn, err = plot(t.Context(), drive(c), p, drawn)
		}
		require.Equal(t, marks(p.Strokes), marks(sim.Ink()), "seed %d", seed)
	}

	sim, c := start(
		t,
		simulator.Options{Fault: func(n int, _ string) simulator.Fault { return at(7, simulator.DropAfter)(n%8, "") }},
	)
	p := scribble(1)
	_, err := plot(t.Context(), drive(c), p, 0)
	require.NoError(t, err)
	assert.Greater(t, len(sim.Commands())/8, 5, "more drops than one run of tries")
	assert.Equal(t, marks(p.Strokes), marks(sim.Ink()))
}

func TestFiveTriesWithoutProgress(t *testing.T) {
	sim, c := start(
		t,
		simulator.Options{Fault: func(n int, _ string) simulator.Fault { return at(6, simulator.DropBefore)(min(n, 6), "") }},
	)
	drawn, err := plot(t.Context(), drive(c), scribble(1), 0)
	assert.ErrorIs(t, err, driver.ErrPenInDoubt)
	assert.Equal(t, 2, drawn)
	assert.Equal(t, slices.Repeat([]string{motion.Lift}, 5), sim.Commands()[7:])
}

func TestAFirmwareErrorStopsAtEveryCommand(t *testing.T) {
	p := scribble(2)
	for n, command := range commands(p) {
		if strings.HasPrefix(command, "G94 P") {
			continue // old firmware refuses it, and may
		}
		sim, c := start(t, simulator.Options{Fault: at(n, simulator.Refuse)})
		drawn, err := plot(t.Context(), drive(c), p, 0)
		require.ErrorContains(t, err, command)
		require.ErrorContains(t, err, "simulated fault")
		require.Equal(t, []string{motion.Lift, "G28"}, sim.Commands()[n+1:])
		require.Equal(t, marks(p.Until(drawn).Strokes), marks(sim.Ink()))
	}
}

func TestOldFirmwareDrawsAtItsOwnTravelSpeed(t *testing.T) {
	sim, c := start(t, simulator.Options{OldFirmware: true})
	p := scribble(2)
	_, err := plot(t.Context(), drive(c), p, 0)
	require.NoError(t, err)
	assert.Equal(t, p.Strokes, sim.Ink())
	require.NoError(t, drive(c).Outline(t.Context(), motion.Default().Page().Outline()))
}

func TestAPlotNeverGoesOnWithADifferentArm(t *testing.T) {
	const dropAt = 6
	swap := make(chan *simulator.Sim, 1)
	sim, c := start(t, simulator.Options{Fault: func(n int, _ string) simulator.Fault {
		if n != dropAt {
			return simulator.None
		}
		(<-swap).Greet(`hello VERSION:"3.2.0" NAME:line-us SERIAL:1234`)
		return simulator.DropAfter
	}})
	swap <- sim
	_, err := plot(t.Context(), drive(c), scribble(1), 0)
	assert.ErrorContains(t, err, "a different arm")
	assert.Len(t, sim.Commands(), dropAt+1, "the other arm is sent nothing")
}

func TestAPlotLiftsAHolderThatWasLoweredForFitting(t *testing.T) {
	sim, c := start(t, simulator.Options{StaysPut: true})
	require.NoError(t, drive(c).FitPen(t.Context(), false))
	assert.Equal(t, motion.Pos{X: 1250, Z: motion.Up}, sim.Pen())
	assert.Empty(t, sim.Ink())

	require.NoError(t, drive(c).FitPen(t.Context(), true))
	lowered := motion.Pos{X: 1250, Z: 300}
	assert.Equal(t, lowered, sim.Pen())
	p := scribble(1)
	_, err := plot(t.Context(), drive(c), p, 0)
	require.NoError(t, err)
	assert.Equal(t, append([][]motion.Pos{{lowered}}, p.Strokes...), sim.Ink())
}

func TestAnOutlineLeavesNoInkAndKeepsInReach(t *testing.T) {
	arm := motion.Default()
	for name, strokes := range map[string][]geom.Stroke{
		"a box":           {{{X: 10, Y: 30}, {X: 40, Y: 5}, {X: 70, Y: 20}}},
		"a dot":           {{{X: 10, Y: 30}}},
		"the whole reach": arm.Clip([]geom.Stroke{arm.Envelope()}),
	} {
		sim, c := start(t, simulator.Options{})
		outline := arm.Outline(strokes)
		require.NoError(t, drive(c).Outline(t.Context(), outline), name)
		assert.InDelta(t, geom.Bounds(strokes).Size().X, outline.Bounds().Size().X, 0.4, name)
		assert.InDelta(t, geom.Bounds(strokes).Size().Y, outline.Bounds().Size().Y, 0.4, name)
		for _, p := range outline {
			assert.True(t, arm.Reachable(p), name)
			to := arm.ToMachine(p)
			assert.Contains(t, sim.Commands(), fmt.Sprintf("G01 X%d Y%d Z1000", to.X, to.Y), name)
		}
		assert.Empty(t, sim.Ink(), name)
		assert.Zero(t, sim.Strikes(), name)
		assert.Equal(t, motion.HomePos, sim.Pen(), name)
	}
}

func TestAnArmWithShorterReachStopsThePlot(t *testing.T) {
	sim, c := start(t, simulator.Options{Reach: 1500})
	p := motion.Default().Compile([]geom.Stroke{{{X: 40, Y: 10}, {X: 40, Y: 44}, {X: 50, Y: 10}}}, 5)
	_, err := plot(t.Context(), drive(c), p, 0)
	assert.ErrorContains(t, err, "X1500 Y0 Z1000")
	assert.Equal(t, motion.HomePos, sim.Pen())
}

func TestAStopAtEveryCommandLiftsAndResumes(t *testing.T) {
	p := scribble(3)
	for n := range len(commands(p)) - 1 {
		ctx, stop := context.WithCancel(t.Context())
		sim, c := start(t, simulator.Options{StaysPut: true, Fault: func(i int, _ string) simulator.Fault {
			if i == n {
				stop()
			}
			return simulator.None
		}})
		drawn, err := plot(ctx, drive(c), p, 0)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, []string{motion.Lift, "G28"}, sim.Commands()[n+1:])
		require.Equal(t, marks(p.Until(drawn).Strokes), marks(sim.Ink()))
		_, err = plot(t.Context(), drive(c), p, drawn)
		require.NoError(t, err)
		require.Equal(t, marks(p.Strokes), marks(sim.Ink()))
	}
}

func TestTwoDriversTakeTurnsEvenAcrossADrop(t *testing.T) {
	sim, c := start(t, simulator.Options{Fault: at(6, simulator.DropAfter)})
	programs := []motion.Program{scribble(4), scribble(5)}
	var both sync.WaitGroup
	for i, host := range []string{"127.0.0.1", "localhost"} {
		c.Host = host
		r := drive(c)
		r.Backoff = 200 * time.Millisecond
		both.Go(func() {
			_, err := plot(t.Context(), r, programs[i], 0)
			assert.NoError(t, err)
		})
	}
	both.Wait()
	var owners []bool
	for _, s := range sim.Ink() {
		owners = append(owners, slices.Contains(marks(programs[0].Strokes), fmt.Sprint(s[0])))
	}
	assert.Len(t, slices.Compact(owners), 2)
}

func TestStatusTellsAbsentFromHung(t *testing.T) {
	t.Parallel()
	sim, c := start(t, simulator.Options{Fault: at(1, simulator.Freeze)})
	r := drive(c)
	status, err := r.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, simulator.Banner, status.Banner)
	assert.Contains(t, status.Diagnostics, "ChipID")

	_, err = r.Status(t.Context())
	assert.ErrorIs(t, err, driver.ErrHung)

	sim.Close()
	c.StateDir = config.Path(t.TempDir())
	_, err = drive(c).Status(t.Context())
	assert.ErrorIs(t, err, driver.ErrAbsent)
	_, err = plot(t.Context(), drive(c), scribble(1), 0)
	assert.ErrorIs(t, err, driver.ErrAbsent)
	assert.NotErrorIs(t, err, driver.ErrPenInDoubt)
}

func TestStatusDuringAPlot(t *testing.T) {
	t.Parallel()
	sim, c := start(t, simulator.Options{Speed: 5})
	r := drive(c)
	p := scribble(6)
	p.Strokes = slices.Repeat(p.Strokes, 100)
	ctx, stop := context.WithCancel(t.Context())
	var plotting sync.WaitGroup
	plotting.Go(func() { _, _ = plot(ctx, r, p, 0) })
	defer plotting.Wait()
	defer stop()
	require.Eventually(t, func() bool { return len(sim.Commands()) > 0 }, time.Minute, time.Millisecond)

	status, err := r.Status(t.Context())
	require.NoError(t, err)
	assert.Contains(t, status.Diagnostics, "ChipID")
	other := drive(c)
	_, err = other.Status(t.Context())
	assert.ErrorIs(t, err, driver.ErrBusy)
	plotting.Go(func() { _, _ = plot(ctx, other, p, 0) })
	time.Sleep(100 * time.Millisecond)
	_, err = other.Status(t.Context())
	assert.ErrorIs(t, err, driver.ErrBusy, "also with a plot of its own waiting")
}

// talker is a server that writes pieces of text, with a pause before each, and reads nothing.
func talker(t *testing.T, pause time.Duration, pieces ...string) driver.Config {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, piece := range pieces {
			time.Sleep(pause)
			pause = time.Millisecond
			_, _ = io.WriteString(conn, piece)
		}
		_, _ = io.Copy(io.Discard, conn)
	}()
	return driver.Config{
		Host:     "127.0.0.1",
		Port:     listener.Addr().(*net.TCPAddr).Port,
		TimeoutS: 60,
		StateDir: config.Path(t.TempDir()),
	}
}

func TestRepliesAreFramedOnNULAndMayBeBare(t *testing.T) {
	reply, err := drive(talker(t, 0, "hel", "lo NAME:x\r\n", "\x00ok\r\n\x00o", "k \x1b[2J\r\n\x00")).Home(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "ok  [2J", reply)

	_, err = drive(talker(t, 0, "SSH-2.0\x00")).Home(t.Context())
	assert.ErrorContains(t, err, "no Line-us")
}

func TestASlowGreetingIsFoundByTheNextStatus(t *testing.T) {
	t.Parallel()
	r := drive(talker(t, 3*time.Second, "hello\x00ok\x00"))
	_, err := r.Status(t.Context())
	if err != nil { // on a starved machine the first call may last long enough
		require.ErrorIs(t, err, driver.ErrHung)
		_, err = r.Status(t.Context())
	}
	assert.NoError(t, err)
}
