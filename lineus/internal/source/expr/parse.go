// Package expr evaluates the arithmetic in scenes: Python's expressions, over
// numbers only, with the variables t, i and n.
package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
)

const (
	maxLength = 4000
	maxDepth  = 200
)

// Vars are the values of the variables.
type Vars struct{ T, I, N float64 }

// term computes a value. It panics with a failure, which Eval recovers.
type term func(*Vars) float64

type failure string

func fail(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

// caught turns a failure into an error that begins with context.
func caught(r any, context string) error {
	f, ours := r.(failure)
	if !ours {
		panic(r)
	}
	return fmt.Errorf("%s: %s", context, f)
}

// Expr is a parsed expression.
type Expr struct {
	source string
	root   term
	// Cost is about the number of operations in one evaluation.
	Cost int
}

// Parse checks an expression's syntax and names.
func Parse(source string) (e *Expr, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = caught(r, fmt.Sprintf("in %.80q", source))
		}
	}()
	if len(source) > maxLength {
		fail("an expression may have %d characters", maxLength)
	}
	p := &parser{}
	p.scanner.Init(strings.NewReader(source))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanFloats
	p.scanner.Error = func(_ *scanner.Scanner, message string) { fail("%s", message) }
	p.next()
	root := p.conditional()
	p.expect("")
	return &Expr{source, root, p.tokens}, nil
}

// Eval returns the expression's value, which is finite.
func (e *Expr) Eval(v *Vars) (value float64, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = caught(r, fmt.Sprintf("in %.80q at t=%g, i=%g, n=%g", e.source, v.T, v.I, v.N))
		}
	}()
	return e.root(v), nil
}

type parser struct {
	scanner       scanner.Scanner
	kind          rune
	token         string
	tokens, depth int
}

func (p *parser) next() {
	p.kind = p.scanner.Scan()
	p.tokens++
	p.token = p.scanner.TokenText()
	if pair := p.token + string(p.scanner.Peek()); slices.Contains([]string{"**", "//", "<=", ">=", "==", "!="}, pair) {
		p.token = pair
		p.scanner.Next()
	}
}

func (p *parser) accept(token string) bool {
	found := p.token == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected()
	}
}

func (p *parser) unexpected() {
	switch {
	case p.token == "":
		fail("it ends too soon")
	case p.token == "^":
		fail("^ is not allowed; a power is written **")
	case p.kind == scanner.Ident || p.token == "(":
		fail("unexpected %q at character %d; a product needs its *", p.token, p.scanner.Offset+1)
	}
	fail("unexpected %q at character %d", p.token, p.scanner.Offset+1)
}

func (p *parser) deeper() func() {
	p.depth++
	if p.depth > maxDepth {
		fail("it is nested too deeply")
	}
	return func() { p.depth-- }
}

func (p *parser) conditional() term {
	defer p.deeper()()
	then := p.logic("or", func() term { return p.logic("and", p.negation) })
	if !p.accept("if") {
		return then
	}
	test := p.logic("or", func() term { return p.logic("and", p.negation) })
	p.expect("else")
	otherwise := p.conditional()
	return func(v *Vars) float64 {
		if test(v) != 0 {
			return then(v)
		}
		return otherwise(v)
	}
}

// logic reads "and" or "or", which yield one of their operands.
func (p *parser) logic(word string, operand func() term) term {
	left := operand()
	if !p.accept(word) {
		return left
	}
	right, decidedBy := p.logic(word, operand), word == "or"
	return func(v *Vars) float64 {
		if a := left(v); (a != 0) == decidedBy {
			return a
		}
		return right(v)
	}
}

func (p *parser) negation() term {
	if !p.accept("not") {
		return p.comparison()
	}
	operand := p.negation()
	return func(v *Vars) float64 { return truth(operand(v) == 0) }
}

func (p *parser) comparison() term {
	first := p.sum()
	var tests []func(a, b float64) bool
	var operands []term
	for test := comparisons[p.token]; test != nil; test = comparisons[p.token] {
		p.next()
		tests = append(tests, test)
		operands = append(operands, p.sum())
	}
	if len(tests) == 0 {
		return first
	}
	return func(v *Vars) float64 {
		a := first(v)
		for i, test := range tests {
			b := operands[i](v)
			if !test(a, b) {
				return 0
			}
			a = b
		}
		return 1
	}
}

func (p *parser) sum() term {
	return p.leftToRight(func() term { return p.leftToRight(p.signed, "*", "/", "//", "%") }, "+", "-")
}

func (p *parser) leftToRight(operand func() term, symbols ...string) term {
	left := operand()
	for slices.Contains(symbols, p.token) {
		symbol := p.token
		p.next()
		left = binary(symbol, left, operand())
	}
	return left
}

func binary(symbol string, left, right term) term {
	operate := operators[symbol]
	return func(v *Vars) float64 { return finite(symbol, operate(left(v), right(v))) }
}

func (p *parser) signed() term {
	defer p.deeper()()
	if p.accept("+") {
		return p.signed()
	} else if p.accept("-") {
		operand := p.signed()
		return func(v *Vars) float64 { return -operand(v) }
	}
	base := p.atom()
	if p.accept("**") {
		return binary("**", base, p.signed())
	}
	return base
}

func (p *parser) atom() term {
	kind, token := p.kind, p.token
	if kind != scanner.Ident && kind != scanner.Int && kind != scanner.Float && token != "(" {
		p.unexpected()
	}
	p.next()
	value, isConstant := constants[token]
	switch {
	case token == "(":
		inner := p.conditional()
		p.expect(")")
		return inner
	case kind != scanner.Ident:
		var err error
		value, err = strconv.ParseFloat(token, 64)
		if err != nil || math.IsInf(value, 0) {
			fail("%.20s is not a finite decimal number", token)
		}
	case token == "t":
		return func(v *Vars) float64 { return v.T }
	case token == "i":
		return func(v *Vars) float64 { return v.I }
	case token == "n":
		return func(v *Vars) float64 { return v.N }
	case !isConstant:
		return p.call(token)
	}
	return func(*Vars) float64 { return value }
}

func (p *parser) call(name string) term {
	f, known := functions[name]
	if !known {
		all := strings.Join(slices.Sorted(maps.Keys(functions)), ", ")
		fail("%.30q is unknown; there are t, i, n, pi, tau, e and the functions %s", name, all)
	}
	if !p.accept("(") {
		fail("%s needs its arguments in brackets", name)
	}
	var arguments []term
	for !p.accept(")") {
		arguments = append(arguments, p.conditional())
		if p.token != ")" {
			p.expect(",")
		}
	}
	if len(arguments) < f.least || len(arguments) > f.most {
		fail("%s cannot take %d argument(s)", name, len(arguments))
	}
	return func(v *Vars) float64 {
		values := make([]float64, len(arguments))
		for i, argument := range arguments {
			values[i] = argument(v)
		}
		return finite(name, f.call(values))
	}
}
