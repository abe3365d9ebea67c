package dialog

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/win32"
)

// Check reports what would show a question.
func Check(desktop.Session) desktop.Finding { return desktop.Found("dialog", "a message box", nil) }

// Ask shows prompt as plain text, and is true only for Yes. The box closes when ctx ends.
func Ask(ctx context.Context, _ desktop.Session, prompt string) (bool, error) {
	return win32.Ask(ctx, "Hands", prompt)
}
