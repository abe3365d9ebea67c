// Package policy decides whether a call may run, and how often.
package policy

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Class is how much harm a call can do.
type Class string

// The classes.
const (
	Read      Class = "read"
	Act       Class = "act"
	Sensitive Class = "sensitive"
)

// UnmarshalText refuses an unknown class.
func (c *Class) UnmarshalText(text []byte) error {
	*c = Class(text)
	if *c != Read && *c != Act && *c != Sensitive {
		return fmt.Errorf("the class %q is not read, act or sensitive", text)
	}
	return nil
}

// Profile says which classes need confirmation.
type Profile string

// The profiles.
const (
	Strict  Profile = "strict"
	Default Profile = "default"
	Trusted Profile = "trusted"
)

// Effect is the answer to a request.
type Effect string

// The effects.
const (
	Allow   Effect = "allow"
	Confirm Effect = "confirm"
	Deny    Effect = "deny"
	// Undecided is given where the answer turns on an app that is not yet known.
	Undecided Effect = "undecided"
)

// Policy is what the person has allowed.
type Policy struct {
	Profile  Profile
	DenyApps []Glob
	Rules    []Rule
	Secrets  []Pattern
}

// Request is a call as the policy sees it.
type Request struct {
	Tool  string
	Class Class
	App   *desktop.App // nil if the call reaches no app
	// AppPending says that the app is not known until earlier steps have run.
	AppPending bool
	Text       *string
	Secret     bool // see IsSecret
	// Unchecked says that text would go to an app whose password fields cannot be noticed.
	Unchecked bool
}

// Decision is an effect and its cause.
type Decision struct {
	Effect Effect
	Reason string // names the setting; it never quotes the text
}

// Decide answers by the first of these that applies: the deny-list, the rules,
// the secret patterns, the profile.
func (p *Policy) Decide(r Request) Decision {
	if r.Class != Read && r.App != nil && p.Hides(*r.App) {
		return Decision{Deny, "the app is denied (HANDS_SECURITY__DENY_APPS)"}
	}
	for i, rule := range p.Rules {
		switch {
		case !rule.matchesCall(r):
		case r.AppPending && !slices.Contains(rule.Apps, "*"):
			return Decision{Effect: Undecided}
		case rule.matchesApp(r.App):
			return Decision{rule.Effect, fmt.Sprintf("rule %d of HANDS_SECURITY__RULES says %s", i+1, rule.Effect)}
		}
	}
	switch {
	case r.Unchecked && p.Profile != Trusted:
		return Decision{Confirm, "this app does not say whether a password field has the focus; " +
			"a yes lets the agent type anywhere in it until it quits"}
	case r.Secret:
		return Decision{Confirm, "the text looks like a secret (HANDS_SECURITY__SECRET_PATTERNS)"}
	case r.Class == Sensitive && p.Profile != Trusted:
		return Decision{Confirm, "the call is sensitive (HANDS_SECURITY__PROFILE)"}
	case r.Class == Act && p.Profile == Strict:
		return Decision{Confirm, "every action is confirmed (HANDS_SECURITY__PROFILE)"}
	}
	return Decision{Effect: Allow}
}

// Hides reports whether an app is on the deny-list, or has no name to tell by.
func (p *Policy) Hides(app desktop.App) bool {
	names := app.Names()
	return len(names) == 0 || anyMatch(p.DenyApps, names...)
}
