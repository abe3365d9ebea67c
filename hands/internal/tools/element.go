package tools

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type inApp struct {
	App string `json:"app,omitempty" max:"300" desc:"A running app's whole name or bundle id; the frontmost app if absent."`
}

// inspect makes a job that reads one app.
func (k *kit) inspect(in inApp, read func(context.Context, desktop.App) (any, error)) job {
	return job{Aim: k.aimAtRunning(in.App, new(desktop.App)), Run: func(ctx context.Context, c *call) (result, error) {
		app, err := k.Observer.Running(ctx, in.App)
		if err == nil {
			err = c.Permit(&app)
		}
		if err != nil {
			return result{}, err
		}
		fields, err := read(ctx, app)
		return result{Fields: fields}, err
	}}
}

type treeArgs struct {
	inApp
	MaxDepth int `json:"max_depth" default:"8" min:"1" max:"20" desc:"Levels to show; the app itself is level 1."`
}

func (k *kit) getUITree() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "get_ui_tree",
		Title:      "Get an app's elements",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Description: "Gives an app's accessibility tree: each element's role, title, value and region in points, and a ref that " +
			"mouse_click accepts. truncated says that there were too many elements; find_element searches further and deeper. " +
			"A denied app's tree is withheld.",
	}, func(in treeArgs) (job, error) {
		return k.inspect(in.inApp, func(ctx context.Context, app desktop.App) (any, error) {
			return k.Observer.Tree(ctx, app, in.MaxDepth)
		}), nil
	})
}

type findElementArgs struct {
	Role string `json:"role,omitempty" max:"100" desc:"Such as button, textfield, checkbox, link or menuitem; AXButton is the same as button."`
	Name string `json:"name,omitempty" max:"200" desc:"Part of the element's title or value, in any case."`
	inApp
	Limit int `json:"limit" default:"20" min:"1" max:"200" desc:"The most elements to return."`
}

func (k *kit) findElement() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "find_element",
		Title:      "Find a control",
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
		Description: "Searches an app's accessibility tree by role, name or both. Elements on screen come first, then exact titles, " +
			"then those of the focused window. Give an element's ref to mouse_click. If an app publishes no tree, use find_text.",
	}, func(in findElementArgs) (job, error) {
		if in.Role == "" && in.Name == "" {
			return job{}, fault.Invalid("give role, name or both")
		}
		return k.inspect(in.inApp, func(ctx context.Context, app desktop.App) (any, error) {
			return k.Observer.FindElements(ctx, app, in.Role, in.Name, in.Limit)
		}), nil
	})
}
