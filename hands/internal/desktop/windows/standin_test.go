package windows_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
)

// standIn plays what Wine does not: the traps of real Windows, and a tree of elements.
type standIn struct {
	windows.System // what no test reaches stays nil

	monitors  []windows.Monitor
	windows   []*windows.Window // from front to back
	unlisted  windows.Handle    // missed by TopLevels
	front     windows.Handle
	control   windows.Handle
	stubborn  bool // it only flashes the taskbar
	secured   bool
	processes map[int]windows.Process
	down      []windows.VirtualKey
	activity  desktop.Activity
	sent      []windows.Event
	onSend    func()
	grabbed   image.Rectangle
	clips     []windows.Clip
	copied    bool // by someone else, since WriteClips
	fetched   chan int
	elements  map[windows.Handle]*element
	focused   *element
	started   []string
}

const notepadPID = 10

func newStandIn() (*standIn, desktop.Driver) {
	s := &standIn{
		monitors:  []windows.Monitor{{Bounds: image.Rect(0, 0, 1000, 800), DPI: 96, Primary: true}},
		processes: map[int]windows.Process{},
		elements:  map[windows.Handle]*element{},
		fetched:   make(chan int, 1),
	}
	s.front = s.open(notepadPID, "notepad", "Notepad", image.Rect(0, 0, 400, 400)).Handle
	return s, windows.New(s).Parts()
}

// open puts a window in front of the others, without the focus.
func (s *standIn) open(pid int, program, class string, frame image.Rectangle) *windows.Window {
	s.processes[pid] = windows.Process{Path: `C:\Apps\` + program + ".exe"}
	h := windows.Handle(len(s.windows) + 1)
	w := &windows.Window{Handle: h, Root: h, PID: pid, Class: class, Title: program, Frame: frame, Visible: true}
	s.windows = slices.Insert(s.windows, 0, w)
	return w
}

func (s *standIn) Monitors() []windows.Monitor         { return s.monitors }
func (s *standIn) Secured() bool                       { return s.secured }
func (s *standIn) Foreground() windows.Handle          { return s.front }
func (s *standIn) FocusedControl() windows.Handle      { return s.control }
func (s *standIn) Activity() (desktop.Activity, error) { return s.activity, nil }
func (s *standIn) IsDown(key windows.VirtualKey) bool  { return slices.Contains(s.down, key) }
func (s *standIn) OwnsClips() bool                     { return !s.copied }

func (s *standIn) Grab(area image.Rectangle) (*image.RGBA, error) {
	s.grabbed = area
	img := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(img, img.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	return img, nil
}

func (s *standIn) handles(keep func(*windows.Window) bool) (kept []windows.Handle) {
	for _, w := range s.windows {
		if keep(w) {
			kept = append(kept, w.Handle)
		}
	}
	return kept
}

func (s *standIn) TopLevels() []windows.Handle {
	return s.handles(func(w *windows.Window) bool { return w.Root == w.Handle && w.Handle != s.unlisted })
}

func (s *standIn) Descendants(h windows.Handle) []windows.Handle {
	return s.handles(func(w *windows.Window) bool { return w.Root == h && w.Handle != h })
}

func (s *standIn) WindowAt(p image.Point) windows.Handle {
	return append(s.handles(func(w *windows.Window) bool { return p.In(w.Frame) && !w.Cloaked }), 0)[0]
}

func (s *standIn) Describe(h windows.Handle) (windows.Window, bool) {
	for _, w := range s.windows {
		if w.Handle == h {
			return *w, true
		}
	}
	return windows.Window{}, false
}

func (s *standIn) Arrange(h windows.Handle, action desktop.WindowAction, _ image.Rectangle) {
	if action == desktop.FocusWindow && !s.stubborn {
		s.front = h
	}
}

func (s *standIn) Process(pid int) (windows.Process, error) {
	p, known := s.processes[pid]
	if !known {
		return p, errors.New("access is denied")
	}
	return p, nil
}

func (s *standIn) Send(events ...windows.Event) error {
	s.sent = append(s.sent, events...)
	if s.onSend != nil {
		s.onSend()
	}
	return nil
}

func (s *standIn) Strike(_ desktop.Activity, events ...windows.Event) error { return s.Send(events...) }

// KeyFor has a Russian layout, with no Latin letters.
func (s *standIn) KeyFor(char rune) (windows.VirtualKey, desktop.Modifiers, bool) {
	return '7', desktop.Shift, char == '?'
}

func (s *standIn) ReadClips(wanted func(string) bool) ([]windows.Clip, error) {
	return slices.DeleteFunc(slices.Clone(s.clips), func(c windows.Clip) bool { return !wanted(c.Format) }), nil
}

func (s *standIn) WriteClips(clips []windows.Clip) (<-chan int, error) {
	s.clips = clips
	return s.fetched, nil
}

func (s *standIn) Shortcuts() []windows.Shortcut {
	return []windows.Shortcut{{Name: "My vault", Open: "My vault.lnk", Program: `C:\Apps\KeePassXC.exe`}}
}

func (s *standIn) StoreApps() []windows.Shortcut {
	return []windows.Shortcut{{Name: "Photos", Open: "photos", PackageID: "Microsoft.Windows.Photos_8wek!App"}}
}

func (s *standIn) Start(shortcut windows.Shortcut) (int, error) {
	s.started = append(s.started, shortcut.Open)
	return 0, nil
}

func (s *standIn) ElementOf(h windows.Handle) windows.Element { return s.elements[h].orNil() }
func (s *standIn) FocusedElement() windows.Element            { return s.focused.orNil() }

type element struct {
	facts      windows.Facts
	name, text string
	children   []*element
	parent     *element
	gone       bool
	hang       time.Duration
	read       bool // its name or text was asked for
	performed  []desktop.Operation
}

func (e *element) orNil() windows.Element {
	if e == nil {
		return nil
	}
	return e
}

func (e *element) add(kind int, name, text string) *element {
	facts := windows.Facts{ID: e.facts.ID + "/" + name, Type: kind, Bounds: image.Rect(10, 10, 90, 30), Web: e.facts.Web}
	child := &element{facts: facts, name: name, text: text, parent: e}
	e.children = append(e.children, child)
	return child
}

func (e *element) Facts() (windows.Facts, error) {
	time.Sleep(e.hang)
	if e.gone {
		return windows.Facts{}, windows.ErrGone
	}
	return e.facts, nil
}

func (e *element) Name() string {
	e.read = true
	return e.name
}

func (e *element) Text(int) (string, bool) {
	e.read = true
	return e.text, true
}

func (e *element) Caret() (before, selected string, ok bool) {
	e.read = true
	return e.text, "", true
}

func (e *element) Children(most int) (children []windows.Element, all bool) {
	for _, child := range e.children[:min(most, len(e.children))] {
		children = append(children, child)
	}
	return children, len(e.children) <= most
}

func (e *element) Parent() windows.Element { return e.parent.orNil() }

func (e *element) Perform(op desktop.Operation, _ string) error {
	e.performed = append(e.performed, op)
	return nil
}
