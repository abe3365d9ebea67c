//go:build unix

package kwin

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// speck is a clear pixel on the screen. By itself KWin configures a surface only in a
// later turn of its loop, so for a latch the script does that whenever a speck is drawn.
type speck struct {
	seat.Speck
	configured atomic.Pointer[func(uint32)]
}

// brush is what a connection draws specks with.
type brush struct {
	conn   *wire.Conn
	canvas seat.Canvas
	clear  uint32
}

func (k *kwin) newBrush(conn *wire.Conn) (b brush, err error) {
	b.conn = conn
	b.canvas, err = k.NewCanvas(conn)
	if err != nil {
		return b, err
	}
	b.clear, err = b.canvas.ClearPixel()
	return b, err
}

// show returns once the speck is among KWin's windows.
func (b brush) show(ctx context.Context) (*speck, error) {
	s := new(speck)
	var first atomic.Uint32
	ready := make(chan struct{})
	s.configured.Store(new(func(number uint32) {
		if first.CompareAndSwap(0, number) {
			close(ready)
		}
	}))
	b.conn.Compose(func(create wire.Maker) (requests []wire.Request) {
		s.Speck, requests = b.canvas.NewSpeck(create, func(number uint32) { (*s.configured.Load())(number) })
		return requests
	})
	err := b.conn.Await(ctx, ready)
	if err == nil {
		b.conn.Send(s.Accept(first.Load()))
		b.conn.Send(s.Draw(b.clear)...)
		err = b.conn.Sync(ctx)
	}
	if err != nil {
		b.conn.Send(s.Destroy()...)
		return nil, err
	}
	return s, nil
}

// Arm makes the latch's speck anew if the monitors have changed, since it ends with its own.
func (k *kwin) Arm(ctx context.Context) (err error) {
	monitors := k.gateBrush.conn.Globals("wl_output")
	if k.latch != nil && slices.Equal(monitors, k.latchAmong) {
		return nil
	}
	if k.latch != nil {
		k.gateBrush.conn.Send(k.latch.Destroy()...)
	}
	k.latchAmong = monitors
	k.latch, err = k.gateBrush.show(ctx)
	return err
}

func (k *kwin) Latch(_ wire.Maker, configured func(uint32)) seat.Latch {
	k.latch.configured.Store(&configured)
	return seat.Latch{Layer: k.latch.Layer, Provoke: k.latch.Draw(k.gateBrush.clear)}
}
