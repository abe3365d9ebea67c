package windows

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Driver is the desktop of a System.
type Driver struct {
	sys System

	held    held
	pulse   pulse
	refs    axtree.Refs[string, known]
	secrets sync.Map // from Facts.ID to the Element that was seen as a password field
	store   sync.Map // from a Store app's id to its Shortcut
}

// New returns a driver that has not yet touched sys.
func New(sys System) *Driver { return &Driver{sys: sys} }

// Parts returns the driver as the server takes it.
func (d *Driver) Parts() desktop.Driver {
	return desktop.Driver{
		Name:          "windows",
		Link:          d,
		Screen:        d,
		Recognizer:    d,
		Pointer:       d,
		Keyboard:      d,
		Monitor:       d,
		Clipboard:     d,
		WindowManager: d,
		Launcher:      d,
		Accessibility: d,
		Controls:      d,
	}
}

// Check implements desktop.Link.
func (d *Driver) Check(ctx context.Context) []desktop.Finding {
	displays, err := d.Displays(ctx)
	_, hookErr := d.sys.Activity()
	locked := d.unlocked()
	return []desktop.Finding{
		desktop.Found(desktop.ScreenRecording, fmt.Sprint(len(displays), " display(s)"), cmp.Or(err, locked)),
		desktop.Found(desktop.InputAccess, "to windows that are not elevated", cmp.Or(hookErr, locked)),
		desktop.Found("ocr", "tesseract", tesseract.Check()),
	}
}

// Close implements desktop.Link.
func (d *Driver) Close() error { return cmp.Or(d.Halt(), d.sys.Close()) }

// Recognize implements desktop.Recognizer.
func (d *Driver) Recognize(ctx context.Context, img *image.RGBA, _ float64, tags []string) ([]desktop.TextLine, error) {
	return tesseract.Recognize(ctx, img, tags)
}

// within runs calls that a hung app can hold up, and gives up on them when ctx ends.
func within[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		done <- rescue.Call(func() (err error) {
			value, err = work()
			return err
		})
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// ScratchFlag, and a title, make this program show the self-test's window. Notepad
// will not do: on Windows 11 it shares one process with the person's documents.
const ScratchFlag = "--scratch-window"
