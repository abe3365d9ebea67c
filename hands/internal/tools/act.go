package tools

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/control"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

func (k *kit) worker(c *call) control.Worker {
	return control.Worker{Dispatcher: k.Dispatcher, Input: c.Input()}
}

type actArgs struct {
	Ref  string `json:"ref,omitempty" min:"1" max:"500" desc:"From snapshot, in place of name and role."`
	Name string `json:"name,omitempty" min:"1" max:"300" desc:"The element's name or label; in a spreadsheet, a cell such as B3."`
	Role string `json:"role,omitempty" min:"1" max:"100" desc:"As in snapshot, such as button; or filedialog."`
	inWindow
	Action  string          `json:"action" default:"press" enum:"press,set_value,select,check,uncheck,expand,collapse,focus,scroll_into_view" desc:"What to do."`
	Value   *string         `json:"value,omitempty" max:"100000" desc:"For set_value, the new value. For select, the option of a combo box or list."`
	Timeout settings.Millis `json:"timeout_ms" default:"3000" min:"0" max:"60000" desc:"Milliseconds to wait for a named element."`
}

const actDescription = "Works one control, scrolling to it if need be, and reads the result back. " +
	"Two matches are an error that lists them. set_value takes text, a slider's number, " +
	"a date as 2026-03-09 or time as 14:30, or a cell's text or formula (tabs and newlines fill a range). " +
	"With role filedialog, or on a button that opens one, it takes a file's absolute path and confirms the dialog."

// fileDialog is the role that stands for the focused file dialog as a whole.
const fileDialog = "filedialog"

type acted struct {
	// Element is as it is afterwards, but for a pressed one that has no checked state.
	Element string `json:"element,omitempty"`
}

func (k *kit) elementAct() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "element_act",
		Title:       "Work a control",
		Class:       policy.Act,
		Destructive: true,
		Description: actDescription,
	}, func(in actArgs) (job, error) {
		var value string
		if in.Value != nil {
			value = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*in.Value)
			in.Value = &value
		}
		const steps = 30 * time.Second // of waiting for effects
		return job{
			Aim:    k.aimAtRefOrWindow(in.Ref, in.Window),
			Text:   in.Value,
			Enters: value,
			Takes:  in.Timeout.Duration() + steps + 2*k.typingTime(value, 0),
			Run: func(ctx context.Context, c *call) (result, error) {
				fields, err := k.act(ctx, k.worker(c), in, value)
				return result{Fields: fields}, err
			},
		}, in.check(value)
	})
}

func (in actArgs) check(value string) error {
	switch named := in.Name != "" || in.Role != ""; {
	case named == (in.Ref != ""):
		return fault.Invalid("give ref, or else name, role or both")
	case in.Action == "set_value" && in.Value == nil:
		return fault.Invalid("set_value needs value")
	case in.Action != "set_value" && in.Action != "select" && in.Value != nil:
		return fault.Invalid("value goes only with the actions set_value and select")
	case in.Role == fileDialog && in.Action != "set_value":
		return fault.Invalid("the role %s goes only with set_value", fileDialog)
	}
	return desktop.CheckText(value)
}

// suits reports whether the action is for such an element, when it is sought by name.
func (in actArgs) suits(e desktop.Element) bool {
	switch in.Action {
	case "set_value":
		return control.TakesValue(e) || e.Role == desktop.RoleButton && filepath.IsAbs(*in.Value)
	case "check", "uncheck":
		return e.Checked != desktop.NoSwitch
	case "expand", "collapse":
		return e.Expanded != desktop.NoSwitch
	}
	return e.Role != desktop.RoleWindow && e.Role != desktop.RolePage || in.Role != ""
}

func (k *kit) act(ctx context.Context, w control.Worker, in actArgs, value string) (out acted, err error) {
	var e desktop.Located
	switch {
	case in.Role == fileDialog:
		return out, w.ChooseFile(ctx, value, in.Timeout.Duration())
	case in.Ref != "":
		e, err = control.Locate(ctx, k.Driver, in.Ref)
	default:
		query := control.Query{Window: in.Window, Name: in.Name, Role: in.Role, Suits: in.suits}
		e, err = w.Find(ctx, query, in.Timeout.Duration())
	}
	if err != nil {
		return out, err
	}
	if err := w.Raise(ctx, e); err != nil {
		return out, err
	}
	switch in.Action {
	case "press":
		err = w.PressAndLook(ctx, &e)
	case "set_value":
		err = w.SetValue(ctx, &e, value)
	case "select":
		err = w.Select(ctx, &e, value)
	case "check", "uncheck":
		err = w.Check(ctx, &e, desktop.SwitchOf(in.Action == "check"))
	case "expand", "collapse":
		err = w.Expand(ctx, &e, desktop.SwitchOf(in.Action == "expand"))
	case "focus":
		err = w.Focus(ctx, &e)
	case "scroll_into_view":
		err = w.Reveal(ctx, &e)
	}
	return acted{control.Describe(e)}, err
}

type menuArgs struct {
	Path []string `json:"path" min:"1" max:"8" desc:"Such as [\"File\", \"Save As\"]."`
}

func (k *kit) menuSelect() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "menu_select",
		Title:       "Choose from a menu",
		Class:       policy.Act,
		Destructive: true,
		Description: "Chooses an item from the focused window's menus. The path begins in the menu bar, " +
			"in an open menu, or at a button that opens one. A wrong step lists what is there, in details.known.",
	}, func(in menuArgs) (job, error) {
		return job{
			Takes: time.Duration(len(in.Path)) * 5 * time.Second,
			Run: func(ctx context.Context, c *call) (result, error) {
				chosen, err := k.worker(c).Menu(ctx, in.Path)
				return result{Fields: chosen}, err
			},
		}, nil
	})
}
