package fake

import (
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// window has a title bar, one text field and a button that clears the field.
type window struct {
	desktop.Window
	text     []rune
	selected bool // all of the text
}

const (
	titleHeight = 32
	margin      = 16
	buttonLabel = "Clear"
)

func (w *window) titleBar() desktop.Region {
	return desktop.Region{X: w.Bounds.X, Y: w.Bounds.Y, Width: w.Bounds.Width, Height: titleHeight}
}

func (w *window) button() desktop.Region {
	const width, height = 90, 30
	b := w.Bounds
	return desktop.Region{
		X:      b.X + b.Width - margin - width,
		Y:      b.Y + b.Height - margin - height,
		Width:  width,
		Height: height,
	}
}

func (w *window) field() desktop.Region {
	top := w.Bounds.Y + titleHeight + margin
	return desktop.Region{
		X:      w.Bounds.X + margin,
		Y:      top,
		Width:  w.Bounds.Width - 2*margin,
		Height: w.button().Y - margin - top,
	}
}

func (w *window) insert(text string) {
	if w.selected {
		w.text = nil
		w.selected = false
	}
	w.text = append(w.text, []rune(text)...)
}

func (w *window) erase() {
	if !w.selected && len(w.text) > 0 {
		w.text = w.text[:len(w.text)-1]
	}
	w.insert("")
}

// Open adds a focused window to an app, which it starts if need be. The zero
// App makes a window whose owner cannot be determined.
func (d *Desktop) Open(app desktop.App, title string, bounds desktop.Region) (opened desktop.Window) {
	d.change(func() { opened = d.open(app, title, bounds).Window })
	return opened
}

func (d *Desktop) open(app desktop.App, title string, bounds desktop.Region) *window {
	if i := slices.IndexFunc(d.running, func(a desktop.App) bool { return a.Name == app.Name }); i >= 0 {
		app = d.running[i]
	} else if app.Name != "" {
		d.lastPID++
		app.PID = d.lastPID
		d.running = append(d.running, app)
	}
	d.lastWindow++
	w := &window{
		Window: desktop.Window{Ref: desktop.WindowRef(app.PID, d.lastWindow), App: app, Title: title, Bounds: bounds},
	}
	d.raise(w)
	return w
}

// Text returns what the field of a window holds.
func (d *Desktop) Text(ref string) (text string) {
	d.change(func() {
		if w := d.find(ref); w != nil {
			text = string(w.text)
		}
	})
	return text
}

func (d *Desktop) find(ref string) *window {
	return d.first(func(w *window) bool { return w.Ref == ref })
}

func (d *Desktop) at(p desktop.Point) *window {
	return d.first(func(w *window) bool { return !w.Minimized && w.Bounds.Contains(p) })
}

func (d *Desktop) first(fits func(*window) bool) *window {
	if i := slices.IndexFunc(d.windows, fits); i >= 0 {
		return d.windows[i]
	}
	return nil
}

func (d *Desktop) raise(w *window) {
	d.remove(func(other *window) bool { return other == w })
	d.windows = slices.Insert(d.windows, 0, w)
	w.Minimized = false
	d.focus = w
}

func (d *Desktop) remove(gone func(*window) bool) {
	d.windows = slices.DeleteFunc(d.windows, gone)
	d.refocus()
}

func (d *Desktop) refocus() { d.focus = d.first(func(w *window) bool { return !w.Minimized }) }
