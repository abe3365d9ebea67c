package jobs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
)

// The files were written by the first release: a plot stopped by Ctrl-C, then
// new_sheet, a plot that finished, and one whose process was killed.
func TestJobsOfFormat1StillOpen(t *testing.T) {
	const stopped, finished, killed = "26e2e8e8", "08ab5aa4", "c5ae6c2e"
	d := newDesk(t, simulator.Options{})
	d.address = "127.0.0.1:13391"
	require.NoError(t, os.CopyFS(d.dir, os.DirFS("testdata/format1")))
	q := d.queue()
	states := map[string]string{stopped: "interrupted 15/40", finished: "done 4/4", killed: "interrupted 10/40"}
	for id, want := range states {
		job := d.wait(q, id)
		assert.Equal(t, want, fmt.Sprintf("%s %d/%d", job.State, job.Drawn, job.Points))
	}
	sheet := d.sheet(q)
	require.Len(t, sheet, 2)
	assert.Len(t, sheet[0], 4)
	assert.Len(t, sheet[1], 10)

	assert.Equal(t, jobs.Done, d.resume(q, killed, jobs.AnyPaper).State)
	assert.Equal(t, d.sheet(q)[1][9:], d.sim.Ink()[0])
	assert.Len(t, d.sheet(d.queue())[1], 40)
	_, _, err := q.Resume(t.Context(), stopped, jobs.AnyPaper)
	assert.ErrorContains(t, err, "earlier sheet")
}

func TestDamagedJobsAreNotDrawn(t *testing.T) {
	const strokes = `"strokes":[[[800,0,300],[900,0,300],[900,100,300]]]`
	d := newDesk(t, simulator.Options{})
	d.write("0123abcd.state.json", `{"version":1,"arm":"desk","state":"running","points":3,"drawn":2}`)
	for program, want := range map[string]string{
		`{"version":1,"speed":5,"trav`:                                                    "damaged",
		`{"version":1,"speed":1,"travel_speed":30,` + strokes + `}`:                       "damaged",
		`{"version":2,"passes":[]}`:                                                       "damaged",
		`{"version":1,"speed":5,"travel_speed":30,"strokes":[[[0,0,0],[0,0,0],[0,0,0]]]}`: "out of reach",
		`{"version":3,"passes":"later"}`:                                                  "newer",
	} {
		d.write("0123abcd.program.json", program)
		_, _, err := d.queue().Resume(t.Context(), "0123abcd", jobs.AnyPaper)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, d.sim.Commands())
}

func TestADamagedFileLeavesTheRestOfTheSheet(t *testing.T) {
	for _, file := range []string{".program.json", ".state.json"} {
		d := newDesk(t, simulator.Options{})
		q := d.queue()
		damaged, sound := d.submit(q, zigzag(5, 5)), d.submit(q, zigzag(5, 20))
		d.wait(q, sound)
		d.write(damaged+file, `{"vers`)
		inks, warnings := q.Sheet()
		require.Len(t, inks, 1)
		assert.Equal(t, sound, inks[0].Job.ID)
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], damaged)
	}
}

func TestPruningKeepsWhatIsOnTheSheetOrHalfDrawn(t *testing.T) {
	d := newDesk(t, simulator.Options{})
	q := d.queue()
	d.write("0123abcd.state.json", `{"version":1,"state":"aborted","points":3,"drawn":2,"queued":"2001-01-01T00:00:00Z"}`)
	require.NoError(t, q.NewSheet(t.Context()))
	first := d.wait(q, d.submit(q, zigzag(2, 5)))
	for i := range jobs.Kept + 5 {
		d.write(fmt.Sprintf("%08x.state.json", i), `{"version":2,"state":"error","queued":"2200-01-01T00:00:00Z"}`)
	}
	second := d.wait(q, d.submit(q, zigzag(2, 15)))
	assert.Equal(t, jobs.Done, d.wait(q, first.ID).State)
	assert.Equal(t, jobs.Done, second.State)
	assert.Len(t, d.sheet(q), 2)
	all := q.List()
	require.Len(t, all, jobs.Kept+3)
	assert.Equal(t, "0123abcd", all[len(all)-1].ID)
}

// A folder in the state file's place fails every save, as a full disk does.
func TestAPlotThatFinishesIsDoneThoughItsStateCannotBeSaved(t *testing.T) {
	ids := make(chan string, 1)
	var d desk
	var state string
	var stale []byte
	d = newDesk(t, simulator.Options{Fault: func(n int, _ string) simulator.Fault {
		if n == 5 {
			state = filepath.Join(d.dir, <-ids+".state.json")
			stale, _ = os.ReadFile(state)
			for os.Mkdir(state, 0o700) != nil { // a save may come between
				_ = os.Remove(state)
			}
		}
		return simulator.None
	}})
	q := d.queue()
	p := zigzag(300, 5)
	id := d.submit(q, p)
	ids <- id
	assert.Equal(t, jobs.Done, d.wait(q, id).State)
	_, _, err := q.Resume(t.Context(), id, jobs.AnyPaper)
	assert.ErrorContains(t, err, "is done")
	require.Equal(t, motion.HomePos, d.sim.Pen())

	// Another process finds the file as it was when the disk filled.
	require.NoError(t, os.Remove(state))
	require.NoError(t, os.WriteFile(state, stale, 0o600))
	other := d.queue()
	job := d.wait(other, id)
	assert.Equal(t, jobs.Done, job.State)
	assert.Equal(t, 300, job.Drawn)
	assert.Equal(t, p.Strokes, d.sheet(other))
}
