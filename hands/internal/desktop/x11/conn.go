//go:build unix

package x11

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/entry"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// conn is one connection to the X server, with all that lives as long as it does.
type conn struct {
	x       *xgb.Conn
	session desktop.Session
	root    xproto.Window
	own     xproto.Window // unmapped; it owns and receives selections
	entries *entry.Index
	atoms   sync.Map // name to xproto.Atom
	gone    chan struct{}

	hasRandR, hasShape bool
	xkb, xres          byte // major opcodes; xres is 0 if absent
	segment            segment

	heldMu sync.Mutex
	held   []stroke
	claim  claim

	metPopup atomic.Bool // a key or click may have closed one since the pointer last moved

	bystander bystander
	echoes    echoes
	nudges    atomic.Uint32 // counts the moves of own
	selection selection
}

const displayFix = "Check that the desktop is running, and that DISPLAY and XAUTHORITY are as a terminal on it " +
	"shows them."

// xgb keeps its extensions in global tables, and logs what we report ourselves.
var (
	setUp   sync.Mutex
	silence = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })
)

func dial(session desktop.Session, entries *entry.Index) (*conn, error) {
	if session.Start != nil {
		if err := session.Start(); err != nil {
			return nil, err
		}
	}
	silence()
	c := &conn{session: session, entries: entries, gone: make(chan struct{})}
	c.bystander.awaited = map[byte]int{}
	c.claim.borrowed = map[xproto.Keycode]xproto.Keysym{}
	c.selection.notices = make(chan xgb.Event, 16)
	x, err := connect(session, c.bystander.notePress)
	if err != nil {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "cannot connect to the X server at %s: %v",
			session.Display(), err).
			WithFix(displayFix)
	}
	c.x = x
	c.root = xproto.Setup(x).DefaultScreen(x).Root
	if err := c.init(); err != nil {
		x.Close()
		return nil, err
	}
	rescue.Go(c.listen)
	_, _ = c.undoOrphan() // a failed connection shows at the next request
	return c, nil
}

func (c *conn) init() (err error) {
	setUp.Lock()
	defer setUp.Unlock()
	if c.opcode("XWAYLAND") != 0 {
		return ErrWayland
	}
	c.xkb = c.opcode("XKEYBOARD")
	c.xres = c.opcode("X-Resource")
	if c.xkb == 0 || xtest.Init(c.x) != nil || c.watchInput() != nil {
		return desktop.Errorf(desktop.ErrUnavailable, "the X server lacks XTEST, XKEYBOARD or XInput 2").
			WithFix("Start it with all three extensions.")
	}
	if _, err := c.request(c.xkb, xkbUseExtension, true, 1, 0, 0, 0); err != nil {
		return err
	}
	if randr.Init(c.x) == nil {
		version, err := randr.QueryVersion(c.x, 1, 5).Reply()
		c.hasRandR = err == nil && version.MinorVersion >= 5
	}
	c.hasShape = shape.Init(c.x) == nil
	c.segment.usable = shm.Init(c.x) == nil
	c.own, err = xproto.NewWindowId(c.x)
	if err != nil {
		return err
	}
	return errors.Join(
		xproto.CreateWindowChecked(c.x, 0, c.own, c.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
			xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check(),
		// For echoes: GTK sends them by the first of these masks, and Qt by the second.
		c.watch(c.root, xproto.EventMaskSubstructureNotify|xproto.EventMaskStructureNotify),
	)
}

func (c *conn) watch(w xproto.Window, events uint32) error {
	return xproto.ChangeWindowAttributesChecked(c.x, w, xproto.CwEventMask, []uint32{events}).Check()
}

func (c *conn) listen() {
	defer close(c.gone)
	defer c.segment.free()
	defer c.claim.dismissWatchdog()
	for {
		event, err := c.x.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		c.handle(event)
	}
}

func (c *conn) handle(event xgb.Event) {
	switch e := event.(type) {
	case nil: // the error of a request that nobody checks
	case xproto.ClientMessageEvent:
		if e.Data.Data32[0] == uint32(c.atom("_NET_WM_PING")) {
			c.echoes.deliver(e.Data.Data32[1])
		}
	case xproto.ConfigureNotifyEvent:
		if e.Window == c.own {
			c.echoes.deliver(uint32(e.X))
		}
	default:
		c.selectionEvent(event)
	}
}

func (c *conn) lost() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

func (c *conn) close() {
	c.x.Close()
	<-c.gone
}

// sync returns once the server has carried out all earlier requests.
func (c *conn) sync() error {
	_, err := xproto.GetInputFocus(c.x).Reply()
	return err
}

func (c *conn) opcode(extension string) byte {
	reply, err := xproto.QueryExtension(c.x, uint16(len(extension)), extension).Reply()
	if err != nil || !reply.Present {
		return 0
	}
	return reply.MajorOpcode
}

// request sends what xgb has no binding for. The body's length is a multiple of 4.
func (c *conn) request(major, minor byte, hasReply bool, body ...byte) ([]byte, error) {
	cookie := c.x.NewCookie(true, hasReply)
	c.x.NewRequest(append([]byte{major, minor, byte(1 + len(body)/4), 0}, body...), cookie)
	if !hasReply {
		return nil, cookie.Check()
	}
	return cookie.Reply()
}

// atom returns None if the connection has failed, which the next request reports.
func (c *conn) atom(name string) xproto.Atom {
	if atom, ok := c.atoms.Load(name); ok {
		return atom.(xproto.Atom)
	}
	reply, err := xproto.InternAtom(c.x, false, uint16(len(name)), name).Reply()
	if err != nil {
		return xproto.AtomNone
	}
	c.atoms.Store(name, reply.Atom)
	return reply.Atom
}

// property returns nothing for a window that has gone, as any may at any time.
func (c *conn) property(w xproto.Window, name string) []byte {
	const maxWords = 16 << 10
	reply, err := xproto.GetProperty(c.x, false, w, c.atom(name), xproto.GetPropertyTypeAny, 0, maxWords).Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

func (c *conn) numbers(w xproto.Window, name string) []uint32 { return words(c.property(w, name)) }

func words(data []byte) (list []uint32) {
	for ; len(data) >= 4; data = data[4:] {
		list = append(list, xgb.Get32(data))
	}
	return list
}

// number returns 0 for a property that is not set.
func (c *conn) number(w xproto.Window, name string) uint32 { return append(c.numbers(w, name), 0)[0] }

// lists reports whether a property of atoms holds the named one.
func (c *conn) lists(w xproto.Window, name, atom string) bool {
	return slices.Contains(c.numbers(w, name), uint32(c.atom(atom)))
}

func latin1(data []byte) string {
	var text strings.Builder
	for _, b := range data {
		text.WriteRune(rune(b))
	}
	return text.String()
}

// message sends a client message about a window, to the window manager or, with
// no mask, to the window itself.
func (c *conn) message(to xproto.Window, mask uint32, about xproto.Window, kind string, data ...uint32) error {
	event := xproto.ClientMessageEvent{Format: 32, Window: about, Type: c.atom(kind),
		Data: xproto.ClientMessageDataUnionData32New(append(data, make([]uint32, 5-len(data))...))}
	return xproto.SendEventChecked(c.x, false, to, mask, string(event.Bytes())).Check()
}

// sameClient reports whether one connection created both windows.
func (c *conn) sameClient(a, b xproto.Window) bool {
	return uint32(a^b)&^xproto.Setup(c.x).ResourceIdMask == 0
}
