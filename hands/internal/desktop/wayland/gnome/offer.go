//go:build unix

package gnome

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

const (
	remoteDesktop = "org.gnome.Mutter.RemoteDesktop"
	remoteSession = remoteDesktop + ".Session"
)

// offerer owns the clipboard through a session of Mutter's remote desktop, since an
// extension can offer only one format and never hears of a paste. The session is not
// started, so it has neither input nor screen. When it ends, Mutter keeps the text or picture.
type offerer struct {
	session desktop.Session

	mu      sync.Mutex
	bus     *dbus.Conn
	remote  dbus.BusObject
	current atomic.Pointer[offered]
}

type offered struct {
	formats map[string][]byte
	fetched chan struct{} // gets a value for each transfer
}

func (o *offerer) offer(ctx context.Context, formats map[string][]byte) (<-chan struct{}, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	next := &offered{formats, make(chan struct{}, 1)}
	o.current.Store(next)
	options := map[string]dbus.Variant{}
	if len(formats) > 0 {
		options["mime-types"] = dbus.MakeVariant(slices.Sorted(maps.Keys(formats)))
	}
	set := func() error { return o.remote.CallWithContext(ctx, remoteSession+".SetSelection", 0, options).Err }
	if o.remote == nil || set() != nil { // locking the screen ends a session
		if err := o.open(ctx); err != nil {
			return nil, fmt.Errorf("cannot reach GNOME's clipboard: %w", err)
		}
		if err := set(); err != nil {
			return nil, err
		}
	}
	if formats["text/plain;charset=utf-8"] == nil && formats["image/png"] == nil {
		return next.fetched, nil
	}
	// Mutter takes a copy at once, which says nothing of the app.
	const copyTime = 2 * time.Second
	select {
	case <-next.fetched:
	case <-time.After(copyTime):
	case <-ctx.Done():
	}
	return next.fetched, nil
}

func (o *offerer) open(ctx context.Context) (err error) {
	if o.bus != nil {
		_ = o.bus.Close()
	}
	o.remote = nil
	o.bus, err = dbus.Connect(o.session.Bus())
	if err != nil {
		return err
	}
	var path dbus.ObjectPath
	mutter := o.bus.Object(remoteDesktop, "/org/gnome/Mutter/RemoteDesktop")
	if err := mutter.CallWithContext(ctx, remoteDesktop+".CreateSession", 0).Store(&path); err != nil {
		return err
	}
	remote := o.bus.Object(remoteDesktop, path)
	if err := o.bus.AddMatchSignal(dbus.WithMatchSender(remoteDesktop), dbus.WithMatchObjectPath(path)); err != nil {
		return err
	}
	signals := make(chan *dbus.Signal, 16)
	o.bus.Signal(signals)
	rescue.Go(func() { o.answer(remote, signals) })
	o.remote = remote
	return remote.CallWithContext(ctx, remoteSession+".EnableClipboard", 0, map[string]dbus.Variant{}).Err
}

func (o *offerer) answer(remote dbus.BusObject, signals <-chan *dbus.Signal) {
	for signal := range signals {
		var mimeType string
		var serial uint32
		if signal.Name == remoteSession+".SelectionTransfer" && dbus.Store(signal.Body, &mimeType, &serial) == nil {
			current := o.current.Load()
			rescue.Go(func() { current.send(remote, mimeType, serial) })
		}
	}
}

func (c *offered) send(remote dbus.BusObject, mimeType string, serial uint32) {
	var fd dbus.UnixFD
	if remote.Call(remoteSession+".SelectionWrite", 0, serial).Store(&fd) != nil {
		return
	}
	pipe := os.NewFile(uintptr(fd), "clipboard")
	_, err := pipe.Write(c.formats[mimeType])
	_ = pipe.Close()
	remote.Call(remoteSession+".SelectionWriteDone", 0, serial, err == nil)
	select {
	case c.fetched <- struct{}{}:
	default:
	}
}

func (o *offerer) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bus != nil {
		_ = o.bus.Close()
	}
}
