package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// trimmings are what labels end in, and people leave out.
const trimmings = " :*.…"

func normal(name string) string {
	return strings.Trim(strings.ToLower(strings.Join(strings.Fields(name), " ")), trimmings)
}

// Named returns the indexes of the names that fit the one wanted most closely:
// those that are the same, or else the same but for case and trimmings, or else
// those that hold it as whole words.
func Named(names []string, wanted string) (fitting []int) {
	bare := normal(wanted)
	within := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(bare, "")) + `($|[^\pL\pN])`)
	for _, fits := range []func(name string) bool{
		func(name string) bool {
			return strings.TrimRight(name, trimmings) == strings.TrimRight(wanted, trimmings) && bare != "" || name == wanted
		},
		func(name string) bool { return bare != "" && normal(name) == bare },
		func(name string) bool { return bare != "" && within.MatchString(normal(name)) },
	} {
		for i, name := range names {
			if fits(name) {
				fitting = append(fitting, i)
			}
		}
		if len(fitting) > 0 {
			break
		}
	}
	return fitting
}

// Answers reports whether what has that name may be pressed or chosen when another
// is wanted. Words that follow add detail, as in "Delete account". Words that come
// first can reverse the sense, as in "Don't Save", and "C++" or "-5" is no "C" or "5".
func Answers(name, wanted string) bool {
	const bullet, wordEnd = `^([^\pL\pN]+ )?`, `([:,;.…!?]*($| ))`
	bare := regexp.QuoteMeta(strings.ToValidUTF8(normal(wanted), ""))
	return regexp.MustCompile(bullet + bare + wordEnd).MatchString(normal(name))
}

// Find returns the elements below root that suit and best fit a name. Controls
// come before mere text of the same name, and of an element inside another of
// the same name only the outer counts.
func Find(root desktop.Element, name string, suits func(desktop.Element) bool) (found []desktop.Element) {
	candidates := root.All(func(e desktop.Element) bool { return e.Role != desktop.RoleApp && suits(e) })
	if name == "" {
		found = candidates
	}
	names := make([]string, len(candidates))
	for i, e := range candidates {
		names[i] = nameOf(e)
	}
	for _, i := range Named(names, name) {
		if name != "" {
			found = append(found, candidates[i])
		}
	}
	if slices.ContainsFunc(found, Control) {
		found = slices.DeleteFunc(found, func(e desktop.Element) bool { return !Control(e) })
	}
	inside := map[string]bool{}
	for _, e := range found {
		for _, child := range e.Children {
			child.All(func(below desktop.Element) bool { inside[below.Ref] = true; return false })
		}
	}
	found = slices.DeleteFunc(found, func(e desktop.Element) bool {
		drop := inside[e.Ref]
		inside[e.Ref] = true // a pop-up can be in a tree twice
		return drop
	})
	// A field's label only says what goes into it, so any of its words will do.
	if len(found) == 1 && name != "" && !slices.Contains(captionedRoles, found[0].Role) &&
		!Answers(nameOf(found[0]), name) {
		return nil
	}
	return found
}

// nameOf is what an element is called. A field is not called by what it holds.
func nameOf(e desktop.Element) string {
	switch {
	case e.Title != "" || e.Editable:
		return e.Title
	case Control(e) || e.Role == desktop.RoleListItem:
		return Words(e)
	}
	return e.Value
}

// Context tells an element from others of its name, by the text nearest before it.
func Context(root, e desktop.Element) string {
	var before string
	root.Find(func(other desktop.Element) bool {
		if words := other.Title + other.Value; words != "" && !Control(other) && other.Ref != e.Ref && words != e.Title {
			before = words
		}
		return other.Ref == e.Ref
	})
	return " after " + quote(before, maxTitle)
}
