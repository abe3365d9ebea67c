package atspi

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

const objectEvents = "org.a11y.atspi.Event.Object"

func listenForFocus(ctx context.Context, conn *dbus.Conn) error {
	rule := "type='signal',interface='" + objectEvents + "',member='StateChanged',arg0='focused'"
	if err := call(ctx, conn, busDaemon, "org.freedesktop.DBus.AddMatch", []any{rule}); err != nil {
		return err
	}
	return call(ctx, conn, registry, "org.a11y.atspi.Registry.RegisterEvent", []any{"object:state-changed:focused"})
}

// focusLog is the element of each app that last said it had the focus. It is a
// hint that spares a search, and is always checked.
type focusLog struct {
	latest sync.Map // from a bus name to an object
}

// DeliverSignal implements dbus.SignalHandler. It runs before any later reply is
// handed on.
func (l *focusLog) DeliverSignal(iface, _ string, signal *dbus.Signal) {
	if iface == objectEvents && len(signal.Body) > 1 && signal.Body[1] == int32(1) {
		l.latest.Store(signal.Sender, object{signal.Sender, signal.Path})
	}
}

// correct puts what a search found in the place of a hint, unless an event has come since.
func (l *focusLog) correct(hint, found object) {
	if hint.null() {
		l.latest.LoadOrStore(found.Bus, found)
		return
	}
	l.latest.CompareAndSwap(found.Bus, hint, found)
}

func (l *focusLog) of(p *peer) object {
	latest, _ := l.latest.Load(p.root.Bus)
	o, _ := latest.(object)
	return o
}

// Focus implements desktop.Accessibility.
func (c *Client) Focus(ctx context.Context, app desktop.App, back int) (desktop.Focus, error) {
	focus, err := inApp(ctx, c, app, func(q *query) (desktop.Focus, error) {
		holder, known := q.focusHolder()
		focus := desktop.Focus{Known: known, Lags: known && q.toolkit.browser()}
		if !holder.null() && !q.behindBlindDialog() {
			q.describeFocus(holder, &focus, back)
		}
		return focus, nil
	})
	if errors.Is(err, desktop.ErrUnavailable) || errors.Is(err, errNoTree) {
		focus, err = desktop.Focus{}, nil
	}
	focus.Tainted = c.secrets.revealed.Load()
	return focus, err
}

// behindBlindDialog knows Chromium's file dialog, which has no elements. The page goes
// on saying that it has the focus.
func (q *query) behindBlindDialog() bool {
	if q.toolkit != chromium {
		return false
	}
	windows := slices.DeleteFunc(slices.Clone(q.panes()), func(p Pane) bool { return p.Popup })
	if len(windows) < 2 || len(q.activeWindows(q.root)) > 0 {
		return false
	}
	known, _ := q.children(q.root, maxWindows)
	foremost := func(w object) bool { return q.windowView(w).pane.Frame == windows[0].Frame }
	return !slices.ContainsFunc(known, foremost)
}

// pageTime bounds the wait for a browser to say where its focus is, which it does
// not while a page loads.
const pageTime = 2 * time.Second

// focusHolder returns the element that has the focus, or a null one.
func (q *query) focusHolder() (holder sighting, known bool) {
	hint, holds := q.hintedFocus()
	if holds {
		return hint, true
	}
	var found []sighting
	if q.toolkit.browser() {
		known, _ = desktop.Poll(q.ctx, pageTime, func() (bool, error) {
			found, _ = q.searchFocus()
			return len(found) > 0, q.err()
		})
	} else {
		found, known = q.searchFocus()
	}
	if len(found) == 0 {
		return sighting{}, known
	}
	// Containers of the focused element may claim the focus too.
	slices.Reverse(found)
	holder = slices.MaxFunc(found, func(a, b sighting) int { return q.claim(a) - q.claim(b) })
	q.client.focus.correct(hint.object, holder.object)
	return holder, true
}

// hintedFocus checks the log's element, and then any that has come meanwhile. A search
// cannot stand in for that, since a password field's outdated claim would win it.
func (q *query) hintedFocus() (hint sighting, holds bool) {
	const mostMoves = 5
	for range mostMoves {
		hint = q.sight(q.client.focus.of(q.peer))
		holds = hint.states.has(focused) && !q.claimsFalsely(hint) &&
			q.inActiveWindow(hint.object) && !q.inLeftPage(hint.object)
		if q.client.focus.of(q.peer) == hint.object {
			return hint, holds
		}
	}
	return hint, false
}

// claimsFalsely knows Qt's lists and tab bars, whose current entry says that it has
// the focus wherever that is.
func (q *query) claimsFalsely(s sighting) bool {
	return q.toolkit == qt && s.role.is(listItem, tableCell, treeItem, pageTab)
}

// isChromiumControl knows the address bar and the like. While one has the focus,
// the element of the page that had it goes on saying so.
func (q *query) isChromiumControl(s sighting) bool {
	isControl := s.role.field() || s.role.is(pushButton, toggleButton, pageTab)
	return q.toolkit == chromium && isControl && q.pageOf(s.object).null()
}

// pageLostFocus reports whether what a page says of the focus is out of date.
func (q *query) pageLostFocus() bool {
	if q.toolkit != chromium {
		return false
	}
	holder, _ := q.focusHolder()
	return q.isChromiumControl(holder)
}

// claim ranks the elements that say that they have the focus. The one that must
// not be typed into comes first.
func (q *query) claim(s sighting) int {
	switch {
	case s.role == passwordText:
		return 4
	case q.isChromiumControl(s):
		return 3
	case s.role.field():
		return 2
	case q.claimsFalsely(s):
		return 0
	}
	return 1
}

// inActiveWindow matters where each window keeps a focused element of its own.
func (q *query) inActiveWindow(o object) bool {
	if q.toolkit != gtk4 && !q.toolkit.browser() || q.childCount(q.root) == 1 {
		return true
	}
	line, _ := q.lineage(o)
	return len(line) > 0 && q.states(line[0]).has(active)
}

func (q *query) searchFocus() (found []sighting, whole bool) {
	windows := q.activeWindows(q.root)
	if len(windows) == 0 {
		windows = []object{q.root}
	}
	whole = true
	for _, w := range windows {
		if q.toolkit.browser() {
			const most = 8
			found = append(found, q.inState(w, focused, most)...)
			continue
		}
		some, all := q.search(w, func(s sighting) bool { return s.states.has(focused) })
		found = append(found, some...)
		whole = whole && all
	}
	return found, whole
}

func (q *query) describeFocus(holder sighting, focus *desktop.Focus, back int) {
	v, _, _ := q.viewOf(holder.object)
	whole, _ := q.place(holder.object, holder.role, v)
	e := q.identify(holder, v)
	focus.Ref = q.refFor(holder.object, e, v)
	focus.Role = e.Role
	focus.Title = e.Title
	focus.Region = v.cut(whole)
	focus.Password = e.Role == desktop.RolePassword
	focus.Terminal = holder.role == terminal
	focus.Prompts = focus.Terminal && q.promptsForPassword(holder.object)
	focus.Editable = e.Editable
	if focus.Password {
		focus.Length = q.textLength(holder.object)
	}
	// A spreadsheet's cell hands its keys to an editor, and shows them only later.
	if e.Editable && !focus.Password && !v.inSheet && slices.Contains(q.interfaces(holder.object), text) {
		q.readAtCaret(holder.object, focus, back)
	}
	if number, ok := q.numberInput(holder); ok && number != q.textRange(holder.object, 0, focus.Length) {
		focus.Readable = false
	}
}

// passwordPrompt is how sudo, su, passwd, ssh and their like ask, at the end of a text.
var passwordPrompt = regexp.MustCompile(
	`(^|\n)(\[sudo[^]\n]*\]|(Enter|Retype|Current|New|\S+'s|\(\S+\)) ([^\n]* )?[Pp]ass(word|phrase)|Password)[^\n]*: ?$`)

// promptsForPassword goes by the words, for a terminal that only relays a far one.
func (q *query) promptsForPassword(term object) bool {
	const longest = 200 // characters
	caret := int(property[int32](q, term, text, "CaretOffset"))
	if l, found := q.latticeOf(term); found {
		return passwordPrompt.MatchString(q.latticeRows(term, l, l.history+min(caret/l.columns, l.rows-1), 1))
	}
	return passwordPrompt.MatchString(q.textRange(term, max(0, caret-longest), caret))
}

func (q *query) readAtCaret(o object, focus *desktop.Focus, back int) {
	caret := int(property[int32](q, o, text, "CaretOffset"))
	if ask[int32](q, o, text+".GetNSelections") > 0 {
		var start, end int32
		if q.do(o, text+".GetSelection", []any{int32(0)}, &start, &end) && start != end {
			caret = int(min(start, end))
			focus.Selected = int(max(start, end)) - caret
		}
	}
	focus.Length = q.textLength(o)
	focus.Caret = max(0, caret)
	focus.Before = q.paddedRange(o, max(0, caret-back), caret)
	// In a rich editor the text goes into the element's children.
	rich := strings.Contains(focus.Before+q.textRange(o, 0, min(1, focus.Length)), embedded)
	focus.Readable = caret >= 0 && !rich
}
