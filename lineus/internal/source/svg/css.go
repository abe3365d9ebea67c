package svg

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
)

// Bounds on the elements that selectors may have to look at: all told, and for one match.
const maxMatching, maxOneMatch = 100_000_000, 500_000

type block struct{ normal, important []pair }

type rule struct {
	block
	selector cascadia.Sel
	order    int
	// What it may cost to match: its descendant combinators, and whether it counts siblings.
	climbs int
	counts bool
}

// sheet holds rules by the id or class that an element must have, or by "".
type sheet map[string][]*rule

// cascade gives every element the declarations that apply to it.
func cascade(root *node, warn *warnings) error {
	rules, order := sheet{}, 0
	root.each(func(n *node) {
		if n.name == "style" && cmp.Or(n.attr("type"), "text/css") == "text/css" && onScreen(n.attr("media")) {
			var text strings.Builder
			for _, child := range n.children {
				text.WriteString(child.text)
			}
			rules.read(text.String(), &order, warn)
		}
	})
	m := matcher{rules: rules, inline: map[string]block{}}
	var twin *html.Node
	if len(rules) > 0 {
		twin = mirror(root)
		(&html.Node{Type: html.DocumentNode}).AppendChild(twin)
	}
	m.visit(root, twin, 1)
	if m.work > maxMatching {
		return errors.New("the SVG's style sheets take too long to apply; save it with inline styles")
	}
	return nil
}

// onScreen reports whether a media list holds for any light screen.
func onScreen(media string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(media), ","), func(query string) bool {
		holding := []string{"", "all", "screen", "onlyscreen", "(prefers-color-scheme:light)"}
		return slices.Contains(holding, strings.Join(strings.Fields(query), ""))
	})
}

// ruleHolds reports whether the rules within an at-rule apply.
func ruleHolds(name, condition string, warn *warnings) bool {
	onSize := strings.Contains(condition, "width") || strings.Contains(condition, "height")
	if name == "@container" || name == "@scope" || name == "@media" && onSize {
		warn.leftOut("CSS rules that depend on the viewer's size or on scope")
	}
	return name == "@layer" || name == "@supports" && !strings.HasPrefix(condition, "not") ||
		name == "@media" && onScreen(condition)
}

func (s sheet) read(text string, order *int, warn *warnings) {
	parser := css.NewParser(parse.NewInputString(text), false)
	var selectors []string
	var declared block
	applies := []bool{true} // for each open at-rule
	inRule := false
	for {
		grammar, _, name := parser.Next()
		if inRule && opensBlock(grammar) {
			warn.leftOut(nestedRule)
			skipBlock(parser)
			continue
		}
		switch grammar {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return
			}
			if inRule && strings.Contains(joined(parser.Values()), "{") {
				warn.leftOut(nestedRule)
			}
		case css.AtRuleGrammar:
			if string(name) == "@import" {
				warn.leftOut("a style sheet in another file")
			}
		case css.BeginAtRuleGrammar:
			holds := ruleHolds(string(name), joined(parser.Values()), warn)
			applies = append(applies, holds && applies[len(applies)-1])
		case css.EndAtRuleGrammar:
			applies = applies[:max(len(applies)-1, 1)]
		case css.QualifiedRuleGrammar, css.BeginRulesetGrammar:
			selectors = append(selectors, joined(parser.Values()))
			declared = block{}
			inRule = grammar == css.BeginRulesetGrammar
		case css.DeclarationGrammar, css.CustomPropertyGrammar:
			declared.add(string(name), joined(parser.Values()))
		case css.EndRulesetGrammar:
			*order++
			if applies[len(applies)-1] {
				s.add(strings.Join(selectors, ","), declared, *order, warn)
			}
			selectors = nil
			inRule = false
		}
	}
}

const nestedRule = "a CSS rule that is nested in another"

func opensBlock(grammar css.GrammarType) bool {
	return grammar == css.BeginRulesetGrammar || grammar == css.BeginAtRuleGrammar
}

// skipBlock reads to the end of the block that has just been opened.
func skipBlock(parser *css.Parser) {
	for depth := 1; depth > 0; {
		switch grammar, _, _ := parser.Next(); {
		case opensBlock(grammar):
			depth++
		case grammar == css.EndRulesetGrammar || grammar == css.EndAtRuleGrammar:
			depth--
		case grammar == css.ErrorGrammar && !parser.HasParseError():
			return
		}
	}
}

func (s sheet) add(selectors string, declared block, order int, warn *warnings) {
	const longest = 1 << 16 // cascadia recurses on nested brackets
	group, err := cascadia.ParseGroupWithPseudoElements(selectors[:min(len(selectors), longest)])
	if err != nil || len(selectors) > longest {
		warn.leftOut("a CSS rule whose selector is not understood")
		return
	}
	for _, selector := range group {
		text := selector.String()
		key := text[max(strings.LastIndexAny(text, ".#"), 0):]
		if key == "" || !strings.ContainsAny(key[:1], ".#") || strings.ContainsAny(key, ` >+~:[]()\"`) {
			key = ""
		}
		words := len(strings.Fields(text))
		climbs := words - 1 - 2*(strings.Count(text, " > ")+strings.Count(text, " + ")+strings.Count(text, " ~ "))
		counts := strings.Contains(text, " ~ ") || strings.Contains(text, ":nth") || strings.Contains(text, "-of-type") ||
			strings.Contains(text, ":has")
		if selector.PseudoElement() == "" {
			s[key] = append(s[key], &rule{declared, selector, order, climbs, counts})
		}
	}
}

func joined(tokens []css.Token) string {
	var text []byte
	for _, t := range tokens {
		text = append(text, t.Data...)
	}
	return strings.TrimSpace(string(text))
}

func (b *block) add(name, value string) {
	if before, after, found := strings.Cut(value, "!"); found && strings.EqualFold(strings.TrimSpace(after), "important") {
		b.important = append(b.important, pair{name, strings.TrimSpace(before)})
	} else {
		b.normal = append(b.normal, pair{name, value})
	}
}

func readInline(text string) (b block) {
	for parser := css.NewParser(parse.NewInputString(text), true); ; {
		switch grammar, _, name := parser.Next(); {
		case grammar == css.DeclarationGrammar || grammar == css.CustomPropertyGrammar:
			b.add(string(name), joined(parser.Values()))
		case grammar == css.ErrorGrammar && !parser.HasParseError():
			return b
		}
	}
}

// mirror copies a tree into the form that cascadia matches, which is in lower case.
func mirror(n *node) *html.Node {
	twin := &html.Node{Type: html.ElementNode, Data: strings.ToLower(n.name)}
	if n.name == "" {
		twin.Type, twin.Data = html.TextNode, n.text
	}
	for _, a := range n.attrs {
		twin.Attr = append(twin.Attr, html.Attribute{Key: strings.ToLower(a.name), Val: a.value})
	}
	for _, child := range n.children {
		twin.AppendChild(mirror(child))
	}
	return twin
}

type matcher struct {
	rules  sheet
	inline map[string]block // editors repeat a few style attributes many times
	work   float64
}

func (m *matcher) visit(n *node, twin *html.Node, depth int) {
	style := n.attr("style")
	inline, known := m.inline[style]
	if !known {
		inline = readInline(style)
		m.inline[style] = inline
	}
	var matched []*rule
	var child *html.Node
	if twin != nil {
		matched, child = m.match(n, twin, depth), twin.FirstChild
	}
	n.css = inline.normal
	if len(matched) > 0 || len(inline.important) > 0 {
		var all block
		for _, r := range append(matched, &rule{block: inline}) {
			all.normal = append(all.normal, r.normal...)
			all.important = append(all.important, r.important...)
		}
		n.css = append(all.normal, all.important...)
		m.work += 50 * float64(len(n.css)) // these take memory
	}
	for _, c := range n.children {
		if c.name != "" && m.work <= maxMatching {
			m.visit(c, child, depth+1)
		}
		if child != nil {
			child = child.NextSibling
		}
	}
}

// match returns the rules for an element, weakest first.
func (m *matcher) match(n *node, twin *html.Node, depth int) (matched []*rule) {
	keys := []string{"", "#" + n.attr("id")}
	for class := range strings.FieldsSeq(n.attr("class")) {
		keys = append(keys, "."+class)
	}
	for _, key := range keys {
		for _, r := range m.rules[key] {
			cost := 1.0
			for i := range min(r.climbs, depth/2) { // the ways to pick that many ancestors
				cost *= float64(depth-i) / float64(i+1)
			}
			if r.counts && n.parent != nil {
				cost *= float64(len(n.parent.children))
			}
			if cost > maxOneMatch {
				cost = maxMatching
			}
			m.work += cost
			if m.work <= maxMatching && r.selector.Match(twin) {
				matched = append(matched, r)
			}
		}
	}
	slices.SortFunc(matched, func(a, b *rule) int {
		x, y := a.selector.Specificity(), b.selector.Specificity()
		return cmp.Or(slices.Compare(x[:], y[:]), a.order-b.order)
	})
	return matched
}
