package perceive

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// App is a running app.
type App struct {
	BundleID  *string `json:"bundle_id"`
	Name      string  `json:"name"`
	PID       int     `json:"pid"`
	Frontmost bool    `json:"frontmost"`
}

// Describe returns app as the agent knows it. front is the focused app, or nil.
func Describe(app desktop.App, front *desktop.App) App {
	return App{nullable(app.BundleID), app.Name, app.PID, front != nil && front.Same(app)}
}

// Frontmost returns the focused app, or nil if there is none that can be named.
func (o *Observer) Frontmost(ctx context.Context) (*desktop.App, error) {
	app, err := o.driver.Focused(ctx)
	if errors.Is(err, desktop.ErrUnknownOwner) {
		return nil, nil
	}
	return app, err
}

// Running returns the running app of that name: the focused one, if there are
// several. An empty name means the focused app.
func (o *Observer) Running(ctx context.Context, name string) (desktop.App, error) {
	front, err := o.Frontmost(ctx)
	if err != nil {
		return desktop.App{}, err
	}
	if front != nil && (name == "" || front.Is(name)) {
		return *front, nil
	}
	apps, err := o.driver.Apps(ctx)
	if err != nil {
		return desktop.App{}, err
	}
	if i := slices.IndexFunc(apps, func(app desktop.App) bool { return app.Is(name) }); i >= 0 {
		return apps[i], nil
	}
	missing := fault.New(fault.TargetNotFound, "no running app has that name").
		Fix("Name one of details.known, or start the app with app_open.")
	if name == "" {
		missing.Message = "no app is in front"
	}
	for _, app := range apps {
		missing.Details.Known = append(missing.Details.Known, cmp.Or(app.Name, app.BundleID))
	}
	return desktop.App{}, missing
}
