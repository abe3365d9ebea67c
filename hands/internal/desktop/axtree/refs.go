package axtree

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// MaxRefs is how many of the newest references stay valid.
const MaxRefs = 20000

// Refs names values by short strings that are never reused. Each table has a
// random prefix, so that a reference from an earlier server names nothing.
// The zero value is ready, and safe for concurrent use.
type Refs[V any] struct {
	// Drop, if set, is given each value that leaves the table.
	Drop func(V)

	mu     sync.Mutex
	prefix string
	ring   []V
	next   int
}

// Add stores a value and returns its reference.
func (r *Refs[V]) Add(value V) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.prefix == "" {
		r.prefix = strings.ToLower(rand.Text()[:3]) + "-"
	}
	if len(r.ring) < MaxRefs {
		r.ring = append(r.ring, value)
	} else {
		r.drop(r.ring[r.next%MaxRefs])
		r.ring[r.next%MaxRefs] = value
	}
	r.next++
	return r.prefix + strconv.Itoa(r.next-1)
}

// Use calls fn with the value of ref, which is not dropped meanwhile.
func (r *Refs[V]) Use(ref string, fn func(V) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	digits, ours := strings.CutPrefix(ref, r.prefix)
	n, err := strconv.Atoi(digits)
	if !ours || err != nil || n >= r.next || n < r.next-len(r.ring) {
		return Stale("is not known")
	}
	return fn(r.ring[n%MaxRefs])
}

// Clear drops every value.
func (r *Refs[V]) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range r.ring {
		r.drop(value)
	}
	r.prefix, r.ring, r.next = "", nil, 0
}

func (r *Refs[V]) drop(value V) {
	if r.Drop != nil {
		r.Drop(value)
	}
}

// Stale is the error for a reference that can no longer be used.
func Stale(why string) error {
	return desktop.Errorf(desktop.ErrNotFound, "the element of that ref %s", why).
		WithFix("Call get_ui_tree or find_element again for a current ref.")
}

// StillThere fails unless an element that was read again is on screen and has
// the role and title that it had. Apps reuse an element for another purpose.
func StillThere(now desktop.Element, role, title string) error {
	switch {
	case now.Region.Empty():
		return Stale("has gone or is not on screen")
	case now.Role != role || now.Title != title:
		return Stale("has changed")
	}
	return nil
}
