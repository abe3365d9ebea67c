package rows

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// headings lists the names of each field, the surest first.
var headings = [fieldCount][]string{
	x:         {"x", "east", "easting", "e", "rechtswert", "ost", "lon", "long", "longitude"},
	y:         {"y", "north", "northing", "n", "hochwert", "nord", "lat", "latitude"},
	z:         {"z", "height", "elevation", "elev", "h", "alt", "altitude"},
	intensity: {"intensity", "scalarintensity", "reflectance", "i"},
	red:       {"red", "r", "rf"},
	green:     {"green", "g", "gf"},
	blue:      {"blue", "b", "bf"},
}

var unitNames = map[string]cloud.Unit{
	"m": cloud.Metres, "metre": cloud.Metres, "metres": cloud.Metres, "meter": cloud.Metres, "meters": cloud.Metres,
	"cm": cloud.Centimetres, "mm": cloud.Millimetres,
	"in": cloud.Inches, "inch": cloud.Inches, "inches": cloud.Inches,
	"ft": cloud.Feet, "ift": cloud.Feet, "foot": cloud.Feet, "feet": cloud.Feet,
	"usft": cloud.SurveyFeet, "ftus": cloud.SurveyFeet, "sft": cloud.SurveyFeet,
	"ussurveyft": cloud.SurveyFeet, "ussurveyfoot": cloud.SurveyFeet, "ussurveyfeet": cloud.SurveyFeet,
	"deg": cloud.Degrees, "degrees": cloud.Degrees,
}

var (
	// suffix is a unit or a remark after a heading, as in "X (m)" and "x_ft".
	suffix = regexp.MustCompile(`[(\[（［].*|_(m|cm|mm|ft|usft|deg)$`)
	marks  = regexp.MustCompile(`[^a-z0-9]`)
)

func unitIn(text string) cloud.Unit {
	return unitNames[marks.ReplaceAllString(strings.ToLower(text), "")]
}

// heading is one cell of a header.
type heading struct {
	written, name string
	unit          cloud.Unit
}

// header is the line that names the columns.
type header []heading

func readHeader(cells []string) (h header) {
	for _, cell := range cells {
		if strings.HasPrefix(cell, "(") || strings.HasPrefix(cell, "[") { // parted from its heading by a space
			if len(h) > 0 {
				h[len(h)-1].unit = unitIn(cell)
			}
			continue
		}
		lower := strings.ToLower(cell)
		name := marks.ReplaceAllString(suffix.ReplaceAllString(lower, ""), "")
		h = append(h, heading{written: cell, name: name, unit: unitIn(suffix.FindString(lower))})
	}
	return h
}

// takeUnits reads the line under the header, which may give each column's unit.
func (h header) takeUnits(cells []string) {
	for i := range min(len(h), len(cells)) {
		h[i].unit = cmp.Or(h[i].unit, unitIn(cells[i]))
	}
}

// columns returns where each field is, and whether the three coordinates are all named.
func (h header) columns() (c columns, ok bool) {
	for field := range c {
		c[field] = absent
		for _, name := range slices.Backward(headings[field]) {
			if i := slices.IndexFunc(h, func(cell heading) bool { return cell.name == name }); i >= 0 {
				c[field] = i
			}
		}
	}
	return c, !slices.Contains(c[:intensity], absent)
}

// mentions returns the first column whose heading has a field's name among its words, as "Local Northing" has.
func (h header) mentions(field int) int {
	return slices.IndexFunc(h, func(cell heading) bool {
		words := marks.Split(strings.ToLower(cell.written), -1)
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(headings[field], word) })
	})
}

// contradictsOrder reports whether headings that are only partly understood put x and y elsewhere than first.
func (h header) contradictsOrder() bool {
	atX, atY := h.mentions(x), h.mentions(y)
	return atX != absent && atY != absent && atX != atY && (atX != x || atY != y)
}

// lacksFirstCell finds a row that begins with its number, under a header that has no cell for that.
func (h header) lacksFirstCell(c columns, row []string) bool {
	if len(row) != len(h)+1 || min(c[x], c[y]) != 0 {
		return false
	}
	_, isWhole := count(row[:1])
	return isWhole && strings.ContainsAny(row[1], ".,") && len(numbers(row)) == len(row)
}

// system returns the units of the coordinates, or nil if none is stated. A longitude is in degrees.
func (h header) system(c columns) *cloud.System {
	if h == nil {
		return nil
	}
	s := cloud.System{Unit: cmp.Or(h[c[x]].unit, h[c[y]].unit), HeightUnit: h[c[z]].unit}
	if strings.HasPrefix(h[c[x]].name, "lon") {
		s.Unit = cmp.Or(s.Unit, cloud.Degrees)
	}
	if s.Unit == cloud.Unstated && s.HeightUnit == cloud.Unstated {
		return nil
	}
	return &s
}

// unread returns the headings of the columns that are no field.
func (h header) unread(c columns) (written []string) {
	read := c[:]
	if !c.hasColor() {
		read = c[:red]
	}
	for i, cell := range h {
		if !slices.Contains(read, i) && cell.name != "" {
			written = append(written, cell.written)
		}
	}
	return written
}
