package e57

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// document is XML being written.
type document struct{ bytes.Buffer }

func (d *document) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *document) text(name, text string) {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // memory cannot fail
	d.line(`<%s type="String">%s</%[1]s>`, name, &escaped)
}

// numbers writes a structure of numbers of one type.
func (d *document) numbers(name, kind string, names []string, values ...float64) {
	d.line(`<%s type="Structure">`, name)
	for i, v := range values {
		d.line(`<%s type="%s">%.17g</%[1]s>`, names[i], kind, v)
	}
	d.line(`</%s>`, name)
}

func describe(sections []*section, system *cloud.System) []byte {
	var d document
	d.line(`<?xml version="1.0" encoding="UTF-8"?>`)
	d.line(`<e57Root type="Structure" xmlns="http://www.astm.org/COMMIT/E57/2010-e57-v1.0">`)
	d.text("formatName", "ASTM E57 3D Imaging Data File")
	d.text("guid", "{"+uuid.NewString()+"}")
	d.line(`<versionMajor type="Integer">1</versionMajor><versionMinor type="Integer">0</versionMinor>`)
	d.text("e57LibraryVersion", "trimblex9-mcp")
	d.date("creationDateTime", time.Now())
	if system != nil && Keeps(system) {
		d.text("coordinateMetadata", cmp.Or(system.WKT, system.Name))
	}
	d.line(`<data3D type="Vector" allowHeterogeneousChildren="1">`)
	for i, s := range sections {
		d.line(`<vectorChild type="Structure">`)
		d.text("guid", "{"+uuid.NewString()+"}")
		s.About.Name = cmp.Or(s.About.Name, fmt.Sprint("Scan ", i+1))
		d.about(s.About)
		d.placement(s)
		d.points(s)
		d.line(`</vectorChild>`)
	}
	d.line(`</data3D><images2D type="Vector" allowHeterogeneousChildren="1"/></e57Root>`)
	return d.Bytes()
}

func (d *document) placement(s *section) {
	q, box := quaternion(s.Pose.Turn), s.own
	d.line(`<pose type="Structure">`)
	d.numbers("rotation", "Float", []string{"w", "x", "y", "z"}, q[:]...)
	d.numbers("translation", "Float", []string{"x", "y", "z"}, s.Pose.Shift[:]...)
	d.line(`</pose>`)
	limits := []float64{box.Min[0], box.Max[0], box.Min[1], box.Max[1], box.Min[2], box.Max[2]}
	d.numbers("cartesianBounds", "Float", limitNames("x", "y", "z"), limits...)
}

func limitNames(fields ...string) (names []string) {
	for _, field := range fields {
		names = append(names, field+"Minimum", field+"Maximum")
	}
	return names
}

func (d *document) points(s *section) {
	const white = math.MaxUint16
	var shades []string
	if s.HasIntensity {
		shades = append(shades, "intensity")
		d.numbers("intensityLimits", "Integer", limitNames("intensity"), 0, white)
	}
	if colors := []string{"colorRed", "colorGreen", "colorBlue"}; s.HasColor {
		shades = append(shades, colors...)
		d.numbers("colorLimits", "Integer", limitNames(colors...), 0, white, 0, white, 0, white)
	}
	if s.hasGrid() {
		d.numbers("indexBounds", "Integer", limitNames("row", "column"), 0, float64(s.lastRow), 0, float64(s.lastColumn))
	}
	d.line(
		`<points type="CompressedVector" fileOffset="%d" recordCount="%d"><prototype type="Structure">`,
		physical(s.at),
		s.own.Points,
	)
	for axis, name := range []string{"X", "Y", "Z"} {
		d.line(`<cartesian%s type="ScaledInteger" minimum="%d" maximum="%d" scale="%g" offset="%.17g"/>`,
			name, -math.MaxInt32, math.MaxInt32, s.lattice.Step[axis], s.lattice.Origin[axis])
	}
	d.line(`<cartesianInvalidState type="Integer" minimum="0" maximum="0"/>`)
	for _, name := range shades {
		d.line(`<%s type="Integer" minimum="0" maximum="%d"/>`, name, white)
	}
	if s.hasGrid() {
		d.line(`<rowIndex type="Integer" minimum="0" maximum="%d"/>`, s.Grid.Rows-1)
		d.line(`<columnIndex type="Integer" minimum="0" maximum="%d"/>`, s.Grid.Columns-1)
	}
	d.line(`</prototype><codecs type="Vector" allowHeterogeneousChildren="1"/></points>`)
}

// Keeps reports whether a written file holds a coordinate system.
func Keeps(s *cloud.System) bool { return s.WKT != "" || s.Name != "" }
