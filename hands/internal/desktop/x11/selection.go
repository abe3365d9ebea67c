//go:build unix

package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// On X11 nothing is stored in the clipboard: its owner answers each request for
// it, in the formats that it offers (ICCCM, section 2).

// offer is the clipboard's content in one format.
type offer struct {
	Target, Type xproto.Atom
	Bits         byte // in each unit of Data
	Data         []byte
}

// holding is content that we own.
type holding struct {
	offers []offer
	// served, if set, is told of each window that was given data.
	served func(xproto.Window)
	lost   chan struct{}
}

// transfer is where a large offer is being sent piece by piece.
type transfer struct {
	to       xproto.Window
	property xproto.Atom
}

type selection struct {
	reading sync.Mutex
	notices chan xgb.Event // for the one reader

	mu      sync.Mutex
	held    *holding
	sending map[transfer]offer // what is left to send
}

const (
	pieceSize  = 128 << 10 // fits one request
	maxContent = 128 << 20
	ownerTime  = 5 * time.Second // for each answer from another owner
)

func (c *conn) holding() *holding {
	c.selection.mu.Lock()
	defer c.selection.mu.Unlock()
	return c.selection.held
}

// hold makes h the clipboard's content. With no offers it empties the clipboard.
func (c *conn) hold(h *holding) error {
	c.selection.mu.Lock()
	defer c.selection.mu.Unlock()
	h.lost = make(chan struct{})
	c.selection.held = h
	owner := c.own
	if len(h.offers) == 0 {
		owner = xproto.WindowNone
		c.selection.held = nil
	}
	return xproto.SetSelectionOwnerChecked(c.x, owner, c.atom("CLIPBOARD"), xproto.TimeCurrentTime).Check()
}

func (c *conn) clipboardOwner() (xproto.Window, error) {
	reply, err := xproto.GetSelectionOwner(c.x, c.atom("CLIPBOARD")).Reply()
	if err != nil {
		return 0, err
	}
	return reply.Owner, nil
}

func (c *conn) selectionEvent(event xgb.Event) {
	s := &c.selection
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := event.(type) {
	case xproto.SelectionRequestEvent:
		c.answer(e)
	case xproto.SelectionClearEvent:
		if owner, _ := c.clipboardOwner(); owner != c.own && s.held != nil { // we may have taken it again
			close(s.held.lost)
			s.held = nil
		}
	case xproto.SelectionNotifyEvent:
		s.notify(e)
	case xproto.PropertyNotifyEvent:
		if e.State == xproto.PropertyDelete {
			c.sendPiece(transfer{e.Window, e.Atom})
		} else if e.Window == c.own {
			s.notify(e)
		}
	}
}

func (s *selection) notify(e xgb.Event) {
	select {
	case s.notices <- e:
	default: // nobody is reading
	}
}

func (c *conn) answer(e xproto.SelectionRequestEvent) {
	reply := xproto.SelectionNotifyEvent{Time: e.Time, Requestor: e.Requestor, Selection: e.Selection, Target: e.Target}
	if o, ok := c.offerFor(e.Target, e.Requestor); ok {
		reply.Property = cmp.Or(e.Property, e.Target)
		to := transfer{e.Requestor, reply.Property}
		if len(o.Data) > pieceSize {
			if len(c.selection.sending) > 16 || c.selection.sending == nil { // readers that gave up
				c.selection.sending = map[transfer]offer{}
			}
			c.selection.sending[to] = o
			_ = c.watch(to.to, xproto.EventMaskPropertyChange) // it fails only if the reader has gone
			o = offer{Type: c.atom("INCR"), Bits: 32, Data: binary.LittleEndian.AppendUint32(nil, uint32(len(o.Data)))}
		}
		c.put(to, o)
	}
	xproto.SendEvent(c.x, false, e.Requestor, 0, string(reply.Bytes()))
}

func (c *conn) offerFor(target xproto.Atom, reader xproto.Window) (offer, bool) {
	h := c.selection.held
	if h == nil {
		return offer{}, false
	}
	list := offer{Target: c.atom("TARGETS"), Type: xproto.AtomAtom, Bits: 32}
	list.Data = binary.LittleEndian.AppendUint32(nil, uint32(list.Target))
	for _, o := range h.offers {
		if o.Target == target {
			if h.served != nil {
				h.served(reader)
			}
			return o, true
		}
		list.Data = binary.LittleEndian.AppendUint32(list.Data, uint32(o.Target))
	}
	return list, target == list.Target
}

func (c *conn) put(to transfer, o offer) {
	xproto.ChangeProperty(
		c.x,
		xproto.PropModeReplace,
		to.to,
		to.property,
		o.Type,
		o.Bits,
		uint32(len(o.Data)/int(o.Bits/8)),
		o.Data,
	)
}

// sendPiece follows each piece that the reader has taken with the next, and the
// last with an empty one.
func (c *conn) sendPiece(to transfer) {
	rest, ok := c.selection.sending[to]
	if !ok {
		return
	}
	piece := rest
	piece.Data = rest.Data[:min(pieceSize, len(rest.Data))]
	rest.Data = rest.Data[len(piece.Data):]
	c.selection.sending[to] = rest
	if len(piece.Data) == 0 {
		delete(c.selection.sending, to)
	}
	c.put(to, piece)
}

// fetch asks the clipboard's owner for one format. If it refuses, Bits is 0.
func (c *conn) fetch(ctx context.Context, target xproto.Atom) (offer, error) {
	c.selection.reading.Lock()
	defer c.selection.reading.Unlock()
	for len(c.selection.notices) > 0 {
		<-c.selection.notices
	}
	xproto.ConvertSelection(c.x, c.own, c.atom("CLIPBOARD"), target, c.atom("HANDS_TRANSFER"), xproto.TimeCurrentTime)
	var refused bool
	err := c.awaitNotice(ctx, func(event xgb.Event) bool {
		e, ok := event.(xproto.SelectionNotifyEvent)
		refused = e.Property == xproto.AtomNone
		return ok && e.Target == target
	})
	if err != nil || refused {
		return offer{}, err
	}
	o, err := c.take(target)
	if err != nil || o.Type != c.atom("INCR") {
		return o, err
	}
	for o.Data = nil; len(o.Data) <= maxContent; {
		if err := c.awaitNotice(
			ctx,
			func(event xgb.Event) bool { _, ok := event.(xproto.PropertyNotifyEvent); return ok },
		); err != nil {
			return offer{}, err
		}
		piece, err := c.take(target)
		if err != nil || len(piece.Data) == 0 {
			return o, err
		}
		o.Type = piece.Type
		o.Bits = piece.Bits
		o.Data = append(o.Data, piece.Data...)
	}
	return offer{}, errTooLarge
}

var errTooLarge = errors.New("the clipboard holds more than 128 MB")

func (c *conn) take(target xproto.Atom) (offer, error) {
	transfer := c.atom("HANDS_TRANSFER")
	reply, err := xproto.GetProperty(c.x, true, c.own, transfer, xproto.GetPropertyTypeAny, 0, maxContent/4).Reply()
	if err != nil {
		return offer{}, err
	}
	return offer{target, reply.Type, reply.Format, slices.Clip(reply.Value)}, nil
}

func (c *conn) awaitNotice(ctx context.Context, wanted func(xgb.Event) bool) error {
	for late := time.After(ownerTime); ; {
		select {
		case event := <-c.selection.notices:
			if wanted(event) {
				return nil
			}
		case <-late:
			return errors.New("the app that owns the clipboard does not answer")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
