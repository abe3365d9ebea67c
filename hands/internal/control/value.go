package control

import (
	"context"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
)

// TakesValue reports whether SetValue is for such an element.
func TakesValue(e desktop.Element) bool {
	switch e.Role {
	case desktop.RoleTextField, desktop.RolePassword, desktop.RoleSlider, desktop.RoleDateField, desktop.RoleComboBox:
		return true
	case desktop.RoleCell:
		return e.Editable
	}
	return false
}

var errPassword = fault.New(fault.PolicyDenied, "a password field is not written").
	Fix("Ask the person to enter the password.")

// SetValue replaces what an element holds. On a button it chooses the file of that
// path in the dialog that the button opens.
func (w Worker) SetValue(ctx context.Context, e *desktop.Located, value string) error {
	switch {
	case e.Role == desktop.RolePassword:
		return errPassword
	case e.Role == desktop.RoleSlider, e.Max > e.Min && !e.InPage:
		return w.setNumber(ctx, e, value)
	case e.Role == desktop.RoleDateField:
		return w.setDate(ctx, e, value)
	case e.Role == desktop.RoleComboBox && !e.Editable:
		return w.setBox(ctx, e, value)
	case e.Role == desktop.RoleCell && e.Editable:
		return w.setCells(ctx, e, value)
	case e.Role == desktop.RoleButton:
		return w.attachFile(ctx, e, value)
	// Selecting all in a paragraph would select its whole document.
	case e.Editable && (TakesValue(e.Element) || e.InPage):
		return w.setText(ctx, e, value)
	}
	return unsuited(*e, "takes no value")
}

func (w Worker) setNumber(ctx context.Context, e *desktop.Located, value string) error {
	wanted, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(wanted) || e.Max > e.Min && (wanted < e.Min || wanted > e.Max) {
		return fault.Invalid("the value must be a number from %g to %g", e.Min, e.Max)
	}
	value = strings.TrimSpace(value)
	holds := func(now desktop.Located) bool {
		held, err := strconv.ParseFloat(now.Value, 32)
		return err == nil && float32(held) == float32(wanted)
	}
	if done, err := w.try(ctx, e, desktop.SetNumber, value, holds); done || err != nil {
		return err
	}
	if e.Editable {
		err = w.typeNumber(ctx, e, value)
	} else {
		err = w.slideTo(ctx, e, wanted)
	}
	if err != nil {
		return err
	}
	return w.confirm(ctx, e, holds)
}

// slideTo moves a slider that takes no requests by its arrow keys. The first key
// shows how far each one goes.
func (w Worker) slideTo(ctx context.Context, e *desktop.Located, wanted float64) error {
	const mostSteps = 1000
	start, err := strconv.ParseFloat(e.Value, 64)
	if err != nil {
		return lost(*e)
	}
	if err := w.Focus(ctx, e); err != nil {
		return err
	}
	onward, back, was := "Right", "Left", e.Value
	if wanted < start {
		onward, back = back, onward
	}
	if err := w.press(ctx, onward); err != nil {
		return err
	}
	if err := w.confirm(ctx, e, func(now desktop.Located) bool { return now.Value != was }); err != nil {
		return err
	}
	reached, err := strconv.ParseFloat(e.Value, 64)
	left := math.Round((wanted - reached) / (reached - start))
	if err != nil || !(math.Abs(left) <= mostSteps) {
		return lost(*e)
	}
	return w.steps(ctx, int(left), onward, back)
}

// typeNumber leaves the field, since only that makes a spin button take its text.
func (w Worker) typeNumber(ctx context.Context, e *desktop.Located, number string) error {
	if err := w.Focus(ctx, e); err != nil {
		return err
	}
	if err := w.replaceAll(ctx, number); err != nil {
		return err
	}
	return w.press(ctx, "Tab")
}

// setText leaves the focus in the field. A page is always typed into, since its
// scripts listen for keys.
func (w Worker) setText(ctx context.Context, e *desktop.Located, value string) error {
	if err := w.Focus(ctx, e); err != nil {
		return err
	}
	holds := func(same func(held, wanted string) bool) func(desktop.Located) bool {
		return func(now desktop.Located) bool { return w.holdsText(ctx, now, value, same) }
	}
	if !e.InPage {
		exactly := func(held, wanted string) bool { return held == wanted }
		if done, err := w.try(ctx, e, desktop.SetText, value, holds(exactly)); done || err != nil {
			return err
		}
	}
	if err := w.replaceAll(ctx, value); err != nil {
		return w.showing(ctx, *e, err)
	}
	return w.confirm(ctx, e, holds(sameButForMask))
}

// holdsText reads a field whole where its value may be only a part: a long text is cut, and a
// page's editor keeps its lines in blocks, of which the empty ones are not read.
func (w Worker) holdsText(
	ctx context.Context,
	e desktop.Located,
	wanted string,
	same func(held, wanted string) bool,
) bool {
	if !e.Partial && !e.InPage {
		return same(e.Value, wanted)
	}
	if !e.Partial && e.Value != "" && same(e.Value, wanted) {
		return true
	}
	held, err := w.Driver.ReadText(ctx, e.Ref, 2*len(wanted)+1)
	if err != nil {
		return false
	}
	isInBlocks := !e.Partial && withoutBlankLines(held) != withoutBlankLines(e.Value)
	return same(held, wanted) || isInBlocks && same(held, withoutBlankLines(wanted))
}

func withoutBlankLines(text string) string {
	var kept []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			kept = append(kept, strings.TrimRightFunc(line, unicode.IsSpace))
		}
	}
	return strings.Join(kept, "\n")
}

// showing adds to a loss of input what the field holds instead.
func (w Worker) showing(ctx context.Context, e desktop.Located, failure error) error {
	if fault.From(failure).Code != fault.InputLost {
		return failure
	}
	now, err := w.Driver.Locate(ctx, e.Ref)
	if err != nil {
		return failure
	}
	return lost(now)
}

// setBox writes into the field that a combo box has, or else chooses an option.
func (w Worker) setBox(ctx context.Context, box *desktop.Located, value string) error {
	const depth, most = 3, 50 // the field is in the box, or in a group there
	tree, err := w.Driver.Tree(ctx, box.App, desktop.TreeLimits{Below: box.Ref, MaxDepth: depth, MaxNodes: most})
	if err != nil {
		return err
	}
	field, found := tree.Root.Find(func(e desktop.Element) bool { return e.Role == desktop.RoleTextField && e.Editable })
	if !found || box.InPage {
		return w.choose(ctx, box, value)
	}
	*box, err = Locate(ctx, w.Driver, field.Ref)
	if err != nil {
		return err
	}
	return w.setText(ctx, box, value)
}

// replaceAll enters text in place of all that the focused field holds.
func (w Worker) replaceAll(ctx context.Context, text string) error {
	const pasteFrom = 300 // characters
	if err := w.press(ctx, "cmd+a"); err != nil {
		return err
	}
	switch {
	case text == "":
		return w.press(ctx, "Backspace")
	// As keys, Return and Tab would submit the form or leave the field.
	case strings.ContainsAny(text, "\n\t") || utf8.RuneCountInString(text) >= pasteFrom:
		_, err := w.Input.Paste(ctx, text, true)
		return err
	}
	_, err := w.Input.Type(ctx, text, w.Settings.Keyboard.ChunkDelay.Duration())
	return err
}

// sameButForMask allows for the spaces and punctuation that an input mask adds.
func sameButForMask(held, wanted string) bool {
	left := []rune(wanted)
	for _, r := range held {
		switch {
		case len(left) > 0 && (r == left[0] || unicode.IsSpace(r) && unicode.IsSpace(left[0])):
			left = left[1:]
		case unicode.IsLetter(r) || unicode.IsDigit(r) || wanted == "" && !unicode.IsSpace(r):
			return false
		}
	}
	return len(left) == 0 && !focus.Rescaled(held, wanted)
}
