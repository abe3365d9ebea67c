package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/filelock"
)

const (
	// Kept is how many of the latest jobs the store always holds.
	Kept = 200
	// keptAtMost bounds the older ones that are kept because they are on the sheet or half drawn.
	keptAtMost = 2000
)

// The files of a job, by what follows its id.
const (
	programFile = ".program.json" // written once
	stateFile   = ".state.json"   // a Job, replaced as it advances
	drawnFile   = ".drawn"        // a tally: its length is the job's Drawn
	sentFile    = ".sent"         // likewise for Sent
	lockFile    = ".lock"         // locked by the process at work on it
	abortFile   = ".abort"        // asks that process to stop
)

var validID = regexp.MustCompile(`^[0-9a-f]{8}$`)

// store is a folder of jobs.
type store struct {
	dir        string
	admissions *filelock.Queue // held while the line or the sheet changes

	mu      sync.Mutex
	overdue map[string]Job // outcomes that the disk has not yet taken
}

func newStore(dir string) *store {
	return &store{dir: dir, admissions: filelock.NewQueue(filepath.Join(dir, "line.lock")), overdue: map[string]Job{}}
}

func (s *store) path(id, file string) string { return filepath.Join(s.dir, id+file) }

// begin saves a job that is joining the line.
func (s *store) begin(job Job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range []string{drawnFile, sentFile} {
		file, err := os.OpenFile(s.path(job.ID, name), os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		file.Close()
	}
	s.tally(job.ID, job.Drawn, job.Sent)
	if err := s.save(job); err != nil {
		return err
	}
	delete(s.overdue, job.ID)
	return nil
}

// tally records progress at every point. A file's length changes atomically,
// without waiting for the disk and even when the disk is full.
func (s *store) tally(id string, drawn, sent int) {
	// Should these fail, the state file is only a moment behind.
	_ = os.Truncate(s.path(id, drawnFile), int64(drawn))
	_ = os.Truncate(s.path(id, sentFile), int64(sent))
}

// tallied returns a count of a live job, brought up to date from its tally.
func (s *store) tallied(job Job, file string, saved int) int {
	info, err := os.Stat(s.path(job.ID, file))
	if err != nil {
		return saved
	}
	return max(saved, min(int(info.Size()), job.Until))
}

// conclude saves a job that has ended or waits. If the disk refuses, this
// process remembers the job and tries again.
func (s *store) conclude(job Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.save(job); err != nil {
		slog.Error("a job's outcome could not be saved", "job", job.ID, "error", err)
		s.overdue[job.ID] = job
		return
	}
	delete(s.overdue, job.ID)
}

// saveOverdue tries again to save outcomes, unless another process has taken the job on since.
func (s *store) saveOverdue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, job := range s.overdue {
		release, err := filelock.Try(s.path(id, lockFile))
		if err != nil {
			continue
		}
		saved, err := s.readJob(id)
		if err == nil && !saved.Queued.Equal(job.Queued) || s.save(job) == nil {
			delete(s.overdue, id)
		}
		release()
	}
}

// job reads a job as it was last recorded.
func (s *store) job(id string) (Job, error) {
	s.mu.Lock()
	overdue, found := s.overdue[id]
	s.mu.Unlock()
	job, err := s.readJob(id)
	if found && (err != nil || job.Queued.Equal(overdue.Queued)) {
		return overdue, nil
	}
	if err != nil || !job.State.Live() {
		return job, err
	}
	job.Drawn = s.tallied(job, drawnFile, job.Drawn)
	job.Sent = s.tallied(job, sentFile, job.Sent)
	return job, nil
}

// current reads a job, and sees whether its process is still there.
func (s *store) current(id string) (Job, error) {
	s.saveOverdue()
	job, err := s.job(id)
	if err != nil || !job.State.Live() {
		return job, err
	}
	release, err := filelock.Peek(s.path(id, lockFile))
	if errors.Is(err, filelock.ErrHeld) {
		return job, nil
	} else if err != nil {
		return job, err
	}
	defer release()
	// It may have ended properly since the first reading.
	job, err = s.job(id)
	if err != nil || !job.State.Live() {
		return job, err
	}
	job.State = Interrupted
	if job.Drawn == job.Points {
		job.State = Done
	} else if job.Drawn == job.Until && !s.has(id, abortFile) {
		if work, err := s.work(job); err == nil {
			job.wait(work)
		}
	}
	return job, nil
}

// own takes a job for this process.
func (s *store) own(id string) (release func(), err error) {
	const readerTime = time.Second // readers hold the lock for an instant
	ctx, cancel := context.WithTimeoutCause(context.Background(), readerTime, fmt.Errorf("job %s is being drawn", id))
	defer cancel()
	release, err = filelock.Wait(ctx, s.path(id, lockFile))
	if err == nil {
		_ = os.Remove(s.path(id, abortFile)) // there is seldom one
	}
	return release, err
}

func (s *store) askAbort(id string) error { return os.WriteFile(s.path(id, abortFile), nil, 0o600) }

func (s *store) has(id, file string) bool {
	_, err := os.Stat(s.path(id, file))
	return err == nil
}

// unreadable is a state file that does not open.
type unreadable struct {
	changed time.Time
	err     error
}

// list returns the jobs, newest first.
func (s *store) list() (all []Job, failures []unreadable) {
	entries, _ := os.ReadDir(s.dir) // no folder, no jobs
	for _, entry := range entries {
		id, found := strings.CutSuffix(entry.Name(), stateFile)
		if !found || !validID.MatchString(id) {
			continue
		}
		job, err := s.current(id)
		if err == nil {
			all = append(all, job)
		} else if info, gone := entry.Info(); gone == nil {
			failures = append(failures, unreadable{info.ModTime(), err})
		}
	}
	slices.SortFunc(all, func(a, b Job) int { return b.Queued.Compare(a.Queued) })
	return all, failures
}

// prune deletes the jobs beyond the latest Kept that are of no more use.
func (s *store) prune() {
	all, _ := s.list()
	sheet := s.sheet().id
	for i, job := range all {
		halfDrawn := job.State != Done && job.Drawn > 0
		useful := halfDrawn || len(job.spansOn(sheet)) > 0
		if i >= Kept && !job.State.inLine() && (!useful || i >= keptAtMost) {
			s.remove(job.ID)
		}
	}
}

func (s *store) remove(id string) {
	for _, file := range []string{stateFile, programFile, drawnFile, sentFile, abortFile, lockFile} {
		_ = os.Remove(s.path(id, file)) // what stays only takes space
	}
}
