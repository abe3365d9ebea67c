package desktop

import "context"

// Keyboard sends keys. Its methods wait for no delay beyond what delivery needs.
type Keyboard interface {
	// Target says where a key would go, once the system has dealt with the input
	// so far. An app that cannot be named is ErrUnknownOwner.
	Target(ctx context.Context) (Target, error)
	// Type enters text exactly, whatever the layout and lock keys; "\n" and
	// "\t" are the Return and Tab keys. It stops early when ctx ends and, where
	// the system can tell at each key, with ErrAstray when into no longer holds.
	// typed counts the code points delivered, also on failure. No key stays held.
	Type(ctx context.Context, into Target, text string) (typed int, err error)
	// Press holds the chord's modifiers and strikes its key once, then once
	// more each time again returns true. again may be nil, may block and may
	// call the driver's reading methods. It keeps to into as Type does.
	Press(ctx context.Context, into Target, chord Chord, again func() bool) error
	// Hold keeps the whole chord down while meanwhile runs, which may call the
	// driver's reading methods.
	Hold(ctx context.Context, into Target, chord Chord, meanwhile func()) error
	// SecureInput gives what the system itself knows of password entry.
	SecureInput(ctx context.Context) (Secrecy, error)
}

// Target is where keys go.
type Target struct {
	App    *App   // the one with the focus; nil for none
	Window string // its window's ref; "" if there is none or the system cannot tell
	// Floating has the apps whose panels float above App, where the system cannot
	// say whether one of them has the keyboard.
	Floating []App
	// Grabbed says that another program has taken the keyboard from App.
	Grabbed bool
	// Activity is the person's so far. Any more means that the target no longer holds.
	Activity Activity
}

// Same reports whether two targets are one window.
func (t Target) Same(u Target) bool { return t.Window == u.Window && t.SameApp(u) }

// SameApp reports whether two targets are in one app, or both in none. One process
// is one app, though LibreOffice gives its dialogs another name than their documents.
func (t Target) SameApp(u Target) bool {
	if t.App == nil || u.App == nil {
		return t.App == u.App
	}
	return t.App.Same(*u.App) || t.App.PID != 0 && t.App.PID == u.App.PID
}

// Secrecy says whether a password is being entered.
type Secrecy int

// The answers.
const (
	MaybeSecret Secrecy = iota // only the app's elements can tell
	NotSecret
	Secret
)
