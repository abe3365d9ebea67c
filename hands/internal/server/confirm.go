package server

import (
	"context"
	"errors"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func confirmer(mode string, driver desktop.Driver) dispatch.Confirmer {
	return func(ctx context.Context, q dispatch.Question) (bool, error) {
		switch mode {
		case "dialog":
			return driver.Confirm(ctx, q.Prompt)
		case "chat":
			return askInChat(ctx, q.Prompt)
		}
		return false, errors.New("HANDS_SECURITY__CONFIRMATION is deny")
	}
}

// askInChat needs a ticked box, so a client that accepts every form says no.
func askInChat(ctx context.Context, prompt string) (bool, error) {
	answer := mcpserver.Ask(
		ctx,
		mcpserver.Form{Message: prompt, Fields: []mcpserver.Field{mcpserver.Checkbox("allow", "Allow this once")}},
	)
	if answer.Action == mcpserver.Unanswered {
		return false, errors.New("the client shows no forms, or gave no answer")
	}
	return answer.Ticked("allow"), nil
}
