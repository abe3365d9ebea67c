// Package events passes changes on to whoever is listening. There is no replay.
package events

import "sync"

// backlog is how far a listener may fall behind before it misses events.
const backlog = 256

// Event is a changed object, as JSON on one line.
type Event struct {
	Type string
	Data []byte
}

// Hub joins publishers to listeners. The zero value is ready.
type Hub struct {
	mu        sync.Mutex
	listeners map[chan Event]struct{}
}

// Publish never waits for a listener.
func (h *Hub) Publish(e Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for listener := range h.listeners {
		select {
		case listener <- e:
		default:
		}
	}
}

// Listen returns the events from now until stop is called.
func (h *Hub) Listen() (events <-chan Event, stop func()) {
	listener := make(chan Event, backlog)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listeners == nil {
		h.listeners = map[chan Event]struct{}{}
	}
	h.listeners[listener] = struct{}{}
	return listener, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.listeners, listener)
	}
}
