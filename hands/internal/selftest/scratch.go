package selftest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// scratch is the editors that the self-test has started, each on an empty file.
type scratch struct {
	driver  desktop.Driver
	cleanUp []func()
}

func (s *scratch) open(title string) error {
	dir, err := os.MkdirTemp("", "hands")
	if err != nil {
		return err
	}
	s.cleanUp = append(s.cleanUp, func() { _ = os.RemoveAll(dir) })
	file := filepath.Join(dir, title+".txt")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return err
	}
	var editor *exec.Cmd
	switch s.driver.Name {
	case "x11":
		editor = exec.Command("zenity", "--text-info", "--editable", "--title="+title, "--filename="+file)
	case "macos":
		// The program itself is started, so that it is ours to end and not the user's
		// TextEdit. The arguments keep it from restoring documents and correcting text.
		editor = exec.Command(
			"/System/Applications/TextEdit.app/Contents/MacOS/TextEdit",
			"-NSOpen",
			file,
			"-ApplePersistenceIgnoreState",
			"YES",
			"-SmartQuotes",
			"NO",
			"-CorrectSpellingAutomatically",
			"NO",
			"-SmartCopyPaste",
			"NO",
		)
	default:
		return errors.New("the self-test needs a real desktop")
	}
	if err := editor.Start(); err != nil {
		return fmt.Errorf("cannot open the scratch window: %w", err)
	}
	s.cleanUp = append(s.cleanUp, func() { _ = editor.Process.Kill(); _ = editor.Wait() })
	return nil
}

func (s *scratch) close() {
	for _, undo := range slices.Backward(s.cleanUp) {
		undo()
	}
}
