package batch

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest CSV file.
const MaxFileBytes = 4 << 20

// Row has a value for each of a template's fields.
type Row []string

// RowsOf reads rows given as JSON: each an object or, for a template with one field, its bare value.
func (t Template) RowsOf(items []json.RawMessage) ([]Row, error) {
	rows := make([]Row, len(items))
	for i, item := range items {
		var members map[string]json.RawMessage
		if json.Unmarshal(item, &members) != nil {
			members = map[string]json.RawMessage{t.Fields[0]: item}
		}
		names := slices.Sorted(maps.Keys(members))
		columns, err := t.columns(names)
		if err != nil {
			return nil, fmt.Errorf("row %d %w", i+1, err)
		}
		for _, column := range columns {
			value := members[names[column]]
			if strings.ContainsAny(string(value[:1]), "[{") {
				return nil, fmt.Errorf("row %d: %s is %.30s, and must be text or a number", i+1, names[column], value)
			}
			var text string // null is an empty cell
			if json.Unmarshal(value, &text) != nil {
				text = string(value) // a number keeps its spelling
			}
			rows[i] = append(rows[i], text)
		}
	}
	return rows, nil
}

// columns finds each field among some names.
func (t Template) columns(names []string) ([]int, error) {
	columns := make([]int, len(t.Fields))
	for i, field := range t.Fields {
		matches := func(name string) bool { return sameName(name, field) }
		columns[i] = slices.IndexFunc(names, matches)
		if columns[i] < 0 {
			return nil, fmt.Errorf("has no value for {%s}; it has %.200s", field, fmt.Sprintf("%q", names))
		}
		if slices.ContainsFunc(names[columns[i]+1:], matches) {
			return nil, fmt.Errorf("has two columns for {%s}; rename one", field)
		}
	}
	return columns, nil
}

// wholeLine separates nothing. It is tried first, so that a file of one column may hold commas.
const wholeLine = '\x1f'

// codeFence ends a table that was copied from a chat.
const codeFence = "```"

// ReadCSV reads a table whose header names the template's fields. The header
// also shows which separator is used, and whatever stands above it is skipped.
func (t Template) ReadCSV(data []byte) ([]Row, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil || !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		return nil, errors.New(`the file is not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8"`)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(data))
	for _, separator := range []rune{wholeLine, ',', ';', '\t', '|'} {
		table := newTable(text, separator)
		if header := table.find(t.isHeader); header != nil {
			return t.readRows(table, header)
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return nil, fmt.Errorf("no line of the file is a header that names %q; its first line is %.100q", t.Fields, first)
}

func (t Template) isHeader(cells []string) bool {
	for _, field := range t.Fields {
		if !slices.ContainsFunc(cells, func(cell string) bool { return sameName(cell, field) }) {
			return false
		}
	}
	return true
}

func (t Template) readRows(table table, header []string) ([]Row, error) {
	columns, err := t.columns(header)
	if err != nil {
		return nil, fmt.Errorf("the header %w", err)
	}
	var rows []Row
	for len(rows) <= MaxRows {
		cells, err := table.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(cells) == 0 || slices.Equal(cells, header) || slices.Equal(cells, []string{codeFence}) {
			continue
		}
		if len(cells) > len(header) {
			line, _ := table.FieldPos(0)
			const message = "line %d has %d values, and the header has %d; put quotes round a value that holds %q"
			return nil, fmt.Errorf(message, line, len(cells), len(header), table.Comma)
		}
		cells = append(cells, make([]string, len(header)-len(cells))...)
		row := make(Row, len(columns))
		for i, column := range columns {
			row[i] = cells[column]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

type table struct {
	*csv.Reader
	text string
}

func newTable(text string, separator rune) table {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true // for Robert "Bob" Lee
	reader.TrimLeadingSpace = separator != '\t'
	return table{reader, text}
}

// next returns the next line's cells, trimmed and without the empty ones at its end.
func (t table) next() ([]string, error) {
	start := t.InputOffset()
	cells, err := t.Read()
	if err != nil {
		return nil, err
	}
	spansLines := slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") })
	if spansLines { // which only a quote that is properly closed may cause
		strict := newTable(t.text[start:t.InputOffset()], t.Comma)
		strict.LazyQuotes = false
		if _, err := strict.Read(); err != nil {
			line, _ := t.FieldPos(0)
			return nil, fmt.Errorf("line %d opens a quote that is not closed at the end of its value", line)
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

// find reads up to the first line that passes a test, and returns its cells or nil.
func (t table) find(test func([]string) bool) []string {
	for {
		cells, err := t.next()
		if err != nil || test(cells) {
			return cells
		}
	}
}
