// Package dxf writes flat drawings as DXF release 12, which every CAD program opens.
// Not every program reads a unit from that release, so a drawing should also say its own in a text.
package dxf

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// Layer has a name of capitals, digits, - and _, and an AutoCAD colour number: 7 is black or white, 8 grey.
type Layer struct {
	Name   string
	Color  int
	Dashed bool
}

// Unit is a value of $INSUNITS.
type Unit int

// The units. The zero value states none.
const (
	Inches      Unit = 1
	Millimetres Unit = 4
	Metres      Unit = 6
)

// Drawing collects entities. The zero value is empty.
type Drawing struct {
	Unit Unit
	Dash [2]float64 // the lengths of a dash and of a gap, on dashed layers

	layers   []Layer
	entities bytes.Buffer
}

func (d *Drawing) begin(kind string, layer Layer, at [2]float64) {
	if !slices.Contains(d.layers, layer) {
		d.layers = append(d.layers, layer)
	}
	fmt.Fprintf(&d.entities, "0\n%s\n8\n%s\n10\n%.4f\n20\n%.4f\n30\n0\n", kind, layer.Name, at[0], at[1])
}

// Line adds a straight line.
func (d *Drawing) Line(layer Layer, from, to [2]float64) {
	d.begin("LINE", layer, from)
	fmt.Fprintf(&d.entities, "11\n%.4f\n21\n%.4f\n31\n0\n", to[0], to[1])
}

// Polyline adds a line through points.
func (d *Drawing) Polyline(layer Layer, points [][2]float64, closed bool) {
	flags := 0
	if closed {
		flags = 1
	}
	d.begin("POLYLINE", layer, [2]float64{})
	fmt.Fprintf(&d.entities, "66\n1\n70\n%d\n", flags)
	for _, p := range points {
		d.begin("VERTEX", layer, p)
	}
	fmt.Fprintf(&d.entities, "0\nSEQEND\n8\n%s\n", layer.Name)
}

// Solid fills a triangle or a convex quadrilateral, whose corners are given in order round it.
func (d *Drawing) Solid(layer Layer, corners [][2]float64) {
	d.begin("SOLID", layer, corners[0])
	for i, p := range [][2]float64{corners[1], corners[len(corners)-1], corners[2]} { // the format zigzags
		fmt.Fprintf(&d.entities, "1%d\n%.4f\n2%[1]d\n%.4[3]f\n3%[1]d\n0\n", i+1, p[0], p[1])
	}
}

// Point adds a point.
func (d *Drawing) Point(layer Layer, at [2]float64) { d.begin("POINT", layer, at) }

// Text adds one line of text, whose baseline starts at a place.
func (d *Drawing) Text(layer Layer, at [2]float64, height float64, text string) {
	d.begin("TEXT", layer, at)
	fmt.Fprintf(&d.entities, "40\n%.4f\n1\n%s\n", height, escape(text))
}

// TurnedText is Text, turned anticlockwise.
func (d *Drawing) TurnedText(layer Layer, at [2]float64, height, degrees float64, text string) {
	d.Text(layer, at, height, text)
	fmt.Fprintf(&d.entities, "50\n%.4f\n", degrees)
}

// CentredText adds a text with the middle of its baseline at a place, turned anticlockwise.
func (d *Drawing) CentredText(layer Layer, at [2]float64, height, degrees float64, text string) {
	d.TurnedText(layer, at, height, degrees, text)
	fmt.Fprintf(&d.entities, "72\n1\n11\n%.4f\n21\n%.4f\n31\n0\n", at[0], at[1])
}

// escape spells out all but plain ASCII, and the characters that begin a DXF's own codes.
func escape(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < ' ' || unit > '~' || unit == '\\' || unit == '%' || unit == '^' {
			fmt.Fprintf(&out, `\U+%04X`, unit)
		} else {
			out.WriteByte(byte(unit))
		}
	}
	return out.String()
}

// Bytes returns the file.
func (d *Drawing) Bytes() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n%d\n0\nENDSEC\n", d.Unit)
	out.WriteString("0\nSECTION\n2\nTABLES\n0\nTABLE\n2\nLTYPE\n70\n2\n")
	fmt.Fprintf(&out, "0\nLTYPE\n2\nDASHED\n70\n0\n3\nDashed line\n72\n65\n73\n2\n40\n%.4f\n49\n%.4f\n49\n%.4f\n",
		d.Dash[0]+d.Dash[1], d.Dash[0], -d.Dash[1])
	out.WriteString("0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0\n0\nENDTAB\n")
	fmt.Fprintf(&out, "0\nTABLE\n2\nLAYER\n70\n%d\n", len(d.layers))
	for _, layer := range d.layers {
		kind := "CONTINUOUS"
		if layer.Dashed {
			kind = "DASHED"
		}
		fmt.Fprintf(&out, "0\nLAYER\n2\n%s\n70\n0\n62\n%d\n6\n%s\n", layer.Name, layer.Color, kind)
	}
	out.WriteString("0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n")
	out.Write(d.entities.Bytes())
	out.WriteString("0\nENDSEC\n0\nEOF\n")
	return out.Bytes()
}
