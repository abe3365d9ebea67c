package svg

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	svgSpace   = "http://www.w3.org/2000/svg"
	htmlSpace  = "http://www.w3.org/1999/xhtml"
	xlinkSpace = "http://www.w3.org/1999/xlink"
)

// pair is an attribute or a CSS declaration.
type pair struct{ name, value string }

// node is an SVG element, or with no name a run of text.
type node struct {
	name     string
	attrs    []pair
	css      []pair // the declarations that apply to it, weakest first
	text     string
	foreign  bool // it is in a <foreignObject>, or is one
	parent   *node
	children []*node
}

func (n *node) attr(name string) string {
	for _, a := range n.attrs {
		if a.name == name {
			return a.value
		}
	}
	return ""
}

// property returns what the style sheets, or else an attribute, say of a property that is not inherited.
func (n *node) property(name string) string {
	for _, d := range slices.Backward(n.css) {
		if d.name == name {
			return d.value
		}
	}
	return n.attr(name)
}

func (n *node) has(name string) bool {
	for _, a := range n.attrs {
		if a.name == name {
			return true
		}
	}
	return false
}

// each visits n and the elements below it, in document order.
func (n *node) each(visit func(*node)) {
	if n.name != "" {
		visit(n)
	}
	for _, child := range n.children {
		child.each(visit)
	}
}

// unpack returns the markup in a file, which may be an .svgz.
func unpack(data []byte) ([]byte, error) {
	if zipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = io.ReadAll(io.LimitReader(zipped, MaxBytes+1))
		if err != nil {
			return nil, fmt.Errorf("the compressed SVG is damaged: %w", err)
		}
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the SVG is larger than %d MB", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return data, err
}

// readTree reads a file's elements, and gives each its declarations.
func readTree(data []byte, warn *warnings) (*node, error) {
	data, err := unpack(data)
	if err != nil {
		return nil, err
	}
	data, err = expandEntities(data, warn)
	if err != nil {
		return nil, err
	}
	root, err := readXML(data, warn)
	if err != nil {
		return nil, err
	}
	return root, cascade(root, warn)
}

// readXML builds the tree of the first element. Other programs' elements are left out.
func readXML(data []byte, warn *warnings) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = charset.NewReaderLabel
	if utf8.Valid(data) { // pasted markup keeps a declaration that is no longer true
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	}
	var open *node
	for elements, depth := 0, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("this is not SVG: there is no <svg> element")
		} else if err != nil {
			return nil, malformed(err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			ours := t.Name.Space == svgSpace || t.Name.Space == "" || open != nil && open.foreign
			if open == nil && (t.Name.Local != "svg" || !ours) {
				return nil, fmt.Errorf("this is not SVG: it starts with <%.40s>; wrap the shapes in <svg> and </svg>", t.Name.Local)
			}
			if !ours {
				if err := decoder.Skip(); err != nil {
					return nil, malformed(err)
				}
				continue
			}
			elements++
			depth++
			if elements > maxElements || depth > maxDepth {
				return nil, fmt.Errorf("the SVG has more than %d elements, or nests them more than %d deep", maxElements, maxDepth)
			}
			n := &node{name: t.Name.Local, attrs: attributes(t.Attr), parent: open}
			n.foreign = n.name == "foreignObject" || open != nil && open.foreign
			if open != nil {
				open.children = append(open.children, n)
			}
			open = n
		case xml.EndElement:
			if open.parent == nil {
				return open, nil
			}
			open, depth = open.parent, depth-1
		case xml.ProcInst:
			if t.Target == "xml-stylesheet" {
				warn.leftOut("a style sheet in another file")
			}
		case xml.CharData:
			if open != nil && holdsText(open) {
				open.children = append(open.children, &node{text: string(t), parent: open})
			}
		}
	}
}

func holdsText(n *node) bool {
	switch n.name {
	case "style", "text", "tspan", "textPath":
		return true
	}
	return n.foreign || n.name == "a" && holdsText(n.parent)
}

func malformed(err error) error {
	return fmt.Errorf("the SVG is not well-formed: %.200s", strings.TrimPrefix(err.Error(), "XML "))
}

func attributes(attrs []xml.Attr) []pair {
	pairs := make([]pair, 0, len(attrs))
	linked := ""
	for _, a := range attrs {
		switch {
		case a.Name.Space == "":
			pairs = append(pairs, pair{a.Name.Local, strings.TrimSpace(a.Value)})
		case a.Name.Local == "href" && (a.Name.Space == xlinkSpace || a.Name.Space == "xlink"):
			linked = strings.TrimSpace(a.Value)
		case a.Name.Local == "label" || a.Name.Local == "groupmode":
			pairs = append(pairs, pair{"inkscape:" + a.Name.Local, strings.TrimSpace(a.Value)})
		case a.Name.Local == "id": // Affinity's, which keeps a layer's name as it was typed
			pairs = append(pairs, pair{"data-name", strings.TrimSpace(a.Value)})
		case a.Name.Local == "space":
			pairs = append(pairs, pair{"xml:space", a.Value})
		}
	}
	if linked != "" { // last, so that a plain href wins
		pairs = append(pairs, pair{"href", linked})
	}
	return pairs
}
