package tools

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type stateArgs struct {
	IncludeHistory int `json:"include_history" default:"0" min:"0" max:"50" desc:"How many of the latest calls to list. Their text is replaced by its length and a keyed digest."`
}

type state struct {
	Cursor      desktop.Point     `json:"cursor"`
	Displays    []desktop.Display `json:"displays"`
	Latest      *perceive.Shot    `json:"latest_screenshot"`
	ScreenDirty bool              `json:"screen_dirty"`
	KillSwitch  bool              `json:"kill_switch"`
	History     []dispatch.Entry  `json:"history"`
}

func (k *kit) getState() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "get_state", Title: "Get the desktop's state", Class: policy.Read, Retries: true, Idempotent: true,
		Sees: dispatch.SeesNothing,
		Description: "Gives the cursor, the displays, the latest screenshot's details, whether anything has acted since it " +
			"(screen_dirty), and optionally the latest calls.",
	}, func(in stateArgs) (job, error) {
		return job{Run: func(ctx context.Context, _ *call) (_ result, err error) {
			s := state{KillSwitch: k.Killed() != nil, History: k.History(in.IncludeHistory)}
			slices.Reverse(s.History) // if not all fit, the newest stay
			s.History = perceive.Fitting(s.History, perceive.MaxText)
			slices.Reverse(s.History)
			s.Latest, s.ScreenDirty = k.Observer.Latest()
			s.Cursor, err = k.Driver.Cursor(ctx)
			if err == nil {
				s.Displays, err = k.Driver.Displays(ctx)
			}
			return result{Fields: s}, err
		}}, nil
	})
}
