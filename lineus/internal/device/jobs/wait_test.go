package jobs_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
)

// heldDesk returns a desk whose arm holds one command, from the moment that reached is closed until letGo.
func heldDesk(t *testing.T, command int) (d desk, reached <-chan struct{}, letGo func()) {
	held, released := make(chan struct{}), make(chan struct{})
	d = newDesk(t, simulator.Options{Fault: func(n int, _ string) simulator.Fault {
		if n == command {
			close(held)
			<-released
		}
		return simulator.None
	}})
	letGo = sync.OnceFunc(func() { close(released) })
	t.Cleanup(letGo)
	return d, held, letGo
}

func card(v float64) jobs.Work { return jobs.Work{{Program: zigzag(20, v)}} }

func TestAJobWaitsForEachPenAndSheetAcrossRestarts(t *testing.T) {
	d := newDesk(t, simulator.Options{StaysPut: true})
	work := jobs.Work{
		{Sheet: 0, Pen: "red", Program: zigzag(5, 5)},
		{Sheet: 0, Pen: "blue", Program: zigzag(6, 10)},
		{Sheet: 1, Pen: "red", Label: "row 2", Program: zigzag(7, 15)},
	}
	q := d.queue()
	job := d.wait(q, d.send(q, work, jobs.AnyPaper).ID)
	require.NoError(t, q.Close(context.Background()))
	q = d.queue()
	job = d.wait(q, job.ID)
	assert.Equal(t, jobs.Waiting, job.State)
	assert.Equal(t, jobs.Wait{Pen: "blue"}, job.Wait)
	assert.Equal(t, motion.Pos{X: 1250, Z: motion.Up}, d.sim.Pen())
	assert.Equal(t, work[0].Program.Strokes, d.sim.Ink())

	job = d.resume(q, job.ID, jobs.AnyPaper)
	assert.Equal(t, `Put in fresh paper for row 2, and fit the pen "red".`, job.Wait.Task())
	assert.Equal(t, motion.HomePos, d.sim.Pen())
	assert.Equal(t, d.sheet(q), d.sim.ChangePaper())

	// Stopped, it does not forget what it waited for.
	ids, _, err := q.Abort()
	require.NoError(t, err)
	assert.Equal(t, []string{job.ID}, ids)
	assert.Equal(t, jobs.Aborted, d.wait(q, job.ID).State)
	assert.Equal(t, job.Wait, d.resume(q, job.ID, jobs.AnyPaper).Wait)
	assert.Empty(t, d.sim.Ink())

	assert.Equal(t, jobs.Done, d.resume(d.queue(), job.ID, jobs.AnyPaper).State)
	assert.Equal(t, work[2].Program.Strokes, d.sim.Ink())
	assert.Equal(t, d.sim.Ink(), d.sheet(q))
}

func TestAQueuedDrawingMayNotCrossTheInkAheadOfIt(t *testing.T) {
	d, reached, letGo := heldDesk(t, 30)
	q := d.queue()
	first := d.send(q, card(5), jobs.AnyPaper)
	d.send(q, card(15), jobs.AnyPaper)
	<-reached // the first is done, and the arm has not stood idle
	for _, other := range []*jobs.Queue{q, d.queue()} {
		_, err := other.Submit(t.Context(), card(5.3), "asis", jobs.AnyPaper)
		assert.ErrorContains(t, err, first.ID)
		_, err = other.Submit(t.Context(), card(15), "asis", jobs.AnyPaper)
		assert.ErrorContains(t, err, `sheet "new"`)
		assert.ErrorContains(t, err, `sheet "same"`)
	}
	d.send(q, card(5), jobs.SamePaper)
	fresh := d.send(q, card(5), jobs.NewPaper)
	beside := d.send(q, card(15), jobs.AnyPaper) // there is room on the fresh sheet
	_, err := q.Submit(t.Context(), card(5), "asis", jobs.AnyPaper)
	assert.ErrorContains(t, err, fresh.ID)
	letGo()

	assert.Equal(t, jobs.Wait{Paper: true}, d.wait(q, fresh.ID).Wait)
	assert.Equal(t, fresh.ID, d.wait(q, beside.ID).Behind)
	assert.Len(t, d.sim.ChangePaper(), 3)
	_, _, err = q.Resume(t.Context(), beside.ID, jobs.AnyPaper)
	assert.ErrorContains(t, err, fresh.ID+" comes first")
	assert.Equal(t, jobs.Done, d.resume(q, fresh.ID, jobs.AnyPaper).State)
	assert.Equal(t, jobs.Done, d.resume(q, beside.ID, jobs.AnyPaper).State)
	assert.Equal(t, d.sim.Ink(), d.sheet(q))

	assert.Equal(t, jobs.Done, d.wait(q, d.send(q, card(5), jobs.AnyPaper).ID).State, "the arm stood idle")
}

func TestOfDrawingsSentAtOnceOnlyOneGetsThePlace(t *testing.T) {
	d, _, letGo := heldDesk(t, 0)
	defer letGo()
	queues := []*jobs.Queue{d.queue(), d.queue()}
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() { _, _ = queues[i%2].Submit(t.Context(), card(5), "asis", jobs.AnyPaper) })
	}
	calls.Wait()
	assert.Len(t, queues[0].List(), 1)
}

func TestFreshPaperIsNotAskedForTwice(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	q := d.queue()
	require.NoError(t, q.NewSheet(t.Context()))
	assert.Equal(t, jobs.Done, d.wait(q, d.send(q, card(5), jobs.NewPaper).ID).State)
	assert.Equal(t, jobs.Waiting, d.send(q, card(5), jobs.NewPaper).State)
}

func TestHalfADrawingDoesNotGoOnFreshPaperUnasked(t *testing.T) {
	for _, paper := range []jobs.Paper{jobs.SamePaper, jobs.NewPaper} {
		d, reached, letGo := heldDesk(t, 10)
		q := d.queue()
		work := card(5)
		id := d.send(q, work, jobs.AnyPaper).ID
		<-reached
		_, _, err := q.Abort()
		require.NoError(t, err)
		letGo()
		require.NoError(t, q.NewSheet(t.Context()), "it waits for the aborted job to come to rest")
		drawn := len(d.sim.ChangePaper()[0])

		_, _, err = q.Resume(t.Context(), id, jobs.AnyPaper)
		assert.ErrorContains(t, err, `sheet "same"`)
		assert.Equal(t, jobs.Done, d.resume(q, id, paper).State)
		want := work[0].Program
		if paper == jobs.SamePaper {
			want = want.From(drawn)
		}
		assert.Equal(t, want.Strokes, d.sim.Ink())
		assert.Equal(t, want.Strokes, d.sheet(q))
	}
}

func TestTheRestOfAStoppedJobDoesNotCrossALaterDrawingUnasked(t *testing.T) {
	for v, crosses := range map[float64]bool{5: true, 15: false} {
		d, reached, letGo := heldDesk(t, 10)
		q := d.queue()
		stopped := d.send(q, card(5), jobs.AnyPaper).ID
		<-reached
		_, _, err := q.Abort()
		require.NoError(t, err)
		letGo()
		d.wait(q, stopped)
		later := d.wait(q, d.send(q, card(v), jobs.AnyPaper).ID)

		paper := jobs.AnyPaper
		if crosses {
			_, _, err = q.Resume(t.Context(), stopped, paper)
			require.ErrorContains(t, err, later.ID)
			paper = jobs.SamePaper
		}
		assert.Equal(t, jobs.Done, d.resume(q, stopped, paper).State)
	}
}

func TestAFailedJobIsFinishedBeforeThePaperIsChanged(t *testing.T) {
	queued := make(chan struct{})
	d := newDesk(t, simulator.Options{Fault: func(n int, _ string) simulator.Fault {
		if n != 10 {
			return simulator.None
		}
		<-queued
		return simulator.Refuse
	}})
	q := d.queue()
	twoSheets := jobs.Work{card(5)[0], {Sheet: 1, Program: zigzag(20, 15)}}
	failed := d.send(q, twoSheets, jobs.AnyPaper)
	next := d.send(q, card(5), jobs.AnyPaper) // for the second sheet
	close(queued)
	assert.Equal(t, jobs.Waiting, d.wait(q, next.ID).State, "it would cross the first sheet's ink")
	assert.Equal(t, jobs.Wait{Paper: true}, d.resume(q, failed.ID, jobs.AnyPaper).Wait)
}
