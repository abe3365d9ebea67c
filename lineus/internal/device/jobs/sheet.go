package jobs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

// sheetPath names the file that holds the time of the last NewSheet, in RFC 3339.
func (s store) sheetPath() string { return filepath.Join(string(s), "sheet") }

// NewSheet notes that the paper was changed.
func (q *Queue) NewSheet() error {
	if live := q.Live(); len(live) > 0 {
		return errors.New("job " + live[0].ID + " is still drawing on this sheet; wait for it, or call abort")
	}
	return filedir.WriteFile(q.store.sheetPath(), []byte(time.Now().UTC().Format(time.RFC3339Nano)), 0o600)
}

// Ink is what one job has put on the sheet.
type Ink struct {
	Job   Job
	Drawn motion.Program
}

// Sheet returns what this arm has drawn since NewSheet, oldest first.
func (q *Queue) Sheet() ([]Ink, error) {
	var since time.Time
	text, err := os.ReadFile(q.store.sheetPath())
	if err == nil {
		err = since.UnmarshalText(text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var sheet []Ink
	for _, job := range slices.Backward(q.List()) {
		if job.Arm != q.address || job.Drawn == 0 || job.Queued.Before(since) {
			continue
		}
		program, err := q.store.program(job)
		if err != nil {
			return nil, err
		}
		sheet = append(sheet, Ink{job, program.Until(job.Drawn)})
	}
	return sheet, nil
}
