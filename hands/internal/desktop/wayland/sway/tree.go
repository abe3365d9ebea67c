//go:build unix

package sway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// node is an output, workspace, container or window in sway's tree.
type node struct {
	ID         uint32
	Type       string
	Name       string
	PID        int
	AppID      string `json:"app_id"`
	SandboxID  string `json:"sandbox_app_id"`
	Shell      string // of a window only
	Focused    bool
	Visible    bool
	Fullscreen int            `json:"fullscreen_mode"`
	Rect       desktop.Region // without the title bar
	Content    desktop.Region `json:"window_rect"` // within Rect
	TitleBar   desktop.Region `json:"deco_rect"`
	Workspace  string         `json:"current_workspace"` // of an output
	X11        struct {
		Class, Instance string
		TransientFor    uint32 `json:"transient_for"`
	} `json:"window_properties"`
	Nodes    []node
	Floating []node `json:"floating_nodes"`
}

// window is one with what its place in the tree says.
type window struct {
	wayland.Window
	workspace  desktop.Region
	floats     bool
	fullscreen bool
	// nearby says that its workspace shows, and so perhaps its title on a tab.
	nearby bool
}

// survey is the tree as a list.
type survey struct {
	windows []window // from front to back
	focus   uint32   // a window, or 0
	// focused is false while a lock screen, launcher or other layer has the keyboard.
	focused bool
}

func surveyOf(root node) (s survey) {
	for _, output := range root.Nodes {
		for _, workspace := range output.Nodes {
			s.add(workspace, window{workspace: workspace.Rect, nearby: workspace.Name == output.Workspace})
		}
	}
	return s
}

// markDialogs tells native dialogs, whose parents sway keeps to itself, by its floating them:
// one is a later window of its app, or a portal's. placed are those that float at our request.
func (s *survey) markDialogs(placed func(id uint32) bool) {
	for i, w := range s.windows {
		isParent := func(other window) bool { return other.PID == w.PID && other.ID < w.ID }
		hasParent := slices.ContainsFunc(s.windows, isParent) || strings.Contains(w.Class, "portal")
		if w.floats && !w.X11 && hasParent && !placed(w.ID) {
			s.windows[i].Dialog = true
		}
	}
}

func (s *survey) add(n node, w window) {
	s.focused = s.focused || n.Focused
	for _, child := range slices.Backward(n.Floating) {
		s.add(child, w)
	}
	for _, child := range n.Nodes {
		s.add(child, w)
	}
	if n.Shell == "" {
		return
	}
	if n.Focused {
		s.focus = n.ID
	}
	w.Window = n.window()
	w.floats = n.Type == "floating_con"
	w.fullscreen = n.Fullscreen != 0
	s.windows = append(s.windows, w)
}

func (n node) window() wayland.Window {
	frame, client := n.Rect, n.Content
	if n.Fullscreen == 0 {
		frame.Y -= n.TitleBar.Height
		frame.Height += n.TitleBar.Height
	}
	client.X += n.Rect.X
	client.Y += n.Rect.Y
	return wayland.Window{
		ID:       n.ID,
		PID:      n.PID,
		Class:    cmp.Or(n.AppID, n.X11.Class),
		Instance: n.X11.Instance,
		Sandbox:  n.SandboxID,
		Title:    n.Name,
		Frame:    frame,
		Buffer:   client,
		Client:   client,
		Dialog:   n.X11.TransientFor != 0,
		Hidden:   !n.Visible,
		X11:      n.Shell == "xwayland",

		MenusUnlisted: true,
	}
}
