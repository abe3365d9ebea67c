package jobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

// Span is a stretch of a job that went onto one sheet. A job's last span ends at its Sent.
type Span struct {
	Sheet string `json:"sheet"`
	From  int    `json:"from"`
	To    int    `json:"to,omitempty"`
}

func (job *Job) lastSheet() string {
	if len(job.Spans) == 0 {
		return ""
	}
	return job.Spans[len(job.Spans)-1].Sheet
}

// spans returns the spans that have ink, each with its end.
func (job *Job) spans() []Span {
	spans := slices.Clone(job.Spans)
	if len(spans) > 0 {
		spans[len(spans)-1].To = max(job.Drawn, job.Sent)
	}
	return slices.DeleteFunc(spans, func(span Span) bool { return span.To <= span.From })
}

// drawOn notes the sheet that the job's next points go onto.
func (job *Job) drawOn(sheet string) {
	if len(job.Spans) == 0 || job.lastSheet() != sheet {
		job.Spans = append(job.spans(), Span{Sheet: sheet, From: job.Drawn})
		job.Sent = job.Drawn
	}
}

// rewind takes the job back to draw some points again. The ink that it has left stays on record.
func (job *Job) rewind(drawn int) {
	job.Spans = append(job.spans(), Span{Sheet: job.lastSheet(), From: drawn})
	job.Drawn = drawn
	job.Sent = drawn
}

func (job *Job) spansOn(sheet string) []Span {
	return slices.DeleteFunc(job.spans(), func(span Span) bool { return span.Sheet != sheet })
}

// sheet is the paper under the arm.
type sheet struct {
	id    string    // "" until the paper is first changed
	since time.Time // when that was
	err   error     // the record cannot be read
}

// sheetPath names the file that holds the time of the last change of paper, in RFC 3339. That text is the sheet's id.
func (s *store) sheetPath() string { return filepath.Join(s.dir, "sheet") }

func (s *store) sheet() sheet {
	text, err := os.ReadFile(s.sheetPath())
	if errors.Is(err, fs.ErrNotExist) {
		return sheet{}
	}
	present := sheet{id: fmt.Sprintf("%.40s", text), err: err}
	if err == nil {
		present.err = present.since.UnmarshalText(text)
	}
	return present
}

func (s *store) changeSheet() error {
	now := time.Now().UTC()
	if now.Equal(s.sheet().since) { // some clocks tick slowly
		now = now.Add(time.Nanosecond)
	}
	return filedir.WriteFile(s.sheetPath(), []byte(now.Format(time.RFC3339Nano)), 0o600)
}

// NewSheet notes that the paper was changed.
func (q *Queue) NewSheet(ctx context.Context) error {
	line, leave, err := q.holdLine(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if job, found := firstLive(line); found {
		return fmt.Errorf("job %s is still drawing on this sheet; wait for it, or call abort", job.ID)
	}
	return q.store.changeSheet()
}

// sheetIsFresh reports whether the paper is known to have been changed, with nothing drawn since.
func (q *Queue) sheetIsFresh() bool {
	inks, warnings := q.Sheet()
	return q.store.sheet().id != "" && len(inks) == 0 && len(warnings) == 0
}

// Ink is what one job has put on the sheet.
type Ink struct {
	Job   Job
	Drawn Work
}

// Sheet returns what this arm has drawn on the present paper, oldest first,
// and a warning for each record that cannot be read.
func (q *Queue) Sheet() (inks []Ink, warnings []string) {
	present := q.store.sheet()
	if present.err != nil {
		const advice = "so ink may be missing until new_sheet"
		warnings = append(warnings, fmt.Sprintf("%s cannot be read, %s.", q.store.sheetPath(), advice))
	}
	missing := func(err error) { warnings = append(warnings, fmt.Sprintf("Ink may be missing: %v.", err)) }
	all, unreadable := q.store.list()
	for _, file := range unreadable {
		if !file.changed.Before(present.since) {
			missing(file.err)
		}
	}
	for _, job := range slices.Backward(all) {
		spans := job.spansOn(present.id)
		if job.Arm != q.address || len(spans) == 0 {
			continue
		}
		work, err := q.store.work(job)
		if err != nil {
			missing(err)
			continue
		}
		ink := Ink{Job: job}
		for _, span := range spans {
			ink.Drawn = append(ink.Drawn, work.between(span.From, span.To)...)
		}
		inks = append(inks, ink)
	}
	return inks, warnings
}
