package tools

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type appCloseArgs struct {
	App   string `json:"app" min:"1" max:"300" desc:"A running app's whole name or bundle id."`
	Force bool   `json:"force" default:"false" desc:"Kill it, losing unsaved work. This is sensitive, so the person may be asked first."`
}

func (k *kit) appClose() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "app_close",
		Title:       "Quit an app",
		Class:       policy.Act,
		Retries:     true,
		Idempotent:  true,
		Destructive: true,
		Description: "Asks an app to quit, and does not wait for it: the app may first ask about saving. Use wait with window_gone to be sure.",
	}, func(in appCloseArgs) (job, error) {
		var app desktop.App
		return job{
			Named:     true,
			Sensitive: in.Force,
			Aim:       k.aimAtRunning(in.App, &app),
			Run: func(ctx context.Context, c *call) (result, error) {
				quit := func(d desktop.Driver) error { return d.Quit(ctx, app, in.Force) }
				return result{}, c.Input().On(ctx, app, quit)
			},
		}, nil
	})
}

type appList struct {
	Apps      []perceive.App `json:"apps"`
	Frontmost *perceive.App  `json:"frontmost"`
}

func (k *kit) appList() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "app_list",
		Title:       "List running apps",
		Sees:        dispatch.SeesFocus,
		Class:       policy.Read,
		Retries:     true,
		Idempotent:  true,
		Description: "Lists the running apps and says which is in front. On Linux, bundle_id is the window class.",
	}, func(struct{}) (job, error) {
		return job{Run: func(ctx context.Context, _ *call) (result, error) {
			front, err := k.Observer.Frontmost(ctx)
			if err != nil {
				return result{}, err
			}
			var list appList
			if front != nil {
				list.Frontmost = new(perceive.Describe(*front, front))
			}
			apps, err := k.Driver.Apps(ctx)
			for _, app := range apps {
				list.Apps = append(list.Apps, perceive.Describe(app, front))
			}
			return result{Fields: list}, err
		}}, nil
	})
}
