package axtree

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// MaxRefs is how many of the most recently named elements keep their references.
const MaxRefs = 20000

// Refs names elements by short strings that are never reused. An element, known
// by its key, keeps its name. Each table has a random prefix, so that a reference
// from an earlier server names nothing. The zero value is ready, and safe for
// concurrent use.
type Refs[K comparable, V any] struct {
	// Drop, if set, is given each value that leaves the table.
	Drop func(V)

	mu     sync.Mutex
	prefix string
	byKey  map[K]*entry[K, V]
	byRef  map[string]*entry[K, V]
	named  int // how many references were made
	clock  int // rises with each Put
}

type entry[K, V any] struct {
	key   K
	value V
	ref   string
	put   int
}

// Put stores the latest value of an element, and returns its reference.
func (r *Refs[K, V]) Put(key K, value V) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.prefix == "" {
		r.prefix = strings.ToLower(rand.Text()[:3]) + "-"
		r.byKey = map[K]*entry[K, V]{}
		r.byRef = map[string]*entry[K, V]{}
	}
	e, known := r.byKey[key]
	if known {
		r.drop(e.value)
	} else {
		r.named++
		e = &entry[K, V]{key: key, ref: r.prefix + strconv.Itoa(r.named)}
		r.byKey[key] = e
		r.byRef[e.ref] = e
	}
	r.clock++
	e.value, e.put = value, r.clock
	if len(r.byKey) >= 2*MaxRefs {
		r.forgetOld()
	}
	return e.ref
}

func (r *Refs[K, V]) forgetOld() {
	for key, e := range r.byKey {
		if e.put <= r.clock-MaxRefs {
			r.drop(e.value)
			delete(r.byKey, key)
			delete(r.byRef, e.ref)
		}
	}
}

// Lookup returns the value of a key, if the table has one.
func (r *Refs[K, V]) Lookup(key K) (value V, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e, known := r.byKey[key]; known {
		return e.value, true
	}
	return value, false
}

// Use calls fn with the value of ref, which is not dropped meanwhile. fn must
// not use the table.
func (r *Refs[K, V]) Use(ref string, fn func(V)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, known := r.byRef[ref]
	if !known {
		return Stale("is not known")
	}
	fn(e.value)
	return nil
}

// Clear drops every value.
func (r *Refs[K, V]) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.byKey {
		r.drop(e.value)
	}
	r.prefix, r.byKey, r.byRef = "", nil, nil
}

func (r *Refs[K, V]) drop(value V) {
	if r.Drop != nil {
		r.Drop(value)
	}
}

// Stale is the error for a reference that can no longer be used.
func Stale(why string) error {
	return desktop.Errorf(desktop.ErrNotFound, "the element of that ref %s", why).
		WithFix("The ref is stale. Look at the app again for a current one.")
}
