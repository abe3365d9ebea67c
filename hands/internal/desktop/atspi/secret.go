package atspi

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// secret is a field that was seen as a password field. Firefox, and pages that
// swap one input for another, reveal a password in a new element; that is known
// by standing where the old one stood, or by taking over its name.
type secret struct {
	peer   *peer
	field  object
	parent object
	name   string
	index  int32
	length int              // of its text, at the latest action or picture
	last   *desktop.Located // where it last showed
}

// succeeds reports whether a field has taken a secret's place. Its name alone cannot tell:
// Firefox drops that of a label round the field, and a label may end in "Show" or "Hide".
func (q *query) succeeds(next, old secret) bool {
	sameName := next.name != "" && next.name == old.name
	if next.parent != old.parent {
		if !sameName || !q.toolkit.browser() || !q.states(old.field).gone() {
			return false
		}
		length := q.textLength(next.field)
		return length > 0 && (length == old.length || passwordLabel.MatchString(next.name))
	}
	alike := next.name == "" || old.name == "" || firstWord(next.name) == firstWord(old.name)
	return sameName || alike && next.index == old.index && (next.name == old.name || q.states(old.field).gone())
}

func firstWord(name string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(name), " ")
	return word
}

// secrets is the fields that stay masked.
type secrets struct {
	mu       sync.Mutex
	fields   []secret
	revealed atomic.Bool // one of them has shown what it holds
}

func (s *secrets) all() []secret {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.fields)
}

func (s *secrets) put(field secret) {
	s.forget(field.field)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fields = append(s.fields, field)
}

// update changes what is known of a field.
func (s *secrets) update(field object, change func(*secret)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.fields {
		if s.fields[i].field == field {
			change(&s.fields[i])
		}
	}
}

func (s *secrets) forget(field object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fields = slices.DeleteFunc(s.fields, func(old secret) bool { return old.field == field })
}

// isSecret reports whether an element is or was a password field, and remembers it.
func (q *query) isSecret(s sighting) bool {
	if !s.role.field() {
		return false
	}
	known := slices.DeleteFunc(q.client.secrets.all(), func(old secret) bool { return old.field.Bus != s.Bus })
	conceals := q.conceals(s)
	if slices.ContainsFunc(known, func(old secret) bool { return old.field == s.object }) {
		q.noteRevealed(s, conceals)
		return true
	}
	if !conceals && len(known) == 0 {
		return false
	}
	field := secret{
		peer:   q.peer,
		field:  s.object,
		parent: q.parent(s.object),
		name:   q.name(s.object),
		index:  q.indexOf(s.object),
	}
	if !conceals && !slices.ContainsFunc(known, func(old secret) bool { return q.succeeds(field, old) }) {
		return false
	}
	q.client.secrets.put(field)
	q.noteRevealed(s, conceals)
	return true
}

func (q *query) indexOf(o object) int32 { return ask[int32](q, o, accessible+".GetIndexInParent") }

func (q *query) noteRevealed(field sighting, conceals bool) {
	if !conceals && q.textLength(field.object) > 0 {
		q.client.secrets.revealed.Store(true)
	}
}

// conceals reports whether a field hides its text now.
func (q *query) conceals(s sighting) bool {
	switch {
	case s.role == passwordText:
		return true
	case q.toolkit.browser(): // a style can hide the text of a plain field
		const enough = 20
		length := min(q.textLength(s.object), enough)
		if length < desktop.TellingDots {
			return false
		}
		drawn := q.textRange(s.object, 0, length)
		return drawn != "" && strings.Trim(drawn, desktop.Dots) == ""
	}
	return q.toolkit == gtk4 && q.drawsBullets(s)
}

var passwordLabel = regexp.MustCompile(`(?i)pass(word|wort|phrase|code)|\bpin\b|kennwort|mot de passe|contraseña`)

// drawsBullets finds a GTK 4 entry that hides its text. It has the role of any
// other and GetText gives the secret, but its first character is given as drawn.
// While it is empty, only its label can tell.
func (q *query) drawsBullets(s sighting) bool {
	if s.states.has(multiLine) {
		return false
	}
	const byCharacter = uint32(0)
	var drawn string
	var start, end int32
	q.do(s.object, text+".GetStringAtOffset", []any{int32(0), byCharacter}, &drawn, &start, &end)
	if drawn == "" {
		return passwordLabel.MatchString(q.name(s.object))
	}
	// These are the characters that GTK picks from. Text may begin with one too.
	return strings.ContainsAny(drawn, "●•✱✺*") && q.textRange(s.object, 0, 1) != drawn
}

// NoteSecrets implements desktop.Accessibility.
func (c *Client) NoteSecrets(ctx context.Context, app desktop.App) ([]desktop.SecretField, error) {
	noted, err := inApp(ctx, c, app, func(q *query) ([]desktop.SecretField, error) {
		var fields []sighting
		if q.toolkit.browser() {
			fields = q.browserFields()
		} else {
			fields, _ = q.search(q.root, func(s sighting) bool { return s.role.field() })
		}
		none := func(f desktop.SecretField) bool { return f.Ref == "" }
		return slices.DeleteFunc(each(q, fields, q.secretField), none), nil
	})
	if errors.Is(err, desktop.ErrUnavailable) || errors.Is(err, errNoTree) {
		return nil, nil
	}
	return noted, err
}

func (q *query) browserFields() []sighting {
	const most = 1000
	return q.inState(q.root, editable|focusable|visible, most)
}

// secretField is zero for another field, and for one that cannot be scrolled to.
func (q *query) secretField(s sighting) desktop.SecretField {
	if !q.isSecret(s) {
		return desktop.SecretField{}
	}
	now, found := q.locate(s.object)
	if !found {
		return desktop.SecretField{}
	}
	length := q.textLength(s.object)
	// Its place changes as a form shows its errors.
	if index := q.indexOf(s.object); index >= 0 && q.err() == nil {
		q.client.secrets.update(s.object, func(known *secret) { known.index, known.length = index, length })
	}
	return desktop.SecretField{
		Ref:     q.refOf(handle{object: s.object}, now.Element),
		Region:  now.Region,
		Length:  length,
		Filled:  length > 0,
		Focused: q.states(s.object).has(focused), // even if outdated: a browser's Copy and Paste go there
		Shown:   length > 0 && !q.conceals(s),
	}
}

// deselect declines in a page. Chromium would go on offering the old selection to its
// search, since only real input tells its window of a change.
func (q *query) deselect(h handle) bool {
	return !h.view.inPage && ask[bool](q, h.object, text+".SetCaretOffset", int32(q.textLength(h.object)))
}

// Secrets implements desktop.Accessibility. The field of an app that does not
// answer is taken to be where it last was.
func (c *Client) Secrets(ctx context.Context) ([]desktop.Located, error) {
	var shown []desktop.Located
	silent := map[*peer]bool{}
	for _, s := range c.secrets.all() {
		var now []desktop.Located
		err := errSilent
		if !silent[s.peer] {
			now, err = inPeer(ctx, c, s.peer, func(q *query) ([]desktop.Located, error) { return q.follow(s), nil })
		}
		switch {
		case err == nil:
			shown = append(shown, now...)
		case errors.Is(err, errSilent) && s.last != nil:
			shown = append(shown, *s.last)
			silent[s.peer] = true
		case errors.Is(err, errSilent):
			whole := desktop.Element{Region: everywhere}
			shown = append(shown, desktop.Located{Element: whole, App: s.peer.app})
			silent[s.peer] = true
		case !errors.Is(err, desktop.ErrUnavailable):
			return nil, err
		}
	}
	return shown, nil
}

// everywhere holds every display.
var everywhere = desktop.Region{X: -1 << 20, Y: -1 << 20, Width: 1 << 21, Height: 1 << 21}

// follow returns where a secret shows now, or where its successors do.
func (q *query) follow(s secret) (shown []desktop.Located) {
	var fields []sighting
	orphaned := false
	switch {
	case !q.states(s.field).gone():
		fields = []sighting{q.sight(s.field)}
	case !q.states(s.parent).gone():
		siblings, _ := q.children(s.parent, maxRows)
		fields = each(q, siblings, q.sight)
	default:
		orphaned = true
		if q.toolkit.browser() {
			fields = q.browserFields()
		}
	}
	for _, field := range fields {
		if !q.isSecret(field) || q.textLength(field.object) == 0 {
			continue
		}
		if found, ok := q.locate(field.object); ok && !found.Region.Empty() {
			shown = append(shown, found)
			q.client.secrets.update(field.object, func(known *secret) { known.last = &found })
			q.client.secrets.update(s.field, func(known *secret) { known.last = &found })
		}
	}
	if orphaned && q.err() == nil {
		q.client.secrets.forget(s.field)
	}
	return shown
}
