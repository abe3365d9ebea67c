package scanner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

// ErrReplyLost marks a launch that the scanner may have started, though no
// readable reply came.
var ErrReplyLost = errors.New("the launch was sent, but its reply was lost")

// Start posts a request, with no checks before or after. The scanner answers
// a request that it cannot parse by starting a default dome, so the caller must
// look at the task's Differences.
func (c *Client) Start(ctx context.Context, r Request) (Task, error) {
	task, err := decode[Task](c.exchange(ctx, http.MethodPost, "/scans", r))
	refusal, _ := errors.AsType[*httplink.StatusError](err)
	failure, _ := errors.AsType[*httplink.Unreachable](err)
	if err == nil || refusal != nil && refusal.Status < 500 || failure != nil && failure.NeverSent() {
		return task, err
	}
	return task, fmt.Errorf("%w; %w", err, ErrReplyLost)
}

// Differences lists each field of the request that the task does not echo.
func (t Task) Differences(r Request) (list []string) {
	var sent, echoed map[string]any
	text, _ := json.Marshal(r) // it has been sent
	_, _ = json.Unmarshal(text, &sent), json.Unmarshal(t.Echo, &echoed)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		a, isNumber := sent[name].(float64)
		b, echoIsNumber := echoed[name].(float64)
		if isNumber && echoIsNumber && math.Abs(a-b) < 1e-9 || sent[name] == echoed[name] {
			continue
		}
		ours, _ := json.Marshal(sent[name])
		theirs, _ := json.Marshal(echoed[name])
		list = append(list, fmt.Sprintf("%s: %s vs %.100s", name, ours, theirs))
	}
	return list
}

// Launch checks that a scan can start, starts it, and stops it again if the
// scanner adopted anything else. If anything started, even with an error, the
// Launched says what.
func (c *Client) Launch(ctx context.Context, r Request) (*Launched, error) {
	unlock, err := c.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := c.admit(ctx, r); err != nil {
		return nil, err
	}
	l := new(Launched)
	l.before, err = c.Scans(ctx)
	if err != nil {
		return nil, err
	}
	// Once it is sent, a cancellation must not keep us from seeing what it started.
	ctx = context.WithoutCancel(ctx)
	l.Task, err = c.Start(ctx, r)
	if errors.Is(err, ErrReplyLost) || err == nil && l.Task.ID == nil {
		return c.findLaunched(ctx, l, r, cmp.Or(err, ErrReplyLost))
	}
	if err != nil {
		return nil, err
	}
	differences := l.Task.Differences(r)
	if len(differences) == 0 {
		return l, nil
	}
	mismatch := "instrument did not accept the request as sent (sent vs echoed: " + strings.Join(differences, ", ") + ")"
	status, err := c.Stop(ctx, l.Task)
	l.stopped = err == nil
	if l.stopped {
		return l, fmt.Errorf("%s; cancelled its task (HTTP %d)", mismatch, status)
	}
	return l, fmt.Errorf(
		"%s; its task %s could NOT be cancelled (%w), so THE SCANNER IS STILL MOVING: "+
			"use scanner_cancel_task, or the scanner's own button",
		mismatch,
		l.Task.UUID,
		err,
	)
}

// Launched is a task that a launch started.
type Launched struct {
	Task    Task
	before  []Scan
	stopped bool
}

// findLaunched looks at what runs after a launch with no usable reply. A task
// that is not as asked may be somebody else's, so it is reported and left alone.
func (c *Client) findLaunched(ctx context.Context, l *Launched, r Request, cause error) (*Launched, error) {
	tasks, err := c.Tasks(ctx)
	if len(tasks) == 0 {
		time.Sleep(time.Second) // the request may still be on its way
		tasks, err = c.Tasks(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf(
			"%w. Its tasks cannot be read either, so THE SCANNER MAY BE MOVING: check scanner_tasks before launching again",
			cause,
		)
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf(
			"%w. It lists no task a second later; check scanner_tasks once more before launching again",
			cause,
		)
	}
	l.Task = tasks[0]
	if differences := l.Task.Differences(r); len(differences) > 0 {
		return l, fmt.Errorf(
			"%w. THE SCANNER IS RUNNING %s, which is not as sent (%s); "+
				"stop it with scanner_cancel_task unless it is somebody else's",
			cause,
			l.Task,
			strings.Join(differences, ", "),
		)
	}
	return l, nil
}

// Stop cancels a task. It stays listed for about 13 s, and a partial scan may be filed.
func (c *Client) Stop(ctx context.Context, task Task) (status int, err error) {
	status, err = c.remove(ctx, "tasks", task.ID)
	if refusal, ok := errors.AsType[*httplink.StatusError](err); ok {
		return refusal.Status, fmt.Errorf("cancel refused (HTTP %d)", refusal.Status)
	}
	return status, err
}

// Cancel stops the task that has this UUID. It never waits for another action.
func (c *Client) Cancel(ctx context.Context, uuid string) (status int, err error) {
	tasks, err := c.Tasks(ctx)
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(tasks, func(t Task) bool { return strings.EqualFold(t.UUID, uuid) })
	if i < 0 {
		return 0, fmt.Errorf("no running task '%.80s'; see scanner_tasks", uuid)
	}
	return c.Stop(context.WithoutCancel(ctx), tasks[i])
}
