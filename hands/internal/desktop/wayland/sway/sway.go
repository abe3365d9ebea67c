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
	"syscall"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
)

// Name is what the back end is called.
const Name = "sway"

type sway struct {
	*seat.Seat
	session desktop.Session
	ipc     *ipc
	objects objects
	board   keyboard
	pointer pointer
	shield  shield
}

// objects are the globals in use.
type objects struct {
	keyboards, pointers, screencopy, shm, surfaces, layers, viewports uint32
}

// Dial connects to the session's sway.
func Dial(ctx context.Context, session desktop.Session) (wayland.Compositor, error) {
	connected, err := seat.Dial(ctx, session)
	if err != nil {
		return nil, err
	}
	s := &sway{Seat: connected, session: session}
	s.Devices = s
	if err := s.open(ctx); err != nil {
		connected.Close()
		return nil, err
	}
	return s, nil
}

func (s *sway) open(ctx context.Context) (err error) {
	s.ipc, err = findIPC(s.session, s.Conn.PeerPID())
	if err != nil {
		return err
	}
	for protocol, object := range map[string]*uint32{
		"zwp_virtual_keyboard_manager_v1": &s.objects.keyboards,
		"zwlr_virtual_pointer_manager_v1": &s.objects.pointers,
		"zwlr_screencopy_manager_v1":      &s.objects.screencopy,
		"zwlr_layer_shell_v1":             &s.objects.layers,
		"wl_shm":                          &s.objects.shm,
		"wl_compositor":                   &s.objects.surfaces,
		"wp_viewporter":                   &s.objects.viewports,
	} {
		*object = s.Conn.Bind(protocol, 1, nil)
		if *object == 0 {
			return seat.Lacks(protocol)
		}
	}
	return s.createPointer(ctx)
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
	return surveyOf(root), err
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
	defer s.pointer.forget() // sway may take it along
	return s.ipc.run(ctx, fmt.Sprintf("[con_id=%d] %s", was.ID, command(tree.windows[i], action, to)))
}

// command floats a window that is given a place, since a tiled one has no say in that.
func command(w window, action desktop.WindowAction, to desktop.Region) string {
	switch action {
	case desktop.MoveWindow:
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
