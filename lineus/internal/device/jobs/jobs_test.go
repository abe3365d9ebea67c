package jobs_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/config"
)

// desk is a simulator and a folder. Each queue made for it stands for one process.
type desk struct {
	*testing.T
	sim *simulator.Sim
	dir string
}

func newDesk(t *testing.T, options simulator.Options) desk {
	sim, err := simulator.Start("127.0.0.1:0", options)
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	return desk{t, sim, t.TempDir()}
}

func (d desk) queue() *jobs.Queue {
	c := driver.Config{Host: "127.0.0.1", Port: d.sim.Addr().Port, TimeoutS: 60, StateDir: config.Path(d.dir)}
	q := jobs.New(d.dir, "desk", motion.Default(), driver.New(c, motion.Default()))
	d.Cleanup(func() { assert.NoError(d, q.Close(context.Background())) })
	return q
}

func (d desk) submit(q *jobs.Queue, p motion.Program) string {
	job, err := q.Submit(p, "asis")
	require.NoError(d, err)
	return job.ID
}

func (d desk) wait(q *jobs.Queue, id string) jobs.Job {
	job, err := q.Wait(d.Context(), id, func(jobs.Job) {})
	require.NoError(d, err)
	return job
}

func (d desk) write(name, text string) {
	require.NoError(d, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func zigzag(points int, v float64) motion.Program {
	var s geom.Stroke
	for i := range points {
		s = append(s, geom.Point{X: float64(i % 80), Y: v + float64(i%2)})
	}
	return motion.Default().Compile([]geom.Stroke{s}, 5)
}

func TestJobsRunInOrderAndMakeUpTheSheet(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	q := d.queue()
	var want [][]motion.Pos
	var id string
	for i := range 6 {
		p := zigzag(20, float64(i))
		id, want = d.submit(q, p), append(want, p.Strokes...)
	}
	assert.Equal(t, jobs.Done, d.wait(q, id).State)
	assert.Equal(t, want, d.sim.Ink())
	_, _, err := q.Resume(id)
	assert.ErrorContains(t, err, "is done")

	sheet, err := d.queue().Sheet()
	require.NoError(t, err)
	require.Len(t, sheet, 6)
	assert.Equal(t, want[5:], sheet[5].Drawn.Strokes)
	require.NoError(t, q.NewSheet())
	sheet, err = q.Sheet()
	require.NoError(t, err)
	assert.Empty(t, sheet)
}

func TestRefusalsMoveAndSaveNothing(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	q := d.queue()
	for want, p := range map[string]motion.Program{"nothing": zigzag(0, 0), "20001 points": zigzag(20_001, 0), "keep-out": zigzag(3, -1)} {
		_, err := q.Submit(p, "asis")
		assert.ErrorContains(t, err, want)
	}
	for _, id := range []string{"00000000", "../../x", ""} {
		_, err := q.Get(id)
		assert.ErrorContains(t, err, "no job")
	}
	assert.Empty(t, q.List())
	assert.Empty(t, d.sim.Commands())
}

func TestAnotherProcessFollowsAndAborts(t *testing.T) {
	d := newDesk(t, simulator.Options{Speed: 5})
	first, second := d.queue(), d.queue()
	running, queued := d.submit(first, zigzag(10_000, 5)), d.submit(first, zigzag(5, 30))
	require.Eventually(
		t,
		func() bool { job, _ := second.Get(running); return job.ETA > 0 },
		time.Minute,
		10*time.Millisecond,
	)
	_, _, err := second.Resume(running)
	assert.ErrorContains(t, err, "still running")
	assert.ErrorContains(t, second.NewSheet(), "still drawing")

	ids, err := second.Abort()
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{running, queued}, ids)
	job := d.wait(second, running)
	assert.Equal(t, jobs.Aborted, job.State)
	assert.Equal(t, jobs.Aborted, d.wait(second, queued).State)
	assert.Equal(t, zigzag(10_000, 5).Until(job.Drawn).Strokes, d.sim.Ink())
	commands := d.sim.Commands()
	assert.Equal(t, len(commands)-1, slices.Index(commands, "G28"), "the queued job never connected")
}

func TestAFailedJobResumesElsewhere(t *testing.T) {
	d := newDesk(t, simulator.Options{Fault: func(n int, _ string) simulator.Fault {
		return map[int]simulator.Fault{10: simulator.Refuse}[n]
	}})
	p := zigzag(20, 5)
	first, second := d.queue(), d.queue()
	job := d.wait(first, d.submit(first, p))
	assert.Equal(t, jobs.Failed, job.State)
	assert.Contains(t, job.Error, "simulated fault")

	_, rest, err := second.Resume(job.ID)
	require.NoError(t, err)
	assert.Equal(t, 14, rest.Points())
	job = d.wait(second, job.ID)
	assert.Equal(t, jobs.Done, job.State)
	assert.Empty(t, job.Error)
	assert.Equal(t, [][]motion.Pos{p.Strokes[0][:7], p.Strokes[0][6:]}, d.sim.Ink())
}

// These are format 1, which every later release must open.
const (
	savedState   = `{"version":1,"id":"0123abcd","arm":"desk","order":"human","state":"running","points":3,"drawn":2,"elapsed_s":1.5,"queued":"2026-01-02T03:04:05Z"}`
	savedProgram = `{"version":1,"speed":5,"travel_speed":30,"strokes":[[[800,0,300],[900,0,300],[900,100,300]]]}`
)

func TestAJobWhoseProcessDiedIsInterrupted(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	d.write("0123abcd.state.json", savedState)
	d.write("0123abcd.program.json", savedProgram)
	q := d.queue()
	assert.Equal(t, jobs.Interrupted, d.wait(q, "0123abcd").State)
	_, _, err := q.Resume("0123abcd")
	require.NoError(t, err)
	assert.Equal(t, jobs.Done, d.wait(q, "0123abcd").State)
	assert.Equal(t, [][]motion.Pos{{{X: 900, Z: 300}, {X: 900, Y: 100, Z: 300}}}, d.sim.Ink())
}

func TestDamagedJobsAreNotDrawn(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	d.write("0123abcd.state.json", savedState)
	for program, want := range map[string]string{
		savedProgram[:50]: "damaged",
		`{"version":1,"speed":1,"travel_speed":30,"strokes":[[[800,0,300],[900,0,300],[900,100,300]]]}`:  "damaged",
		`{"version":1,"speed":5,"travel_speed":30,"strokes":[[[800,0,300],[900,0,300],[9000,100,300]]]}`: "out of reach",
		`{"version":2,"strokes":"later"}`: "newer",
	} {
		d.write("0123abcd.program.json", program)
		_, _, err := d.queue().Resume("0123abcd")
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, d.sim.Commands())
}

func TestOldFinishedJobsGoFirst(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	d.write("0123abcd.state.json", savedState)
	for i := range jobs.Kept {
		d.write(fmt.Sprintf("%08x.state.json", i), `{"version":1,"state":"done","queued":"2026-02-01T00:00:00Z"}`)
	}
	q := d.queue()
	d.submit(q, zigzag(2, 5))
	all := q.List()
	require.Len(t, all, jobs.Kept)
	assert.Equal(t, "0123abcd", all[len(all)-1].ID)
}
