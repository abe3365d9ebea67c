//go:build unix

// Package sway is the Wayland back end for sway. Windows come from its IPC, and input
// and pictures go through wlroots' protocols, which it offers to every program outside
// a sandbox. So there is nothing to install.
package sway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Name is what the back end is called.
const Name = "sway"

type sway struct {
	*seat.Seat
	ipc        *ipc
	canvas     seat.Canvas
	screencopy uint32
	viewports  uint32
	board      keyboard
	pointer    pointer
	shield     shield
	floated    sync.Map // has the ids of the tiled windows that were given a place

	// Of the gate:
	gateCanvas seat.Canvas
	keyboards  uint32
}

// Dial connects to the session's sway.
func Dial(ctx context.Context, session desktop.Session) (wayland.Compositor, error) {
	connected, err := seat.Dial(ctx, session)
	if err != nil {
		return nil, err
	}
	s := &sway{Seat: connected}
	s.Devices = s
	if err := s.open(ctx, session); err != nil {
		connected.Close()
		return nil, err
	}
	return s, nil
}

func (s *sway) open(ctx context.Context, session desktop.Session) (err error) {
	s.ipc, err = findIPC(session, s.Conn.PeerPID())
	if err != nil {
		return err
	}
	s.canvas, err = s.NewCanvas(s.Conn)
	if err != nil {
		return err
	}
	err = seat.BindAll(
		s.Conn,
		map[string]*uint32{"zwlr_screencopy_manager_v1": &s.screencopy, "wp_viewporter": &s.viewports},
	)
	if err != nil {
		return err
	}
	s.shield.clear, err = s.canvas.ClearPixel()
	if err != nil {
		return err
	}
	return s.Open(ctx)
}

func (s *sway) Plug(ctx context.Context, g *seat.Gate) (err error) {
	const create = 0
	var pointers uint32
	err = seat.BindAll(g.Conn, map[string]*uint32{
		"zwp_virtual_keyboard_manager_v1": &s.keyboards,
		"zwlr_virtual_pointer_manager_v1": &pointers,
	})
	if err != nil {
		return err
	}
	s.gateCanvas, err = s.NewCanvas(g.Conn)
	if err != nil {
		return err
	}
	s.pointer.object = g.Conn.Create(wire.To(pointers, create, g.Object, wire.NewID{}), nil)
	if s.board.object.Swap(0) != 0 {
		return s.sendKeymap(ctx)
	}
	return g.Conn.Sync(ctx)
}

func (s *sway) PID() int { return s.Conn.PeerPID() }

func (s *sway) Close() {
	s.unplugKeyboard()
	s.ipc.close()
	s.Seat.Close()
}

func (s *sway) survey(ctx context.Context) (survey, error) {
	var root node
	err := s.ipc.ask(ctx, getTree, "", &root)
	tree := surveyOf(root)
	tree.markDialogs(func(id uint32) bool {
		_, found := s.floated.Load(id)
		return found
	})
	return tree, err
}

// mode is Menu while a binding mode, such as "resize", gives keys other meanings.
func (s *sway) mode(ctx context.Context) (wayland.ShellMode, error) {
	var binding struct{ Name string }
	if err := s.ipc.ask(ctx, getBindingState, "", &binding); err != nil || binding.Name == "default" {
		return "", err
	}
	return wayland.Menu, nil
}

func (s *sway) look(ctx context.Context) (scene wayland.Scene, tree survey, err error) {
	scene, err = s.Survey(ctx)
	if err != nil {
		return scene, tree, err
	}
	tree, err = s.survey(ctx)
	if err != nil {
		return scene, tree, err
	}
	scene.Shell, err = s.mode(ctx)
	if !tree.focused {
		scene.Shell = wayland.Prompt
	}
	scene.Focus = tree.focus
	for _, w := range tree.windows {
		scene.Windows = append(scene.Windows, w.Window)
	}
	return scene, tree, err
}

func (s *sway) Scene(ctx context.Context) (wayland.Scene, error) {
	scene, _, err := s.look(ctx)
	return scene, err
}

func (s *sway) Hit(context.Context, desktop.Point) (wayland.Hit, error) {
	return wayland.Hit{ByOutline: true}, nil
}

func (s *sway) MakeWay(context.Context) error { return nil }

func (s *sway) Manage(ctx context.Context, was wayland.Window, action desktop.WindowAction, to desktop.Region) error {
	tree, err := s.survey(ctx)
	i := slices.IndexFunc(tree.windows, func(w window) bool { return w.ID == was.ID })
	switch {
	case err != nil:
		return err
	case i < 0:
		return wayland.ErrGone
	case action == wayland.Kill && was.PID <= 0:
		return errors.New("sway does not know that window's process")
	case action == wayland.Kill:
		return syscall.Kill(was.PID, syscall.SIGKILL)
	}
	if !tree.windows[i].floats {
		s.floated.Store(was.ID, nil)
	}
	defer s.pointer.forget() // sway may take it along
	order := fmt.Sprintf("[con_id=%d] %s", was.ID, command(tree.windows[i], action, to))
	if err := s.ipc.run(ctx, order); err != nil || !strings.Contains(order, "resize") {
		return err
	}
	// An app that is late to draw its size of before thereby gets that back.
	if err := awaitAnswer(ctx, was.PID); err != nil {
		return err
	}
	return s.ipc.run(ctx, order)
}

// awaitAnswer returns when an app has had the time to act on what sway has told it.
func awaitAnswer(ctx context.Context, pid int) error {
	const frameTime, limit = 40 * time.Millisecond, 2 * time.Second
	if err := clock.Sleep(ctx, frameTime); err != nil {
		return err
	}
	_, err := desktop.Poll(ctx, limit, func() (bool, error) { return !slices.Contains(proc.Busy(pid), pid), nil })
	return err
}

// command floats a window that is given a place, since a tiled one has no say in that.
func command(w window, action desktop.WindowAction, to desktop.Region) string {
	switch action {
	case desktop.MoveWindow:
		if w.floats && !w.fullscreen { // whose size may be that of before a resize which the app has yet to draw
			return fmt.Sprintf("move absolute position %.0f %.0f", to.X, to.Y)
		}
		to.Width, to.Height = w.Frame.Width, w.Frame.Height
	case desktop.ResizeWindow:
		to.X, to.Y = w.Frame.X, w.Frame.Y
	case desktop.MaximizeWindow:
		to = w.workspace
	case desktop.MinimizeWindow:
		return "move scratchpad"
	case desktop.CloseWindow:
		return "kill" // which only asks
	default:
		return "focus"
	}
	const place = "fullscreen disable, floating enable, resize set %.0f px %.0f px, move absolute position %.0f %.0f"
	return fmt.Sprintf(place, to.Width, to.Height, to.X, to.Y)
}
