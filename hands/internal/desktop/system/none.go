package system

import (
	"context"
	"image"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// none is the driver where there is no desktop: everything fails with why.
type none struct{ why *desktop.Error }

func (none) Name() string { return "none" }
func (none) Halt() error  { return nil }
func (none) Close() error { return nil }

func (n none) Check(context.Context) []desktop.Finding {
	return []desktop.Finding{{Name: "desktop", Detail: n.why.Message, Fix: n.why.Fix}}
}

func (n none) Confirm(context.Context, string) (bool, error)           { return false, n.why }
func (n none) Displays(context.Context) ([]desktop.Display, error)     { return nil, n.why }
func (n none) Cursor(context.Context) (desktop.Point, error)           { return desktop.Point{}, n.why }
func (n none) Move(context.Context, desktop.Point) error               { return n.why }
func (n none) Button(context.Context, desktop.ButtonEvent) error       { return n.why }
func (n none) Scroll(context.Context, desktop.Scroll) error            { return n.why }
func (n none) Type(context.Context, string) (int, error)               { return 0, n.why }
func (n none) Press(context.Context, desktop.Chord, func() bool) error { return n.why }
func (n none) SecureInput(context.Context) (bool, error)               { return false, n.why }

func (n none) ReadClipboard(context.Context) (desktop.Content, error) {
	return desktop.Content{}, n.why
}
func (n none) WriteClipboard(context.Context, desktop.Content) error       { return n.why }
func (n none) LendClipboard(context.Context, string) (desktop.Loan, error) { return nil, n.why }

func (n none) Focused(context.Context) (*desktop.App, error)                { return nil, n.why }
func (n none) OwnerAt(context.Context, desktop.Point) (*desktop.App, error) { return nil, n.why }
func (n none) Windows(context.Context) ([]desktop.Window, error)            { return nil, n.why }
func (n none) Apps(context.Context) ([]desktop.App, error)                  { return nil, n.why }
func (n none) FindApp(context.Context, string) (desktop.App, error)         { return desktop.App{}, n.why }
func (n none) Launch(context.Context, desktop.App) (desktop.Launched, error) {
	return desktop.Launched{}, n.why
}
func (n none) Activate(context.Context, desktop.App) error   { return n.why }
func (n none) Quit(context.Context, desktop.App, bool) error { return n.why }

func (n none) Manage(context.Context, string, desktop.WindowAction, desktop.Region) error {
	return n.why
}

func (n none) Capture(context.Context, desktop.Region, desktop.Filter) (desktop.Frame, error) {
	return desktop.Frame{}, n.why
}

func (n none) Recognize(context.Context, *image.RGBA, float64, []string) ([]desktop.TextLine, error) {
	return nil, n.why
}

func (n none) Tree(context.Context, desktop.App, desktop.TreeLimits) (desktop.Tree, error) {
	return desktop.Tree{}, n.why
}

func (n none) Locate(context.Context, string) (desktop.Located, error) {
	return desktop.Located{}, n.why
}
