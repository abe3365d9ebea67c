package rows

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lines reads the lines that are not blank.
type lines struct {
	in     *bufio.Scanner
	number int64
	text   string
}

func newLines(r io.Reader) *lines {
	in := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	in.Buffer(make([]byte, bufio.MaxScanTokenSize), bufio.MaxScanTokenSize)
	in.Split(splitLines)
	return &lines{in: in}
}

// splitLines ends a line at LF, CR LF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 || end == len(data)-1 && !atEOF:
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

func (l *lines) next() bool {
	const filler = " \t,;\"\x1a\u00a0"
	for l.in.Scan() {
		l.number++
		l.text = l.in.Text()
		if strings.TrimLeft(l.text, filler) != "" {
			return true
		}
	}
	return false
}

func (l *lines) err() error {
	if errors.Is(l.in.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over %d bytes long", l.number+1, bufio.MaxScanTokenSize)
	}
	return l.in.Err()
}

func (l *lines) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d %s", l.number, fmt.Sprintf(format, args...))
}

// cellWithHash is a spreadsheet's error, or a point's name, at the start of a row.
var cellWithHash = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?]|\d+[,;\t])`)

// uncommented returns a line without its comment mark, and whether it had one.
func uncommented(line string) (string, bool) {
	line = strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") || cellWithHash.MatchString(line) {
		return line, false
	}
	return strings.TrimLeft(line, "#/ "), true
}

// separators are tried in this order. A space stands for any run of white space.
var separators = []rune{';', '\t', '|', ',', ' '}

// split appends a line's cells, without space round them or empty ones at the end.
func split(cells []string, line string, separator rune) []string {
	switch {
	case strings.Contains(line, `"`):
		in := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
		in.Comma = separator
		in.LazyQuotes = true
		in.TrimLeadingSpace = separator != '\t'
		record, _ := in.Read() // none is a line of no cells
		cells = append(cells, record...)
	case separator == ' ':
		for cell := range strings.FieldsSeq(line) {
			cells = append(cells, cell)
		}
	default:
		for cell := range strings.SplitSeq(line, string(separator)) {
			cells = append(cells, cell)
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// number reads a cell with either decimal mark.
func number(cell string) (float64, bool) {
	if strings.IndexByte(cell, ',') >= 0 {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	if rest, negative := strings.CutPrefix(cell, "−"); negative {
		cell = "-" + rest
	}
	v, err := strconv.ParseFloat(cell, 64)
	return v, err == nil
}

// numbers returns the values of the cells that are numbers.
func numbers(cells []string) (values []float64) {
	for _, cell := range cells {
		if v, ok := number(cell); ok {
			values = append(values, v)
		}
	}
	return values
}

// count reads a line that is one whole number, as PTS has before each run of points.
func count(cells []string) (int64, bool) {
	if len(cells) != 1 {
		return 0, false
	}
	n, err := strconv.ParseInt(cells[0], 10, 64)
	return n, err == nil && n >= 0
}
