package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// value is parsed JSON in canonical form. encoding/json cannot stand in here,
// since it loses unpaired surrogates and the difference between 1 and 1.0.
type value struct {
	canon   []byte
	members []member // of an object, sorted
}

type member struct {
	key []rune
	value
}

func (v value) isObject() bool { return len(v.canon) > 0 && v.canon[0] == '{' }

func (v value) member(key string) value {
	for _, m := range v.members {
		if string(m.key) == key {
			return m.value
		}
	}
	return value{}
}

func (v value) text() (s string, ok bool) {
	ok = len(v.canon) > 0 && v.canon[0] == '"' && json.Unmarshal(v.canon, &s) == nil
	return s, ok
}

// canonical returns the form of a JSON text that is hashed. It is what Python's
// json.dumps(v, sort_keys=True, separators=(",", ":")) writes:
//
//   - No white space. Keys are sorted by code point, and none may repeat.
//   - Strings are ASCII. The short escapes are \" \\ \b \f \n \r \t; any other
//     character outside U+0020..U+007E is \u and four lower-case hex digits,
//     with a surrogate pair above U+FFFF.
//   - A number without '.', 'e' or 'E' is an integer of any size. Any other is a
//     float64 in its shortest form: positional with at least one decimal for 0
//     and from 1e-4 up to 1e16, and otherwise like 2.5e-08.
func canonical(text []byte) ([]byte, error) {
	v, err := parseJSON(text)
	return v.canon, err
}

func parseJSON(text []byte) (value, error) {
	if !utf8.Valid(text) || !json.Valid(text) {
		return value{}, errors.New("it is not JSON")
	}
	p := parser{rest: text}
	v := p.value(0)
	return v, p.err
}

// parser reads JSON that is known to be valid.
type parser struct {
	rest []byte
	err  error
}

// next skips white space and separators, and returns the byte after them.
func (p *parser) next() byte {
	p.rest = bytes.TrimLeft(p.rest, " \t\r\n,:")
	return p.rest[0]
}

// closes consumes the bracket if it comes next.
func (p *parser) closes(bracket byte) bool {
	if p.err != nil {
		return true
	}
	if p.next() != bracket {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) value(depth int) value {
	const maxDepth = 600 // each level copies its content; an argument short enough to log nests less
	if depth > maxDepth {
		p.err = errors.New("it is nested too deeply")
		return value{}
	}
	switch p.next() {
	case '{':
		return p.object(depth)
	case '[':
		var items [][]byte
		for p.rest = p.rest[1:]; !p.closes(']'); {
			items = append(items, p.value(depth+1).canon)
		}
		return value{canon: enclose('[', items, ']')}
	case '"':
		return value{canon: quote(p.string())}
	}
	return value{canon: p.literal()}
}

func (p *parser) object(depth int) value {
	var members []member
	for p.rest = p.rest[1:]; !p.closes('}'); {
		members = append(members, member{p.string(), p.value(depth + 1)})
	}
	slices.SortFunc(members, func(a, b member) int { return slices.Compare(a.key, b.key) })
	items := make([][]byte, len(members))
	for i, m := range members {
		if i > 0 && slices.Equal(m.key, members[i-1].key) {
			p.err = errors.New("a key repeats")
		}
		items[i] = append(append(quote(m.key), ':'), m.canon...)
	}
	return value{enclose('{', items, '}'), members}
}

func enclose(open byte, items [][]byte, shut byte) []byte {
	return slices.Concat([]byte{open}, bytes.Join(items, []byte{','}), []byte{shut})
}

// The characters that have a short escape, and its letters.
const (
	escaped = "\"\\\b\f\n\r\t"
	letters = `"\bfnrt`
)

func (p *parser) string() []rune {
	var runes []rune
	for p.rest = p.rest[1:]; p.rest[0] != '"'; {
		r := p.char()
		if n := len(runes) - 1; n >= 0 && utf16.DecodeRune(runes[n], r) != utf8.RuneError {
			runes[n] = utf16.DecodeRune(runes[n], r)
		} else {
			runes = append(runes, r)
		}
	}
	p.rest = p.rest[1:]
	return runes
}

func (p *parser) char() rune {
	r, size := utf8.DecodeRune(p.rest)
	switch {
	case r != '\\':
	case p.rest[1] == 'u':
		n, _ := strconv.ParseUint(string(p.rest[2:6]), 16, 16)
		r, size = rune(n), 6
	case p.rest[1] == '/':
		r, size = '/', 2
	default:
		r, size = rune(escaped[strings.IndexByte(letters, p.rest[1])]), 2
	}
	p.rest = p.rest[size:]
	return r
}

func quote(runes []rune) []byte {
	out := append(make([]byte, 0, len(runes)+2), '"')
	for _, r := range runes {
		switch i := strings.IndexRune(escaped, r); {
		case i >= 0:
			out = append(out, '\\', letters[i])
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case r > 0xFFFF:
			hi, lo := utf16.EncodeRune(r)
			out = fmt.Appendf(out, `\u%04x\u%04x`, hi, lo)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}

// literal reads a number, true, false or null.
func (p *parser) literal() []byte {
	end := bytes.IndexAny(p.rest, " \t\r\n,]}")
	if end < 0 {
		end = len(p.rest)
	}
	token := string(p.rest[:end])
	p.rest = p.rest[end:]
	switch {
	case token == "-0":
		return []byte("0")
	case token == "true" || token == "false" || !strings.ContainsAny(token, ".eE"):
		return []byte(token)
	}
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		p.err = errors.New("a number is out of range")
	}
	return formatFloat(f)
}

func formatFloat(f float64) []byte {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(nil, f, 'e', -1, 64)
	}
	out := strconv.AppendFloat(nil, f, 'f', -1, 64)
	if !bytes.ContainsRune(out, '.') {
		out = append(out, ".0"...)
	}
	return out
}
