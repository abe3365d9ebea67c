package windows

import (
	"cmp"
	"slices"
	"sync"
)

// held is the keys and buttons that the driver has pressed and not released.
type held struct {
	mu   sync.Mutex
	down []Event
}

// send passes events on, and notes what they leave down.
func (d *Driver) send(events ...Event) error {
	d.held.mu.Lock()
	defer d.held.mu.Unlock()
	err := d.sys.Send(events...)
	for _, e := range events {
		press := e
		press.Up = false
		switch {
		case e.Key == 0 && e.Button == "":
		case !e.Up && !slices.Contains(d.held.down, press):
			d.held.down = append(d.held.down, press)
		case e.Up && err == nil:
			d.held.down = slices.DeleteFunc(d.held.down, func(other Event) bool { return other == press })
		}
	}
	return err
}

func (h *held) list() []Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.down)
}

// releases undoes presses, the last first.
func releases(presses []Event) (events []Event) {
	for _, e := range slices.Backward(presses) {
		e.Up = true
		events = append(events, e)
	}
	return events
}

// holding runs work with some keys down.
func (d *Driver) holding(presses []Event, work func() error) error {
	if len(presses) == 0 {
		return work()
	}
	err := d.send(presses...)
	if err == nil {
		err = work()
	}
	return cmp.Or(err, d.send(releases(presses)...))
}

// Halt implements desktop.Link.
func (d *Driver) Halt() error {
	down := d.held.list()
	if len(down) == 0 {
		return nil
	}
	return d.send(releases(down)...)
}
