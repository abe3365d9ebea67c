package outline

import "fmt"

// maxChanges and changeRoom, in bytes, bound a list of changes.
const (
	maxChanges = 12
	changeRoom = 700
)

// Changes lists how one window's outline has changed, in a few lines: "~" for an
// element that differs, "+" for a new one, and "-" for one that has gone. A change
// of focus alone is none, nor is an element that was replaced by its like.
func Changes(before, after Outline) (changes []string) {
	known := map[string]bool{}
	was := map[string]int{} // how many lines say each thing
	for _, l := range before {
		known[l.Ref] = true
		was[l.says()]++
	}
	var changed, added, gone []string
	stays := map[string]bool{}
	for _, l := range after {
		stays[l.Ref] = true
		switch {
		case was[l.says()] > 0:
			was[l.says()]--
		case known[l.Ref]:
			changed = append(changed, "~ "+l.String())
		default:
			added = append(added, "+ "+l.String())
		}
	}
	for _, l := range before {
		if !stays[l.Ref] && was[l.says()] > 0 {
			was[l.says()]--
			gone = append(gone, "- "+l.brief())
		}
	}
	if len(gone) > 3 {
		gone = []string{fmt.Sprintf("- %d elements", len(gone))}
	}
	return append(few(append(changed, added...)), gone...)
}

// says is a line but for its ref and the focus.
func (l Line) says() string {
	l.Ref, l.Focused = "", false
	if len(l.Value) > maxValue { // the change may lie past what a line shows
		return l.String() + l.Value
	}
	return l.String()
}

func (l Line) brief() string {
	if Role(l.Role) == "text" {
		return quote(l.Title+l.Value, maxTitle)
	}
	return Label(l.Element)
}

func few(lines []string) []string {
	room := changeRoom
	for i, line := range lines {
		room -= len(line)
		if i == maxChanges || room < 0 {
			return append(lines[:i], fmt.Sprintf("and %d more: see snapshot", len(lines)-i))
		}
	}
	return lines
}
