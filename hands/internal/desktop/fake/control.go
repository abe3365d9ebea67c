package fake

import (
	"context"
	"errors"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Perform implements desktop.Controls. Like many real apps, these decline, and are
// worked by pointer and keyboard.
func (d *Desktop) Perform(ctx context.Context, _ string, _ desktop.Operation, _ string) error {
	return d.do(ctx, "Perform", func() error { return errors.ErrUnsupported })
}

// Options implements desktop.Accessibility. No window here has a combo box.
func (d *Desktop) Options(ctx context.Context, _ string) ([]string, error) {
	return read(ctx, d, "Options", func() ([]string, error) { return nil, nil })
}

// Cells implements desktop.Accessibility. No window here has a spreadsheet.
func (d *Desktop) Cells(ctx context.Context, _ string, _, _ desktop.Cell) ([]desktop.Element, error) {
	return read(ctx, d, "Cells", func() ([]desktop.Element, error) { return nil, errGone })
}

// ReadText implements desktop.Accessibility.
func (d *Desktop) ReadText(ctx context.Context, ref string, _ int) (string, error) {
	return read(ctx, d, "ReadText", func() (string, error) {
		if w := d.find(strings.TrimSuffix(ref, "/field")); w != nil && d.trees[w.App.PID].Role == "" {
			return string(w.text), nil
		}
		for _, app := range d.running {
			if e, found := d.top(app, desktop.TreeLimits{Below: ref}); found {
				return textOf(e)
			}
		}
		return "", errGone
	})
}

func textOf(e desktop.Element) (string, error) {
	if e.Role == desktop.RolePassword {
		return "", desktop.ErrPassword
	}
	var lines []string
	for _, part := range e.All(func(part desktop.Element) bool { return part.Value != "" }) {
		lines = append(lines, part.Value)
	}
	return strings.Join(lines, "\n"), nil
}

// Obscured implements desktop.Accessibility. No window here has a page.
func (d *Desktop) Obscured(ctx context.Context, _ string, _ desktop.Point) (bool, error) {
	return read(ctx, d, "Obscured", func() (bool, error) { return false, nil })
}
