//go:build unix

package x11

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

const (
	utf8Target = "UTF8_STRING"
	mimeTarget = "text/plain;charset=utf-8"
	pngTarget  = "image/png"
	// hintTarget is how password managers tell clipboard histories to look away.
	hintTarget = "x-kde-passwordManagerHint"
)

func (c *conn) targets(ctx context.Context) (targets []xproto.Atom, err error) {
	list, err := c.fetch(ctx, c.atom("TARGETS"))
	for _, atom := range words(list.Data) {
		targets = append(targets, xproto.Atom(atom))
	}
	return targets, err
}

// ReadClipboard implements desktop.Clipboard.
func (d *Driver) ReadClipboard(ctx context.Context) (desktop.Content, error) {
	return use(ctx, d, func(c *conn) (desktop.Content, error) {
		owner, err := c.clipboardOwner()
		if err != nil {
			return desktop.Content{}, err
		}
		content, err := c.readClipboard(ctx)
		if now, _ := c.clipboardOwner(); now == owner && owner != xproto.WindowNone {
			content.Owner = c.peerPID(owner)
		}
		return content, err
	})
}

// ClipboardConcealed implements desktop.Clipboard. An owner that is too busy to list
// its formats would not hand them over either.
func (d *Driver) ClipboardConcealed(ctx context.Context) bool {
	const limit = 300 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	concealed, _ := use(ctx, d, func(c *conn) (bool, error) {
		if owner, err := c.clipboardOwner(); err != nil || owner == xproto.WindowNone {
			return false, err
		}
		targets, err := c.targets(ctx)
		return slices.Contains(targets, c.atom(hintTarget)), err
	})
	return concealed
}

// dropSelection empties what a middle click pastes.
func (d *Driver) dropSelection(ctx context.Context) error {
	return d.do(ctx, func(c *conn) error {
		return xproto.SetSelectionOwnerChecked(c.x, xproto.WindowNone, xproto.AtomPrimary, xproto.TimeCurrentTime).Check()
	})
}

func (c *conn) readClipboard(ctx context.Context) (content desktop.Content, err error) {
	targets, err := c.targets(ctx)
	content.Concealed = slices.Contains(targets, c.atom(hintTarget))
	for _, name := range []string{utf8Target, mimeTarget, "STRING", pngTarget} {
		if !slices.Contains(targets, c.atom(name)) {
			continue
		}
		o, err := c.fetch(ctx, c.atom(name))
		switch name {
		case pngTarget:
			content.PNG = o.Data
		case "STRING":
			content.Text = latin1(o.Data)
		default:
			content.Text = strings.ToValidUTF8(string(o.Data), "\uFFFD")
		}
		if err != nil || len(o.Data) > 0 {
			return content, err
		}
	}
	return content, err
}

func (c *conn) offers(content desktop.Content) (offers []offer) {
	names, data := []string{utf8Target, mimeTarget, "text/plain"}, []byte(content.Text)
	if content.PNG != nil {
		names, data = []string{pngTarget}, content.PNG
	} else if !strings.ContainsFunc(content.Text, func(r rune) bool { return r > 0x7f }) {
		names = append(names, "STRING")
	}
	for _, name := range names {
		offers = append(offers, offer{c.atom(name), c.atom(name), 8, data})
	}
	return offers
}

// WriteClipboard implements desktop.Clipboard.
func (d *Driver) WriteClipboard(ctx context.Context, content desktop.Content) error {
	return d.do(ctx, func(c *conn) error { return c.hold(&holding{offers: c.offers(content)}) })
}

// commands are the targets that ask something of the owner.
var commands = []string{
	"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY",
}

// save copies every format that is data, rather than a command to the owner.
func (c *conn) save(ctx context.Context) (saved []offer, err error) {
	targets, err := c.targets(ctx)
	for _, command := range commands {
		targets = slices.DeleteFunc(targets, func(t xproto.Atom) bool { return t == c.atom(command) })
	}
	size := 0
	for _, target := range targets {
		o, err := c.fetch(ctx, target)
		size += len(o.Data)
		if err != nil || size > maxContent {
			return nil, cmp.Or(err, errTooLarge)
		}
		if o.Bits != 0 {
			saved = append(saved, o)
		}
	}
	return saved, err
}

type loan struct {
	d       *Driver
	text    string
	saved   []offer
	fetched chan struct{}
}

// LendClipboard implements desktop.Clipboard.
func (d *Driver) LendClipboard(ctx context.Context, text string) (desktop.Loan, error) {
	return use(ctx, d, func(c *conn) (desktop.Loan, error) {
		saved, err := c.save(ctx)
		if err != nil {
			return nil, err
		}
		top, err := c.focusedTop()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		l, focused := &loan{d, text, saved, make(chan struct{})}, c.clients().within(top)
		fetched, pid := sync.OnceFunc(func() { close(l.fetched) }), c.peerPID(focused)
		return l, c.hold(&holding{offers: c.offers(desktop.Content{Text: text}), served: func(reader xproto.Window) {
			// A clipboard history fetches at once, which says nothing of the app.
			if c.sameClient(reader, focused) || pid != 0 && c.peerPID(reader) == pid {
				fetched()
			}
		}})
	})
}

func (l *loan) AwaitFetch(ctx context.Context) error {
	select {
	case <-l.fetched:
	case <-ctx.Done():
	}
	select {
	case <-l.fetched: // which counts, however little time there was
		return nil
	default:
		return ctx.Err()
	}
}

// Restore goes by the content, since a clipboard history may have taken over our text.
func (l *loan) Restore(ctx context.Context) error {
	return l.d.do(ctx, func(c *conn) error {
		now, err := c.readClipboard(ctx)
		if err != nil || now.Text != l.text || now.PNG != nil {
			return err
		}
		return c.hold(&holding{offers: l.saved})
	})
}
