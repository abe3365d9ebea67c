package desktop

import (
	"context"
	"image"
)

// Lacking returns a driver whose every part fails with why.
func Lacking(name string, why *Error) Driver {
	l := lacking{why}
	return Driver{
		Name:          name,
		Link:          l,
		Screen:        l,
		Recognizer:    l,
		Pointer:       l,
		Keyboard:      l,
		Monitor:       Unmonitored{},
		Clipboard:     l,
		WindowManager: l,
		Launcher:      l,
		Accessibility: l,
		Controls:      l,
	}
}

type lacking struct{ why *Error }

func (l lacking) Check(context.Context) []Finding { return []Finding{Found("desktop", "", l.why)} }
func (lacking) Halt() error                       { return nil }
func (lacking) Close() error                      { return nil }

func (l lacking) Displays(context.Context) ([]Display, error)            { return nil, l.why }
func (l lacking) Capture(context.Context, Region, Filter) (Frame, error) { return Frame{}, l.why }

func (l lacking) Recognize(context.Context, *image.RGBA, float64, []string) ([]TextLine, error) {
	return nil, l.why
}

func (l lacking) Cursor(context.Context) (Point, error)     { return Point{}, l.why }
func (l lacking) Move(context.Context, Point) error         { return l.why }
func (l lacking) Button(context.Context, ButtonEvent) error { return l.why }
func (l lacking) Scroll(context.Context, Scroll) error      { return l.why }

func (l lacking) Target(context.Context) (Target, error)                  { return Target{}, l.why }
func (l lacking) Type(context.Context, Target, string) (int, error)       { return 0, l.why }
func (l lacking) Press(context.Context, Target, Chord, func() bool) error { return l.why }
func (l lacking) Hold(context.Context, Target, Chord, func()) error       { return l.why }
func (l lacking) SecureInput(context.Context) (Secrecy, error)            { return MaybeSecret, l.why }

func (l lacking) ReadClipboard(context.Context) (Content, error)      { return Content{}, l.why }
func (l lacking) ClipboardConcealed(context.Context) bool             { return false }
func (l lacking) WriteClipboard(context.Context, Content) error       { return l.why }
func (l lacking) LendClipboard(context.Context, string) (Loan, error) { return nil, l.why }

func (l lacking) Focused(context.Context) (*App, error)                      { return nil, l.why }
func (l lacking) OwnerAt(context.Context, Point) (*App, error)               { return nil, l.why }
func (l lacking) Windows(context.Context) ([]Window, error)                  { return nil, l.why }
func (l lacking) Manage(context.Context, string, WindowAction, Region) error { return l.why }

func (l lacking) Apps(context.Context) ([]App, error)           { return nil, l.why }
func (l lacking) FindApp(context.Context, string) (App, error)  { return App{}, l.why }
func (l lacking) Launch(context.Context, App) (Launched, error) { return Launched{}, l.why }
func (l lacking) Activate(context.Context, App) error           { return l.why }
func (l lacking) Quit(context.Context, App, bool) error         { return l.why }

func (l lacking) Tree(context.Context, App, TreeLimits) (Tree, error)          { return Tree{}, l.why }
func (l lacking) Locate(context.Context, string) (Located, error)              { return Located{}, l.why }
func (l lacking) Focus(context.Context, App, int) (Focus, error)               { return Focus{}, nil }
func (l lacking) NoteSecrets(context.Context, App) ([]SecretField, error)      { return nil, nil }
func (l lacking) Secrets(context.Context) ([]Located, error)                   { return nil, nil }
func (l lacking) ReadText(context.Context, string, int) (string, error)        { return "", l.why }
func (l lacking) Cells(context.Context, string, Cell, Cell) ([]Element, error) { return nil, l.why }
func (l lacking) Options(context.Context, string) ([]string, error)            { return nil, l.why }
func (l lacking) Perform(context.Context, string, Operation, string) error     { return l.why }
func (l lacking) Obscured(context.Context, string, Point) (bool, error)        { return false, l.why }
