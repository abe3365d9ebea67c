package policy

import (
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Rule gives an effect to the calls that match all its parts.
type Rule struct {
	Tools  []Glob   `json:"match_tools"`
	Apps   []Glob   `json:"match_apps"` // no app counts as the empty name
	Text   *Pattern `json:"match_text,omitempty"`
	Effect Effect   `json:"effect"`
}

// UnmarshalJSON refuses a rule that is misspelt or could never match.
func (r *Rule) UnmarshalJSON(data []byte) error {
	type written struct {
		Tools  []Glob   `json:"match_tools" default:"[\"*\"]" min:"1"`
		Apps   []Glob   `json:"match_apps" default:"[\"*\"]" min:"1"`
		Text   *Pattern `json:"match_text,omitempty"`
		Effect Effect   `json:"effect" default:"allow" enum:"allow,deny,confirm"`
	}
	if string(data) == "null" {
		return errors.New("a rule is null")
	}
	if err := schema.For[written]().Decode(data, (*written)(r)); err != nil {
		return fmt.Errorf("a rule has %w", err)
	}
	return nil
}

// doesWorkOf has the tools that do the work of others. What a rule forbids one of
// those must not be had through these.
var doesWorkOf = map[string][]string{
	"snapshot":    {"get_ui_tree", "find_element", "find_text"},
	"read_text":   {"get_ui_tree", "find_element", "find_text"},
	"element_act": {"mouse_click", "keyboard_type", "key_press", "clipboard_paste"},
	"menu_select": {"mouse_click"},
}

func (r Rule) matchesTool(tool string) bool {
	return anyMatch(r.Tools, tool) || r.Effect != Allow && anyMatch(r.Tools, doesWorkOf[tool]...)
}

func (r Rule) matchesCall(call Request) bool {
	if !r.matchesTool(call.Tool) || r.Text != nil && call.Text == nil {
		return false
	}
	if r.Text == nil {
		return true
	}
	end, err := r.Text.reach(*call.Text)
	if err != nil {
		return r.Effect != Allow // a match that was given up on opens nothing
	}
	return end >= 0
}

func (r Rule) matchesApp(app *desktop.App) bool {
	if app == nil || len(app.Names()) == 0 {
		return anyMatch(r.Apps, "")
	}
	return anyMatch(r.Apps, app.Names()...)
}

// Unmatched returns the tool globs of the rules that fit none of the tools.
func (p *Policy) Unmatched(tools []string) (unmatched []Glob) {
	for _, rule := range p.Rules {
		for _, glob := range rule.Tools {
			if !anyMatch([]Glob{glob}, tools...) {
				unmatched = append(unmatched, glob)
			}
		}
	}
	return unmatched
}
