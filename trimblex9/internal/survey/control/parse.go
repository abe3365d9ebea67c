package control

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/shared/config"
)

// maxFile is far above MaxPoints rows, in bytes.
const maxFile = 1 << 20

// row is a line of the file that is not blank or a comment.
type row struct {
	line  int
	cells []string
}

// Parse reads and validates a CSV file of control points. Rows above its header are ignored, and so are other columns.
func Parse(r io.Reader) ([]Point, error) {
	text, err := io.ReadAll(
		io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFile+1),
	)
	if err != nil {
		return nil, err
	}
	if len(text) > maxFile {
		return nil, fmt.Errorf("it is over %d kB, which is no list of control points", maxFile>>10)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t|" {
		rows, err := rowsOf(text, separator)
		if err != nil {
			return nil, err
		}
		if first := slices.IndexFunc(rows, func(r row) bool { return isHeader(r.cells) }); first >= 0 {
			return parseTable(rows[first], rows[first+1:], separator)
		}
	}
	return nil, errors.New("it has no header row of cells parted by commas, semicolons or tabs; " + wantedColumns)
}

func rowsOf(text []byte, separator rune) (rows []row, err error) {
	in := csv.NewReader(bytes.NewReader(text))
	in.Comma = separator
	in.FieldsPerRecord = -1
	in.LazyQuotes = true
	in.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = config.Tidy(cells[i])
		}
		line, _ := in.FieldPos(0)
		if strings.Join(cells, "") != "" {
			rows = append(rows, row{line, cells})
		}
	}
}

func parseTable(top row, rows []row, separator rune) ([]Point, error) {
	h, err := readHeader(top.cells)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", top.line, err)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.isRemark() || slices.Equal(r.cells, top.cells) })
	var numbers []string
	for _, r := range rows {
		for _, column := range lengthColumns {
			numbers = append(numbers, h.cell(r.cells, column))
		}
	}
	t := table{header: h, width: len(top.cells)}
	t.notation, err = notationOf(numbers, separator)
	if err != nil {
		return nil, err
	}
	for i, heading := range top.cells {
		if t.mayGiveInstrumentHeight(i, heading, rows) {
			const text = "line %d: the column %.40q is not known, and its numbers could be a tripod's height; " +
				"name it instrument_height, or else remove it"
			return nil, fmt.Errorf(text, top.line, heading)
		}
	}
	var points []Point
	for _, r := range rows {
		p, err := t.point(r.cells)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		points = append(points, p)
	}
	return points, Validate(points)
}

// isRemark finds a line that begins with #, unless that is a name such as #12, or a spreadsheet's error. It also
// finds the row of units that may stand under the headings.
func (r row) isRemark() bool {
	if strings.HasPrefix(r.cells[0], "#") && !notARemark.MatchString(r.cells[0]) {
		return true
	}
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		return !slices.Contains(metres, strings.Trim(cell, "()[]-"))
	})
}

var notARemark = regexp.MustCompile(`^#(\d|N/A|[A-Z/0]+[!?])`)

type table struct {
	header
	notation
	width int
}

// mayGiveInstrumentHeight finds that column by its values, under any other heading. To ignore it would put the whole
// survey too low, and the residuals would not show it.
func (t table) mayGiveInstrumentHeight(column int, heading string, rows []row) bool {
	const (
		lowestM, highestM = 0.5, 3
		scaleError        = 0.002 // a map grid's scale factor is this near to 1
	)
	letters, _ := plain(heading)
	isDilution := strings.HasSuffix(letters, "dop") // a satellite receiver's PDOP has such values too
	if t.has(instrumentColumn) || headings[letters] != "" || isDilution {
		return false
	}
	return slices.ContainsFunc(rows, func(r row) bool {
		if column >= len(r.cells) {
			return false
		}
		v, ok := t.parse(r.cells[column])
		return ok && v >= lowestM && v <= highestM && math.Abs(v-math.Round(v)) > scaleError
	})
}

func (t table) point(cells []string) (Point, error) {
	var fault error
	number := func(column string) float64 {
		v, ok := t.parse(t.cell(cells, column))
		if !ok && fault == nil {
			fault = fmt.Errorf("its %s is %.40q, which is not a number written like the others", column, t.cell(cells, column))
		}
		return v
	}
	p := Point{Name: t.cell(cells, nameColumn), Station: t.cell(cells, stationColumn)}
	p.East, p.North, p.Height = number(eastColumn), number(northColumn), number(heightColumn)
	if t.cell(cells, instrumentColumn) != "" {
		p.InstrumentHeight = number(instrumentColumn)
	}
	if t.cell(cells, "x")+t.cell(cells, "y")+t.cell(cells, "z") != "" {
		p.Project = &[3]float64{number("x"), number("y"), number("z")}
	}
	if fault != nil {
		return p, fault
	}
	check, err := t.isCheck(cells)
	if err != nil {
		return p, err
	}
	p.Check = check
	return p, p.validate()
}

var (
	checkWords = []string{"check", "checkpoint", "check point", "chk"}
	yesWords   = []string{"yes", "y", "true", "1", "x", "✓"}
	noWords    = []string{"", "no", "n", "false", "0", "-", "fit", "control"}
)

// isCheck reads the check column, and finds the word in any column that has no other use, or after the last.
func (t table) isCheck(cells []string) (check bool, err error) {
	used := slices.Collect(maps.Values(t.header))
	for i, cell := range cells {
		word := strings.ToLower(cell)
		inCheckColumn := t.has(checkColumn) && i == t.header[checkColumn]
		switch {
		case slices.Contains(used, i) && !inCheckColumn:
		case slices.Contains(checkWords, word), inCheckColumn && slices.Contains(yesWords, word):
			check = true
		case inCheckColumn && !slices.Contains(noWords, word):
			return false, fmt.Errorf("its check is %.40q; write check or yes, or leave it empty", cell)
		case i >= t.width && cell != "":
			return false, errors.New("it has more cells than the header; put quotes round a cell that holds the separator")
		}
	}
	return check, nil
}
