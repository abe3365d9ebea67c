package jobs_test

import (
	"context"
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
	sim     *simulator.Sim
	dir     string
	address string
}

func newDesk(t *testing.T, options simulator.Options) desk {
	sim, err := simulator.Start("127.0.0.1:0", options)
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	return desk{t, sim, t.TempDir(), "desk"}
}

func (d desk) queue() *jobs.Queue {
	c := driver.Config{Host: "127.0.0.1", Port: d.sim.Addr().Port, TimeoutS: 60, StateDir: config.Path(d.dir)}
	q := jobs.New(d.dir, d.address, motion.Default(), driver.New(c, motion.Default()))
	d.Cleanup(func() { assert.NoError(d, q.Close(context.Background())) })
	return q
}

func (d desk) submit(q *jobs.Queue, p motion.Program) string {
	return d.send(q, jobs.Work{{Program: p}}, jobs.SamePaper).ID
}

func (d desk) send(q *jobs.Queue, work jobs.Work, paper jobs.Paper) jobs.Job {
	d.Helper()
	job, err := q.Submit(d.Context(), work, "asis", paper)
	require.NoError(d, err)
	return job
}

// resume returns the job once it has ended or waits again.
func (d desk) resume(q *jobs.Queue, id string, paper jobs.Paper) jobs.Job {
	d.Helper()
	_, _, err := q.Resume(d.Context(), id, paper)
	require.NoError(d, err)
	return d.wait(q, id)
}

// sheet returns the strokes that the queue believes to be on the paper.
func (d desk) sheet(q *jobs.Queue) (strokes [][]motion.Pos) {
	d.Helper()
	inks, warnings := q.Sheet()
	require.Empty(d, warnings)
	for _, ink := range inks {
		for _, pass := range ink.Drawn {
			strokes = append(strokes, pass.Program.Strokes...)
		}
	}
	return strokes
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
		id = d.submit(q, p)
		want = append(want, p.Strokes...)
	}
	assert.Equal(t, jobs.Done, d.wait(q, id).State)
	assert.Equal(t, want, d.sim.Ink())
	_, _, err := q.Resume(t.Context(), id, jobs.AnyPaper)
	assert.ErrorContains(t, err, "is done")

	assert.Equal(t, want, d.sheet(d.queue()))
	require.NoError(t, q.NewSheet(t.Context()))
	assert.Empty(t, d.sheet(q))
}

func TestRefusalsMoveAndSaveNothing(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	q := d.queue()
	refusals := map[string]motion.Program{
		"nothing": zigzag(0, 0), "20001 points": zigzag(20_001, 0), "keep-out": zigzag(3, -1),
	}
	for want, p := range refusals {
		_, err := q.Submit(t.Context(), jobs.Work{{Program: p}}, "asis", jobs.AnyPaper)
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
	_, _, err := second.Resume(t.Context(), running, jobs.AnyPaper)
	assert.ErrorContains(t, err, "still running")
	assert.ErrorContains(t, second.NewSheet(t.Context()), "still drawing")

	ids, _, err := second.Abort()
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

	_, rest, err := second.Resume(t.Context(), job.ID, jobs.AnyPaper)
	require.NoError(t, err)
	assert.Equal(t, 14, rest.Points())
	job = d.wait(second, job.ID)
	assert.Equal(t, jobs.Done, job.State)
	assert.Empty(t, job.Error)
	assert.Equal(t, [][]motion.Pos{p.Strokes[0][:7], p.Strokes[0][6:]}, d.sim.Ink())
}
