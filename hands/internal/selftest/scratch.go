package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
)

// scratch is the editors that the self-test has started, each on an empty file.
type scratch struct {
	ctx     context.Context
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
	switch s.driver.Name {
	case "x11", "wayland":
		return s.startZenity(title, file)
	case "windows":
		return s.startOwn(title)
	case "macos":
		return s.startTextEdit(title, file)
	}
	return errors.New("the self-test needs a real desktop")
}

func (s *scratch) startZenity(title, file string) error {
	args := []string{"--text-info", "--editable", "--title=" + title, "--filename=" + file}
	return s.start(s.driver.Session.Command(s.ctx, "zenity", args...))
}

func (s *scratch) startOwn(title string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return s.start(exec.CommandContext(s.ctx, self, windows.ScratchFlag, title))
}

func (s *scratch) start(editor *exec.Cmd) error {
	if err := editor.Start(); err != nil {
		return fmt.Errorf("cannot open the scratch window: %w", err)
	}
	s.cleanUp = append(s.cleanUp, func() {
		_ = editor.Process.Kill()
		_ = editor.Wait()
	})
	return nil
}

// startTextEdit has the system start a second TextEdit, so that it is ours to end.
// As our own child, macOS would kill it. Its process is known by its window.
func (s *scratch) startTextEdit(title, file string) error {
	// These keep it from restoring documents and correcting text.
	plain := []string{
		"-ApplePersistenceIgnoreState", "YES", "-SmartQuotes", "NO",
		"-CorrectSpellingAutomatically", "NO", "-SmartCopyPaste", "NO",
	}
	args := append([]string{"-n", "-F", "-b", "com.apple.TextEdit", file, "--args"}, plain...)
	if err := exec.Command("/usr/bin/open", args...).Run(); err != nil {
		return fmt.Errorf("cannot open the scratch window: %w", err)
	}
	var editor desktop.App
	_, err := desktop.Poll(s.ctx, patience, func() (bool, error) {
		all, err := s.driver.Windows(s.ctx)
		i := slices.IndexFunc(all, func(w desktop.Window) bool { return strings.Contains(w.Title, title) })
		if i >= 0 {
			editor = all[i].App
			s.cleanUp = append(s.cleanUp, func() { _ = s.driver.Quit(context.WithoutCancel(s.ctx), editor, true) })
		}
		return i >= 0, err
	})
	return err
}

func (s *scratch) close() {
	for _, undo := range slices.Backward(s.cleanUp) {
		undo()
	}
}
