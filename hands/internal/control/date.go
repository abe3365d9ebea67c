package control

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// dateForms are the ISO forms in which a page's own date and time fields hold values.
var dateForms = []string{"2006-01-02", "2006-01-02T15:04", "2006-01-02 15:04", "2006-01", "15:04"}

// datePart is one box of a date or time field, and what belongs in it.
type datePart struct {
	ref    string
	keys   string
	number int
}

// setDate fills each box of a date or time field. Their order and names vary with
// the language, so they are known by the range of numbers that each takes.
func (w Worker) setDate(ctx context.Context, e *desktop.Located, value string) error {
	limits := everything
	limits.Below = e.Ref
	tree, err := w.Driver.Tree(ctx, e.App, limits)
	if err != nil {
		return err
	}
	parts, err := dateParts(dateBoxes(tree.Root), value)
	if err != nil {
		return err
	}
	boxes := make([]desktop.Located, len(parts))
	for i, part := range parts {
		boxes[i], err = w.Driver.Locate(ctx, part.ref)
		if err != nil {
			return err
		}
		if err := w.Focus(ctx, &boxes[i]); err != nil {
			return err
		}
		if err := w.press(ctx, strings.Split(part.keys, "")...); err != nil {
			return err
		}
		// A page moves on to the next box by itself, and must have done so by then.
		if err := w.confirm(ctx, &boxes[i], part.heldBy); err != nil {
			return err
		}
	}
	*e, err = w.Driver.Locate(ctx, e.Ref)
	return err
}

// dateBoxes returns the boxes of a field, each with its range. Firefox gives none
// for an empty box, so there the name must do.
func dateBoxes(field desktop.Element) []desktop.Element {
	boxes := field.All(func(e desktop.Element) bool { return e.Role == desktop.RoleTextField || e.Max > 0 })
	mostByName := map[string]float64{"Year": 9999, "Month": 12, "Day": 31, "Hours": 23, "Minutes": 59, "Seconds": 59}
	if slices.ContainsFunc(boxes, func(box desktop.Element) bool { return box.Title == "AM/PM" }) {
		mostByName["Hours"], mostByName["AM/PM"] = 12, 2
	}
	for i, box := range boxes {
		if !(box.Max > 0) {
			boxes[i].Max = mostByName[box.Title]
		}
	}
	return boxes
}

func (p datePart) heldBy(box desktop.Located) bool {
	n, err := strconv.Atoi(box.Value)
	return err == nil && n == p.number || strings.HasPrefix(strings.ToLower(box.Value), p.keys)
}

func dateParts(boxes []desktop.Element, value string) (parts []datePart, _ error) {
	var t time.Time
	form := slices.IndexFunc(dateForms, func(form string) bool {
		var err error
		t, err = time.Parse(form, strings.TrimSpace(value))
		return err == nil
	})
	const leastYear = 1000
	has := func(fits func(most float64) bool) bool {
		return slices.ContainsFunc(boxes, func(box desktop.Element) bool { return fits(box.Max) })
	}
	monthDue := has(func(most float64) bool { return most > leastYear })
	if len(boxes) == 0 || has(func(most float64) bool { return most == 0 }) {
		return nil, fault.Invalid("the parts of this field cannot be told apart").Fix("Focus it, and use keyboard_type.")
	}
	if form < 0 ||
		monthDue != strings.Contains(dateForms[form], "2006") ||
		has(func(most float64) bool { return most == 31 }) != strings.Contains(dateForms[form], "-02") ||
		has(func(most float64) bool { return most == 59 }) != strings.Contains(dateForms[form], "15") {
		return nil, fault.Invalid("the value does not suit the field").
			Fix("Give a date as 2026-03-09, a time as 14:30, or both as 2026-03-09T14:30.")
	}
	minuteDue := true
	for _, box := range boxes {
		part := datePart{ref: box.Ref}
		switch {
		case box.Max > leastYear:
			part.number = t.Year()
		case box.Max == 31:
			part.number = t.Day()
		case box.Max == 12 && monthDue:
			part.number, monthDue = int(t.Month()), false
		case box.Max == 12:
			part.number = (t.Hour()+11)%12 + 1
		case box.Max == 23:
			part.number = t.Hour()
		case box.Max == 59 && minuteDue:
			part.number, minuteDue = t.Minute(), false
		case box.Max == 2: // AM or PM
			part.number, part.keys = t.Hour()/12+1, t.Format("pm")[:1]
		}
		if part.keys == "" {
			part.keys = fmt.Sprintf("%02d", part.number)
		}
		parts = append(parts, part)
	}
	return parts, nil
}
