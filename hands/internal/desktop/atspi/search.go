package atspi

// sighting is the least that is read of an element.
type sighting struct {
	object
	role   role
	states states
}

func (q *query) sight(o object) sighting {
	s := sighting{object: o, role: q.role(o)}
	if s.role == documentWeb {
		q.wakeFirefox(o)
	}
	s.states = q.states(o)
	// A rich text editor often has no role. The blocks inside it are editable too, but take no focus.
	if s.role == section && s.states.has(editable) && s.states.has(focusable) && q.toolkit.browser() {
		s.role = entry
	}
	return s
}

// Bounds of a search.
const (
	maxSearched = 4000
	// maxRows is the most children that a list or table is asked for. Apps make
	// these on demand, and keep them.
	maxRows = 1000
)

// search looks through what is drawn below an element, level by level, but not
// into menus, tables or pages. It reports whether it saw all that.
func (q *query) search(below object, fits func(sighting) bool) (found []sighting, whole bool) {
	type step struct {
		sighting
		children []object
	}
	level, _ := q.children(below, maxRows)
	for seen := 0; len(level) > 0; {
		seen += len(level)
		if seen > maxSearched {
			return found, false
		}
		steps := each(q, level, func(o object) (s step) {
			s.sighting = sighting{object: o, states: q.states(o)}
			if !s.states.has(visible) {
				return s
			}
			s.role = q.role(o)
			if s.role.mayHoldFields() && (q.shows(s.states) || q.toolkit == qt) {
				s.children, _ = q.children(o, maxRows)
			}
			return s
		})
		level = nil
		for _, s := range steps {
			if fits(s.sighting) {
				found = append(found, s.sighting)
			}
			level = append(level, s.children...)
		}
	}
	return found, true
}

func (r role) mayHoldFields() bool {
	return !r.inMenu() && !r.field() &&
		!r.is(menuBar, grid, tree, treeTable, documentWeb, label, pushButton, toggleButton, scrollBar, paragraph)
}

// matchRule is an AtspiMatchRule. States and roles are sets of bits.
type matchRule struct {
	States         []int32
	StateMatch     int32
	Attributes     map[string]string
	AttributeMatch int32
	Roles          []int32
	RoleMatch      int32
	Interfaces     []string
	InterfaceMatch int32
	Invert         bool
}

// inState has a browser search itself for up to most elements in all those states.
// Only a browser may be asked: its tree is already whole in memory, whereas
// LibreOffice would make an object for each of its billions of cells. The rule
// names no role, since the ATK bridge compares roles by the wrong numbers.
func (q *query) inState(below object, wanted states, most int32) []sighting {
	const matchAll, canonicalOrder, deep = 1, uint32(1), true
	rule := matchRule{
		States:         []int32{int32(wanted), int32(wanted >> 32)},
		StateMatch:     matchAll,
		AttributeMatch: matchAll,
		RoleMatch:      matchAll,
		InterfaceMatch: matchAll,
	}
	return each(q, ask[[]object](q, below, collection+".GetMatches", rule, canonicalOrder, most, deep), q.sight)
}
