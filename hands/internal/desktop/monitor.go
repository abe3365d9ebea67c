package desktop

import "context"

// Monitor tells what the person and the apps are doing.
type Monitor interface {
	// Activity counts the input that did not come from this driver.
	Activity(ctx context.Context) (Activity, error)
	// AwaitApp returns once the focused app has read the input so far. It fails
	// if the app stays silent for seconds.
	AwaitApp(ctx context.Context) error
	// Busy lists those of an app's processes that are at work, or held up, now.
	Busy(ctx context.Context, app App) (pids []int)
}

// Activity is counts of the person's input. They mean nothing but to compare.
type Activity struct {
	Keys, Clicks int
	Moves        int // of the pointer or the wheel
}

// Unmonitored is the Monitor of a system that cannot tell: the person is never
// noticed, and apps always seem idle.
type Unmonitored struct{}

// Activity implements Monitor.
func (Unmonitored) Activity(context.Context) (Activity, error) { return Activity{}, nil }

// AwaitApp implements Monitor.
func (Unmonitored) AwaitApp(context.Context) error { return nil }

// Busy implements Monitor.
func (Unmonitored) Busy(context.Context, App) []int { return nil }
