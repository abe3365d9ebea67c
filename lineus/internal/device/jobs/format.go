package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

// version is the format that is written. Each of a job's two JSON files names
// its own. Format 1 had one pass, and told sheets apart by the time.
const version = 2

type savedWork struct {
	Version int         `json:"version"`
	Passes  []savedPass `json:"passes"`
	// The one pass of format 1.
	savedProgram
}

type savedPass struct {
	Sheet int    `json:"sheet"`
	Label string `json:"label,omitempty"`
	Pen   string `json:"pen,omitempty"`
	Color string `json:"color,omitempty"`
	savedProgram
}

type savedProgram struct {
	Speed   int        `json:"speed,omitempty"`
	Travel  int        `json:"travel_speed,omitempty"`
	Strokes [][][3]int `json:"strokes,omitempty"` // X, Y and Z in machine units
}

func encodeProgram(p motion.Program) savedProgram {
	saved := savedProgram{p.Speed, p.Travel, make([][][3]int, len(p.Strokes))}
	for i, stroke := range p.Strokes {
		for _, pos := range stroke {
			saved.Strokes[i] = append(saved.Strokes[i], [3]int{pos.X, pos.Y, pos.Z})
		}
	}
	return saved
}

func (saved savedProgram) decode() motion.Program {
	p := motion.Program{Speed: saved.Speed, Travel: saved.Travel, Strokes: make([][]motion.Pos, len(saved.Strokes))}
	for i, stroke := range saved.Strokes {
		for _, n := range stroke {
			p.Strokes[i] = append(p.Strokes[i], motion.Pos{X: n[0], Y: n[1], Z: n[2]})
		}
	}
	return p
}

func (s *store) saveWork(id string, work Work) error {
	saved := savedWork{Version: version}
	for _, pass := range work {
		program := encodeProgram(pass.Program)
		saved.Passes = append(saved.Passes, savedPass{pass.Sheet, pass.Label, pass.Pen, pass.Color, program})
	}
	return s.write(id, programFile, saved)
}

// work reads a job's passes, and checks that they fit it.
func (s *store) work(job Job) (Work, error) {
	var saved savedWork
	if err := s.read(job.ID, programFile, &saved, &saved.Version); err != nil {
		return nil, err
	}
	if saved.Version == 1 {
		saved.Passes = []savedPass{{savedProgram: saved.savedProgram}}
	}
	var work Work
	for _, pass := range saved.Passes {
		work = append(work, Pass{pass.Sheet, pass.Label, pass.Pen, pass.Color, pass.decode()})
	}
	if !work.fits(job) {
		return nil, fmt.Errorf("job %s is damaged: %s does not fit its state", job.ID, s.path(job.ID, programFile))
	}
	return work, nil
}

func (w Work) fits(job Job) bool {
	unsound := func(pass Pass) bool { return !pass.Program.Valid() || pass.Program.Points() == 0 }
	if len(w) == 0 || slices.ContainsFunc(w, unsound) || w.Points() != job.Points {
		return false
	}
	if job.Drawn < 0 || job.Drawn > job.Points {
		return false
	}
	_, start := w.passAt(job.Drawn)
	return job.Until == w.passEnd(job.Drawn) || job.Until == start && job.Drawn == start
}

func (s *store) save(job Job) error {
	job.Version = version
	return s.write(job.ID, stateFile, job)
}

// readJob reads a job as its file has it.
func (s *store) readJob(id string) (job Job, err error) {
	err = s.read(id, stateFile, &job, &job.Version)
	job.ID = id
	if err == nil && job.Version == 1 {
		job.Until = job.Points
		job.Place = job.Queued
		job.Spell = id
		job.Spans = []Span{{Sheet: "earlier"}}
		if present := s.sheet(); !job.Queued.Before(present.since) {
			job.Spans[0].Sheet = present.id
		}
	}
	return job, err
}

func (s *store) write(id, file string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return filedir.WriteFile(s.path(id, file), data, 0o600)
}

// read decodes a file into v, whose version field is at found.
func (s *store) read(id, file string, v any, found *int) error {
	var data []byte
	err := fs.ErrNotExist
	if validID.MatchString(id) {
		data, err = os.ReadFile(s.path(id, file))
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && file == stateFile:
		return fmt.Errorf("there is no job %.40q; get_status lists recent jobs, and the last %d are kept", id, Kept)
	case missing:
		return fmt.Errorf("job %s is damaged: %s is missing", id, s.path(id, file))
	case err != nil:
		return err
	}
	err = json.Unmarshal(data, v)
	switch {
	case *found > version:
		return fmt.Errorf("job %s was saved by a newer lineus-mcp (format %d); upgrade to open it", id, *found)
	case err != nil || *found < 1:
		return fmt.Errorf("job %s is damaged: %s cannot be read", id, s.path(id, file))
	}
	return nil
}
