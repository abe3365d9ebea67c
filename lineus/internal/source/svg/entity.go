package svg

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	maxEntityDepth = 16
	maxEntityUses  = 1_000_000
)

var entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)'|(SYSTEM|PUBLIC)[^>]*)\s*>`)
})

// expandEntities writes out the entities that a DOCTYPE declares, which may
// hold markup. One that names another file becomes nothing.
func expandEntities(data []byte, warn *warnings) ([]byte, error) {
	last := bytes.LastIndex(data, []byte("<!ENTITY"))
	if last < 0 {
		return data, nil
	}
	e := expander{values: map[string][]byte{}}
	var rest []byte
	from := 0
	for from <= last {
		at := entityDeclaration().FindSubmatchIndex(data[from:])
		if at == nil {
			break
		}
		part := func(i int) string { return string(data[from+max(at[2*i], 0) : from+max(at[2*i+1], 0)]) }
		value := part(2) + part(3)
		if part(4) != "" {
			warn.leftOut("an entity that names another file")
		} else if !strings.Contains(value, "<") { // it may land inside quotes
			value = strings.NewReplacer(`"`, "&quot;", "'", "&apos;").Replace(value)
		}
		if _, declared := e.values[part(1)]; !declared {
			e.values[part(1)] = []byte(value)
		}
		rest = append(rest, data[from:from+at[0]]...)
		rest = append(rest, bytes.Repeat([]byte("\n"), strings.Count(part(0), "\n"))...) // keeps line numbers true
		from += at[1]
	}
	if !e.expand(append(rest, data[from:]...), 0) {
		return nil, fmt.Errorf("the SVG's entities refer to themselves or expand to more than %d MB", MaxBytes>>20)
	}
	return e.out, nil
}

type expander struct {
	values map[string][]byte
	out    []byte
	uses   int
}

func (e *expander) expand(text []byte, depth int) bool {
	for {
		before, after, found := bytes.Cut(text, []byte("&"))
		if depth > maxEntityDepth || e.uses > maxEntityUses || len(e.out)+len(before) > MaxBytes {
			return false
		}
		e.out = append(e.out, before...)
		if !found {
			return true
		}
		const longestName = 256
		name, _, ended := bytes.Cut(after[:min(len(after), longestName)], []byte(";"))
		value, declared := e.values[string(name)]
		if !ended || !declared {
			e.out = append(e.out, '&')
			text = after
			continue
		}
		e.uses++
		if !e.expand(value, depth+1) {
			return false
		}
		text = after[len(name)+1:]
	}
}
