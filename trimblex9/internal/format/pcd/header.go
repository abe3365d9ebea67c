// Package pcd reads the Point Cloud Library's files: text, binary and compressed.
package pcd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

// Recognise reports whether a file that begins so is PCD.
func Recognise(head []byte) bool {
	for line := range bytes.Lines(text.TrimStart(head)) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			return bytes.HasPrefix(line, []byte("VERSION")) || bytes.HasPrefix(line, []byte("FIELDS"))
		}
	}
	return false
}

// field is one or more numbers of each point.
type field struct {
	name        string
	kind        string // F, I or U
	size, count int
	at, column  int // in a binary record, and in a row of text
}

type header struct {
	fields        []field
	stride, width int // of a binary record, and of a row of text
	points        int64
	encoding      string
	body          text.Place
}

// maxRecord bounds a point, in bytes.
const maxRecord = 1 << 16

func readHeader(lines *text.Reader) (header, error) {
	const mostLines = 1000
	entries := map[string][]string{}
	for entries["DATA"] == nil {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) || lines.Line > mostLines {
			return header{}, errors.New("truncated: its header has no DATA line")
		}
		if err != nil {
			return header{}, err
		}
		if words := strings.Fields(string(line)); len(words) > 1 {
			entries[words[0]] = words[1:]
		}
	}
	h := header{encoding: entries["DATA"][0], body: lines.Place}
	points, err := strconv.ParseInt(strings.Join(entries["POINTS"], " "), 10, 64)
	if err != nil || points < 0 {
		return h, errors.New("malformed: its header does not give its POINTS")
	}
	h.points = points
	return h, h.readFields(entries["FIELDS"], entries["TYPE"], entries["SIZE"], entries["COUNT"])
}

func (h *header) readFields(names, kinds, sizes, counts []string) error {
	if counts == nil {
		counts = slices.Repeat([]string{"1"}, len(names))
	}
	if len(kinds) != len(names) || len(sizes) != len(names) || len(counts) != len(names) {
		return errors.New("malformed: its FIELDS, TYPE, SIZE and COUNT differ in length")
	}
	known := []string{"F4", "F8", "I1", "I2", "I4", "I8", "U1", "U2", "U4", "U8"}
	for i, name := range names {
		f := field{name: strings.ToLower(name), kind: kinds[i], at: h.stride, column: h.width}
		f.size, _ = strconv.Atoi(sizes[i])   // checked below
		f.count, _ = strconv.Atoi(counts[i]) // likewise
		if !slices.Contains(known, fmt.Sprint(f.kind, f.size)) || f.count < 1 || f.count > (maxRecord-h.stride)/f.size {
			return fmt.Errorf("malformed: the type, size or count of its field %.40q", name)
		}
		h.fields = append(h.fields, f)
		h.stride += f.size * f.count
		h.width += f.count
	}
	return nil
}

// find returns the first field with one of the names, or nil.
func (h *header) find(names ...string) *field {
	for i, f := range h.fields {
		if slices.Contains(names, f.name) {
			return &h.fields[i]
		}
	}
	return nil
}
