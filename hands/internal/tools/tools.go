// Package tools is the built-in tools. Each checks its arguments, says what it
// aims at, and calls the driver; package dispatch does the rest.
package tools

import (
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

// kit is what the tools work with.
type kit struct {
	*dispatch.Dispatcher
	checker condition.Checker
}

// All returns the built-in tools of a dispatcher.
func All(d *dispatch.Dispatcher) []dispatch.Tool {
	k := &kit{Dispatcher: d}
	k.checker = condition.Checker{
		Observer:  d.Observer,
		Settings:  d.Settings,
		Cursor:    d.Driver.Cursor,
		Clipboard: k.readClipboard,
	}
	all := []dispatch.Tool{
		k.snapshot(), k.elementAct(), k.menuSelect(), k.readText(),
		k.screenshot(), k.getState(), k.findText(), k.getUITree(), k.findElement(), k.wait(), k.verify(),
		k.mouseMove(), k.mouseClick(), k.mouseDrag(), k.mouseScroll(), k.keyboardType(), k.keyPress(),
		k.clipboardGet(), k.clipboardSet(), k.clipboardPaste(),
		k.windowList(), k.windowFocus(), k.windowManage(), k.appOpen(), k.appClose(), k.appList(),
		k.executeSequence(),
	}
	for i, t := range all {
		if t.Class == policy.Act {
			all[i] = dispatch.Observed(t)
		}
	}
	return all
}

type (
	job    = dispatch.Job
	call   = dispatch.Call
	result = dispatch.Result
)

// dirtied is the result of an action that has nothing more to tell.
type dirtied struct {
	ScreenDirty bool `json:"screen_dirty"`
}

var dirty = dirtied{true}

// millisOr returns the time that a call gave, or else the one that is set.
func millisOr(given *settings.Millis, otherwise settings.Millis) time.Duration {
	if given != nil {
		return given.Duration()
	}
	return otherwise.Duration()
}

// aimAtRunning aims at the running app of that name, and stores it in app.
func (k *kit) aimAtRunning(name string, app *desktop.App) func(context.Context) ([]*desktop.App, error) {
	return func(ctx context.Context) (_ []*desktop.App, err error) {
		*app, err = k.Observer.Running(ctx, name)
		return []*desktop.App{app}, err
	}
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}
