package scanner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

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
// scanner adopted anything else. It also returns the scans that were there before.
func (c *Client) Launch(ctx context.Context, r Request) (task Task, before []Scan, err error) {
	unlock, err := c.lock(ctx)
	if err != nil {
		return task, nil, err
	}
	defer unlock()
	if err := c.admit(ctx, r); err != nil {
		return task, nil, err
	}
	if before, err = c.Scans(ctx); err != nil {
		return task, nil, err
	}
	// Once it is sent, a cancellation must not keep us from seeing what it started.
	ctx = context.WithoutCancel(ctx)
	if task, err = c.Start(ctx, r); errors.Is(err, ErrReplyLost) || err == nil && task.ID == nil {
		task, err = c.findLaunched(ctx, err)
	}
	if err != nil {
		return task, nil, err
	}
	if differences := task.Differences(r); len(differences) > 0 {
		return task, nil, fmt.Errorf("instrument did not accept the request as sent (sent vs echoed: %s); %s", strings.Join(differences, ", "), c.stopStray(ctx, task))
	}
	return task, before, nil
}

// findLaunched looks at what runs after a launch with no usable reply.
func (c *Client) findLaunched(ctx context.Context, cause error) (Task, error) {
	if cause == nil {
		cause = ErrReplyLost
	}
	tasks, err := c.Tasks(ctx)
	switch {
	case err != nil:
		return Task{}, fmt.Errorf("%w. Its tasks cannot be read either, so THE SCANNER MAY BE MOVING: check scanner_tasks before launching again", cause)
	case len(tasks) == 0:
		return Task{}, fmt.Errorf("%w. It lists no task now, so nothing started", cause)
	}
	return tasks[0], nil
}

func (c *Client) stopStray(ctx context.Context, task Task) string {
	status, err := c.Stop(ctx, task)
	if err != nil {
		return fmt.Sprintf("its task %s could NOT be cancelled (%v), so THE SCANNER IS STILL MOVING: use scanner_cancel_task, or the scanner's own button", task.UUID, err)
	}
	return fmt.Sprintf("cancelled its task (HTTP %d)", status)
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
