package control

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

var (
	errRelative = fault.Invalid("a file dialog takes an absolute path")
	errNoFolder = fault.Invalid("the folder of that path does not exist")
)

func errNoFile() *fault.Error { return fault.Invalid("there is no file at that path") }

func absent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// attachFile presses a button, and chooses a file in the dialog that it opens.
func (w Worker) attachFile(ctx context.Context, button *desktop.Located, path string) error {
	if !filepath.IsAbs(path) {
		return unsuited(*button, "takes no value but a file's absolute path")
	}
	// Chromium attaches a file that does not exist, and fails only when the form is sent.
	if button.InPage && absent(path) {
		return errNoFile().Fix("To save under a new name, press the button, and then use the role filedialog.")
	}
	if err := w.Reveal(ctx, button); err != nil {
		return err
	}
	before, err := w.Observer.Glimpse(ctx)
	if err != nil {
		return err
	}
	if err := w.Press(ctx, button); err != nil {
		return err
	}
	if err := w.ChooseFile(ctx, path, 3*effectTime); err != nil {
		return err
	}
	taken, err := desktop.Poll(ctx, effectTime, func() (bool, error) {
		after, err := w.Observer.Glimpse(ctx)
		return after.Window != "" && len(perceive.Changes(before.Page(), after.Page())) > 0, err
	})
	if err == nil && !taken {
		return fault.New(fault.InputLost, "the file dialog closed, but the window shows no sign of the file").
			Fix("Look whether it has the file.")
	}
	if now, err := w.Driver.Locate(ctx, button.Ref); err == nil {
		*button = now
	}
	return err
}

// ChooseFile waits up to limit for a file dialog to have the focus, enters a path
// and confirms it. It fails unless the dialog then closes.
func (w Worker) ChooseFile(ctx context.Context, path string, limit time.Duration) error {
	if !filepath.IsAbs(path) {
		return errRelative
	}
	var dialog perceive.Window
	found, err := desktop.Poll(ctx, limit, func() (bool, error) {
		var err error
		dialog, err = w.Observer.WindowOrFocused(ctx, "")
		return err == nil && w.isFileDialog(ctx, dialog), nil
	})
	if err != nil {
		return err
	}
	if !found {
		return fault.New(fault.TargetNotFound, "no file dialog has the focus").Fix("Open one, as with menu_select.")
	}
	w.AwaitReaction(ctx)
	// GTK passes over a Return that comes while it reads the folder, and a Mac
	// takes one for the path and one for the dialog.
	confirms := []string{"Return", "Return", "Return"}
	tree, err := w.Observer.Controls(ctx, dialog)
	// A dialog whose field answers is not blind, though its window was not found.
	field, _ := w.Driver.Focus(ctx, dialog.App, 0)
	blind := perceive.Treeless(err) && (!field.Editable || field.Lags)
	isNew := absent(path)
	switch {
	case absent(filepath.Dir(path)):
		return errNoFolder
	case isNew && onlyOpens(dialog, tree):
		return errNoFile().Fix("This dialog opens files, and is still open. Give another path, or press Escape.")
	// Chromium's has no elements. Return cancels its Open, and does nothing in its Save.
	case blind && runtime.GOOS == "linux" && (isNew || savingTitle.MatchString(dialog.Title)):
		confirms = []string{"alt+s", "Return"}
	case blind && runtime.GOOS == "linux":
		confirms = []string{"alt+o", "Return"}
	}
	err = w.enterPath(ctx, dialog, path, blind)
	if err != nil && fault.From(err).Code == fault.InputLost {
		err = w.pastePath(ctx, dialog, path)
	}
	if err != nil {
		return err
	}
	for _, chord := range confirms {
		if err := w.press(ctx, chord); err != nil {
			return err
		}
		left, err := w.awaitLeaving(ctx, dialog)
		if err == nil && left && isNew && blind {
			return awaitFile(ctx, path)
		}
		if left || err != nil {
			return err
		}
	}
	return fault.New(fault.InputLost, "the file dialog did not take the path, and is still open").
		Fix("The file or its folder may not exist. Look at the dialog.")
}

var (
	openingTitle = regexp.MustCompile(`(?i)^(open|file upload|upload|attach|import)\b`)
	savingTitle  = regexp.MustCompile(`(?i)\b(save|export|new|create)\b`)
)

// onlyOpens reports whether a dialog is for files that exist. GTK's hands a missing one
// to its app as if it were there. One that saves always has a field for the name.
func onlyOpens(dialog perceive.Window, tree desktop.Tree) bool {
	if openingTitle.MatchString(dialog.Title) && !savingTitle.MatchString(dialog.Title) {
		return true
	}
	_, hasField := tree.Root.Find(func(e desktop.Element) bool { return e.Editable && e.Role != desktop.RoleCell })
	return len(tree.Root.Children) > 0 && !tree.Truncated && !hasField
}

// awaitFile is for a dialog that may have been to open or to save. An app that saves
// may add to the name.
func awaitFile(ctx context.Context, path string) error {
	begun, err := desktop.Poll(ctx, effectTime, func() (bool, error) {
		entries, err := os.ReadDir(filepath.Dir(path))
		named := func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), filepath.Base(path)) }
		return slices.ContainsFunc(entries, named), err
	})
	if err == nil && !begun {
		return fault.New(fault.InputLost, "the dialog closed, but there is no file at that path").
			Fix("If it was to open one, correct the path. If it was to save, look whether the app has a question.")
	}
	return err
}

// isFileDialog knows one by its list of files and its lack of a document. Where a
// dialog has no elements, being one must do.
func (w Worker) isFileDialog(ctx context.Context, window perceive.Window) bool {
	tree, err := w.Observer.Controls(ctx, window)
	if err != nil || !window.Dialog {
		return perceive.Treeless(err) && window.Dialog
	}
	_, lists := tree.Root.Find(func(e desktop.Element) bool {
		return slices.Contains([]string{desktop.RoleTable, desktop.RoleList, "AXTree", "AXBrowser"}, e.Role)
	})
	return lists
}

func (w Worker) enterPath(ctx context.Context, dialog perceive.Window, path string, blind bool) error {
	if name, found := w.nameBox(ctx, dialog); found {
		if err := w.Focus(ctx, &name); err != nil {
			return err
		}
		return w.SetValue(ctx, &name, path)
	}
	goToPath := "ctrl+l"
	switch w.System() {
	case "macos":
		goToPath = "cmd+shift+g"
	case "windows": // where ctrl+l leads to the address bar, which would start the file
		goToPath = "alt+n"
	}
	if err := w.press(ctx, goToPath); err != nil {
		return err
	}
	var focus desktop.Focus
	_, err := desktop.Poll(ctx, 2*hintTime, func() (bool, error) {
		var err error
		focus, err = w.Driver.Focus(ctx, dialog.App, 0)
		return focus.Editable || blind, err
	})
	if err != nil {
		return err
	}
	if blind || !focus.Editable {
		err := w.replaceAll(ctx, path)
		w.AwaitReaction(ctx)
		return err
	}
	field, err := w.Driver.Locate(ctx, focus.Ref)
	if err != nil {
		return err
	}
	return w.SetValue(ctx, &field, path)
}

// nameBox finds the field for the file's name in KDE's dialog, where ctrl+l leads to a bar
// that takes only folders. It is that of the first combo box, and no other dialog on Linux has one.
func (w Worker) nameBox(ctx context.Context, dialog perceive.Window) (_ desktop.Located, found bool) {
	tree, err := w.Observer.Controls(ctx, dialog)
	if err != nil || runtime.GOOS != "linux" {
		return desktop.Located{}, false
	}
	box, _ := tree.Root.Find(func(e desktop.Element) bool { return e.Role == desktop.RoleComboBox })
	field, found := box.Find(func(e desktop.Element) bool { return e.Editable })
	if !found {
		return desktop.Located{}, false
	}
	name, err := w.Driver.Locate(ctx, field.Ref)
	return name, err == nil
}

// pastePath is for a field that has lost keys, as Qt's does under Wayland while its
// list of completions closes.
func (w Worker) pastePath(ctx context.Context, dialog perceive.Window, path string) error {
	focus, err := w.Driver.Focus(ctx, dialog.App, 0)
	if err != nil {
		return err
	}
	field, err := w.Driver.Locate(ctx, focus.Ref)
	if err != nil {
		return err
	}
	if err := w.press(ctx, "cmd+a"); err != nil {
		return err
	}
	if _, err := w.Input.Paste(ctx, path, true); err != nil {
		return err
	}
	return w.confirm(ctx, &field, func(now desktop.Located) bool { return now.Value == path })
}

// awaitLeaving reports whether a dialog closes. A question that it raises is an error.
func (w Worker) awaitLeaving(ctx context.Context, dialog perceive.Window) (bool, error) {
	return desktop.Poll(ctx, 3*hintTime, func() (bool, error) {
		windows, err := w.Observer.Windows(ctx)
		if !slices.ContainsFunc(
			windows,
			func(other perceive.Window) bool { return other.Ref == dialog.Ref && !other.Minimized },
		) {
			return true, err
		}
		asks := func(other perceive.Window) bool {
			return other.Focused && other.Dialog && other.Ref != dialog.Ref && other.PID == dialog.PID
		}
		if slices.ContainsFunc(windows[:1], asks) {
			err = fault.New(fault.InputLost, "the file dialog has a question, such as whether to replace the file").
				Fix("Take a snapshot, and answer it.")
		}
		return false, err
	})
}
