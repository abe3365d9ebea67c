package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/filelock"
)

// version is the format of both JSON files.
const version = 1

// Kept is how many jobs the store holds. Older ones are deleted.
const Kept = 200

// The files of a job, by what follows its id.
const (
	programFile = ".program.json" // written once
	stateFile   = ".state.json"   // a Job, replaced as it advances
	lockFile    = ".lock"         // locked by the process at work on it
	abortFile   = ".abort"        // asks that process to stop
)

var validID = regexp.MustCompile(`^[0-9a-f]{8}$`)

// store is a folder of jobs.
type store string

func (s store) path(id, file string) string { return filepath.Join(string(s), id+file) }

type savedProgram struct {
	Version int        `json:"version"`
	Speed   int        `json:"speed"`
	Travel  int        `json:"travel_speed"`
	Strokes [][][3]int `json:"strokes"` // X, Y and Z in machine units
}

func (s store) saveProgram(id string, p motion.Program) error {
	saved := savedProgram{version, p.Speed, p.Travel, make([][][3]int, len(p.Strokes))}
	for i, stroke := range p.Strokes {
		for _, pos := range stroke {
			saved.Strokes[i] = append(saved.Strokes[i], [3]int{pos.X, pos.Y, pos.Z})
		}
	}
	return s.write(id, programFile, saved)
}

func (s store) program(job Job) (motion.Program, error) {
	var saved savedProgram
	if err := s.read(job.ID, programFile, &saved, &saved.Version); err != nil {
		return motion.Program{}, err
	}
	p := motion.Program{Speed: saved.Speed, Travel: saved.Travel, Strokes: make([][]motion.Pos, len(saved.Strokes))}
	for i, stroke := range saved.Strokes {
		for _, n := range stroke {
			p.Strokes[i] = append(p.Strokes[i], motion.Pos{X: n[0], Y: n[1], Z: n[2]})
		}
	}
	if !p.Valid() || p.Points() != job.Points || job.Drawn < 0 || job.Drawn > job.Points {
		return p, fmt.Errorf("job %s is damaged: %s does not fit its state", job.ID, s.path(job.ID, programFile))
	}
	return p, nil
}

func (s store) save(job Job) error { return s.write(job.ID, stateFile, job) }

// job reads a job as its file has it.
func (s store) job(id string) (job Job, err error) {
	err = s.read(id, stateFile, &job, &job.Version)
	job.ID = id
	return job, err
}

// current reads a job, and sees whether its process is still there.
func (s store) current(id string) (Job, error) {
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
	if job, err = s.job(id); job.State.Live() {
		job.State = Interrupted
	}
	return job, err
}

// own takes a job for this process.
func (s store) own(id string) (release func(), err error) {
	// Readers hold the lock for an instant.
	ctx, cancel := context.WithTimeoutCause(
		context.Background(),
		time.Second,
		fmt.Errorf("job %s is already being drawn", id),
	)
	defer cancel()
	if release, err = filelock.Wait(ctx, s.path(id, lockFile)); err == nil {
		_ = os.Remove(s.path(id, abortFile)) // there is seldom one
	}
	return release, err
}

func (s store) askAbort(id string) error { return os.WriteFile(s.path(id, abortFile), nil, 0o600) }

func (s store) has(id, file string) bool {
	_, err := os.Stat(s.path(id, file))
	return err == nil
}

// list returns the jobs that can be read, newest first.
func (s store) list() []Job {
	entries, _ := os.ReadDir(string(s)) // no folder, no jobs
	var all []Job
	for _, entry := range entries {
		if id, found := strings.CutSuffix(entry.Name(), stateFile); found {
			if job, err := s.current(id); err == nil {
				all = append(all, job)
			}
		}
	}
	slices.SortFunc(all, func(a, b Job) int { return b.Queued.Compare(a.Queued) })
	return all
}

// prune deletes the oldest jobs beyond Kept, finished ones before those that could be resumed.
func (s store) prune() {
	all := s.list()
	excess := len(all) - Kept
	for _, finished := range []bool{true, false} {
		for _, job := range slices.Backward(all) {
			if excess > 0 && !job.State.Live() && (job.State == Done) == finished {
				excess--
				s.remove(job.ID)
			}
		}
	}
}

func (s store) remove(id string) {
	for _, file := range []string{stateFile, programFile, abortFile, lockFile} {
		_ = os.Remove(s.path(id, file)) // what stays only takes space
	}
}

func (s store) write(id, file string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return filedir.WriteFile(s.path(id, file), data, 0o600)
}

// read decodes a file into v, whose version field is at found.
func (s store) read(id, file string, v any, found *int) error {
	var data []byte
	err := fs.ErrNotExist
	if validID.MatchString(id) {
		data, err = os.ReadFile(s.path(id, file))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no job %.40q; get_status lists recent jobs, and the last %d are kept", id, Kept)
	} else if err != nil {
		return err
	}
	err = json.Unmarshal(data, v)
	switch {
	case *found > version:
		return fmt.Errorf("job %s was saved by a newer lineus-mcp (format %d); upgrade to open it", id, *found)
	case err != nil || *found != version:
		return fmt.Errorf("job %s is damaged: %s cannot be read", id, s.path(id, file))
	}
	return nil
}
