package jobs

import (
	"context"
	"fmt"
	"slices"
)

// Resume queues the rest of a job that did not finish, and returns that rest.
// To a waiting job it says that the person has done what was asked; any other
// job that had come to a wait goes back to it.
//
// A sheet that was begun is finished only on the paper that it was begun on.
// With SamePaper the rest goes on whatever paper is there, and with NewPaper
// the sheet starts again on fresh paper.
func (q *Queue) Resume(ctx context.Context, id string, paper Paper) (job Job, rest Work, err error) {
	line, leave, err := q.holdLine(ctx)
	if err != nil {
		return job, nil, err
	}
	defer leave()
	job, work, err := q.resumable(id, line, paper)
	if err != nil {
		return job, nil, err
	}
	release, err := q.store.own(id)
	if err != nil {
		return job, nil, err
	}
	job, err = q.goOn(job, work, line, paper)
	if err == nil {
		job, err = q.enqueue(job, work, line, release)
	}
	if err != nil {
		release()
		return job, nil, err
	}
	return job, work.between(job.Drawn, job.Points), nil
}

// Resumable returns a job, and the error for which Resume would refuse it.
func (q *Queue) Resumable(ctx context.Context, id string, paper Paper) (Job, error) {
	line, leave, err := q.holdLine(ctx)
	if err != nil {
		return Job{}, err
	}
	defer leave()
	job, _, err := q.resumable(id, line, paper)
	return job, err
}

func (q *Queue) resumable(id string, line []Job, paper Paper) (Job, Work, error) {
	job, err := q.store.current(id)
	switch {
	case err != nil:
		return job, nil, err
	case job.State.Live():
		return job, nil, fmt.Errorf("job %s is still %s; follow it with get_job", id, job.State)
	case job.State == Done:
		return job, nil, fmt.Errorf("job %s is done; to draw it again, send the drawing again", id)
	}
	if job.State == Waiting {
		if ahead := before(line, job); len(ahead) > 0 {
			first := ahead[0]
			return job, nil, fmt.Errorf("job %s comes first, and is %s; finish that, or call abort", first.ID, first.State)
		}
		if err := atRest(line); err != nil {
			return job, nil, err
		}
	}
	work, err := q.store.work(job)
	if err != nil {
		return job, nil, err
	}
	if err := work.between(work.sheetStart(job.Drawn), job.Points).check(q.arm); err != nil {
		return job, nil, fmt.Errorf("with today's settings %w", err)
	}
	switch begun := job.Drawn > work.sheetStart(job.Drawn); {
	case paper != AnyPaper:
	case begun && job.lastSheet() != q.store.sheet().id:
		err = fmt.Errorf(`job %s was begun on an earlier sheet, so the rest would be half a drawing; `+
			`give sheet "new" to start that sheet again, or sheet "same" to draw the rest on the paper that is there`, id)
	case begun && job.State != Waiting:
		err = q.checkLaterInk(job, work, line)
	case !begun && job.State != Waiting && job.Drawn < job.Until && !keepsPlace(job, line):
		err = q.checkOverprint(work.between(job.Drawn, job.Points), line)
	}
	return job, work, err
}

// keepsPlace reports whether a stopped job goes back ahead of all the line,
// so that it is finished before later jobs have the paper changed.
func keepsPlace(job Job, line []Job) bool {
	return atRest(line) == nil && len(before(line, job)) == 0
}

// goOn returns a job as it is once it may go on.
func (q *Queue) goOn(job Job, work Work, line []Job, paper Paper) (Job, error) {
	waited := job.State == Waiting && job.Drawn == job.Until
	if job.State != Waiting && atRest(line) != nil {
		job.Place = lastPlace(line)
	}
	switch {
	case waited && job.Wait.Paper:
		if paper != SamePaper {
			if err := q.store.changeSheet(); err != nil {
				return job, unsaved(err)
			}
		}
		job.clear(work)
	case paper == NewPaper:
		job.rewind(work.sheetStart(job.Drawn))
		job.Until = job.Drawn
		others := slices.ContainsFunc(line, func(other Job) bool { return other.ID != job.ID })
		if !others && work.waitAt(job.Drawn).Pen == "" && q.sheetIsFresh() {
			job.clear(work)
		}
	case waited:
		job.clear(work)
	}
	return job, nil
}

// clear lets the job draw its next pass.
func (job *Job) clear(work Work) {
	job.Until = work.passEnd(job.Drawn)
	job.EarlierS = job.ElapsedS
}
