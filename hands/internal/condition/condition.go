// Package condition checks and awaits statements about the desktop.
package condition

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Condition is a type and the parameters that it takes.
type Condition struct {
	Type      string           `json:"type"`
	Text      string           `json:"text,omitempty" min:"1" max:"10000" desc:"The text to look for."`
	Region    *Region          `json:"region,omitempty" desc:"The part of the screen to look at, in points."`
	App       string           `json:"app,omitempty" max:"300" desc:"An app's name or bundle id."`
	Title     string           `json:"title,omitempty" max:"300" desc:"Part of a window's title."`
	Duration  settings.Millis  `json:"ms,omitempty" min:"0" max:"120000" desc:"Milliseconds to wait."`
	Quiet     *settings.Millis `json:"quiet_ms,omitempty" min:"0" max:"120000" desc:"Milliseconds without a change; 500 if absent."`
	X         *float64         `json:"x,omitempty" desc:"In points."`
	Y         *float64         `json:"y,omitempty" desc:"In points."`
	Tolerance *float64         `json:"tolerance,omitempty" min:"0" desc:"Points on each axis; 3 if absent."`
	Children  []Condition      `json:"children,omitzero" desc:"Further conditions, of this same shape."`
}

// Region is a rectangle as an argument.
type Region struct {
	X      float64 `json:"x" min:"-1000000" max:"1000000"`
	Y      float64 `json:"y" min:"-1000000" max:"1000000"`
	Width  float64 `json:"width" above:"0" max:"1000000"`
	Height float64 `json:"height" above:"0" max:"1000000"`
}

// Points converts r, which may be nil.
func (r *Region) Points() *desktop.Region { return (*desktop.Region)(r) }

// use is where a type is valid.
type use int

const (
	inWait use = 1 << iota
	inVerify
)

type kind struct {
	use                use
	required, optional []string
}

var kinds = map[string]kind{
	"duration":           {inWait, nil, []string{"ms"}},
	"screen_stable":      {inWait, nil, []string{"quiet_ms"}},
	"text_present":       {inWait | inVerify, []string{"text"}, []string{"region"}},
	"text_absent":        {inWait | inVerify, []string{"text"}, []string{"region"}},
	"window_present":     {inWait | inVerify, nil, []string{"app", "title"}},
	"window_gone":        {inWait | inVerify, nil, []string{"app", "title"}},
	"app_frontmost":      {inWait | inVerify, []string{"app"}, nil},
	"region_changed":     {inVerify, []string{"region"}, nil},
	"region_unchanged":   {inVerify, []string{"region"}, nil},
	"cursor_at":          {inVerify, []string{"x", "y"}, []string{"tolerance"}},
	"clipboard_contains": {inVerify, []string{"text"}, nil},
	"all_of":             {inVerify, []string{"children"}, nil},
	"any_of":             {inVerify, []string{"children"}, nil},
}

func (u use) types() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool { return kinds[name].use&u == 0 })
}

// IsType reports whether name is a type of condition.
func IsType(name string) bool { return kinds[name].use != 0 }

// schema describes the conditions of one use. Their types are not an enum, so
// that an unknown one gets an answer that lists them as data.
func (u use) schema() *schema.Schema {
	s := schema.For[Condition]()
	taken := []string{"type"}
	var forms []string
	for _, name := range u.types() {
		k := kinds[name]
		taken = slices.Concat(taken, k.required, k.optional)
		parameters := slices.Clone(k.required)
		for _, p := range k.optional {
			parameters = append(parameters, p+"?")
		}
		forms = append(forms, name+"("+strings.Join(parameters, ", ")+")")
	}
	s.Properties = slices.DeleteFunc(s.Properties, func(p schema.Property) bool { return !slices.Contains(taken, p.Name) })
	const lead = "One of these, with its parameters beside it: "
	s.Properties.Get("type").Description = lead + strings.Join(forms, ", ") + "."
	return s
}

var schemas = map[use]func() *schema.Schema{
	inWait:   sync.OnceValue(inWait.schema),
	inVerify: sync.OnceValue(inVerify.schema),
}

// Awaited is a condition for wait and for a guard.
type Awaited struct{ Condition }

// JSONSchema implements schema.Describer.
func (Awaited) JSONSchema() *schema.Schema { return inWait.schema() }

// UnmarshalJSON refuses a condition that could not be checked.
func (a *Awaited) UnmarshalJSON(data []byte) (err error) {
	a.Condition, err = (&parser{use: inWait}).parse(data)
	return err
}

// Expected is a condition for verify.
type Expected struct{ Condition }

// JSONSchema implements schema.Describer.
func (Expected) JSONSchema() *schema.Schema { return inVerify.schema() }

// UnmarshalJSON refuses a condition that could not be checked.
func (e *Expected) UnmarshalJSON(data []byte) (err error) {
	e.Condition, err = (&parser{use: inVerify}).parse(data)
	return err
}

// Limits on one condition with all its children.
const (
	maxClauses = 64
	maxBytes   = 256 << 10
)

type parser struct {
	use     use
	clauses int
}

func (p *parser) parse(data []byte) (Condition, error) {
	p.clauses++
	if p.clauses > maxClauses || len(data) > maxBytes {
		return Condition{}, fault.Invalid("a condition may have at most %d clauses and %d KB", maxClauses, maxBytes>>10)
	}
	var own struct {
		Condition
		Children []json.RawMessage `json:"children"`
	}
	if err := schemas[p.use]().Decode(data, &own); err != nil {
		return Condition{}, err
	}
	c := own.Condition
	if own.Children != nil {
		c.Children = []Condition{}
	}
	if err := p.check(c); err != nil {
		return c, err
	}
	for _, text := range own.Children {
		child, err := p.parse(text)
		if err != nil {
			return c, err
		}
		c.Children = append(c.Children, child)
	}
	return c, nil
}

func (p *parser) check(c Condition) error {
	k := kinds[c.Type]
	if k.use&p.use == 0 {
		known := p.use.types()
		err := fault.Invalid(
			"the condition's type is not valid here%s; the types are %s",
			suggest.Hint(c.Type, known),
			strings.Join(known, ", "),
		)
		err.Details.Known = known
		return err
	}
	given := c.parameters()
	for _, name := range k.required {
		if !slices.Contains(given, name) {
			return fault.Invalid("the condition %s needs %s", c.Type, name)
		}
	}
	taken := slices.Concat(k.required, k.optional)
	for _, name := range given {
		if name != "type" && !slices.Contains(taken, name) {
			return fault.Invalid("the condition %s does not take %s, only %s", c.Type, name, strings.Join(taken, ", "))
		}
	}
	if strings.HasPrefix(c.Type, "text_") && strings.TrimSpace(c.Text) == "" {
		return fault.Invalid("the text of %s is blank", c.Type)
	}
	return nil
}

// parameters lists the members that are set.
func (c Condition) parameters() []string {
	text, _ := json.Marshal(c) // it came from JSON
	var members map[string]json.RawMessage
	_ = json.Unmarshal(text, &members)
	return slices.Sorted(maps.Keys(members))
}

// Uses reports whether c or any of its children is of one of the types.
func (c Condition) Uses(types ...string) bool {
	return slices.Contains(types, c.Type) ||
		slices.ContainsFunc(c.Children, func(child Condition) bool { return child.Uses(types...) })
}
