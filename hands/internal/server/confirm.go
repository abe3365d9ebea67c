package server

import (
	"context"
	"errors"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/dialog"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// ConfirmationMode is how the person is asked. Beside a private desktop they may
// have none of their own to show a dialog on, and are then asked in the chat.
func ConfirmationMode(s *settings.Settings) string {
	if s.Security.Confirmation == "dialog" && s.Private() && !dialog.Check(PersonsSession()).OK {
		return "chat"
	}
	return s.Security.Confirmation
}

// confirmer asks as the settings say. A dialog goes to the person's own session.
func confirmer(mode, driver string, person desktop.Session) dispatch.Confirmer {
	return func(ctx context.Context, q dispatch.Question) (bool, error) {
		switch mode {
		case "dialog":
			if driver == "fake" {
				return false, errors.New("the simulated desktop shows no dialogs")
			}
			return dialog.Ask(ctx, person, q.Prompt)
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
