// Package dxf writes flat drawings as DXF release 12, which every CAD program opens.
// That release cannot state a unit, so a drawing should say its own in a text.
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
	Name  string
	Color int
}

// Drawing collects entities. The zero value is empty.
type Drawing struct {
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

// Point adds a point.
func (d *Drawing) Point(layer Layer, at [2]float64) { d.begin("POINT", layer, at) }

// Text adds one line of text, whose baseline starts at a place.
func (d *Drawing) Text(layer Layer, at [2]float64, height float64, text string) {
	d.begin("TEXT", layer, at)
	fmt.Fprintf(&d.entities, "40\n%.4f\n1\n%s\n", height, escape(text))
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
	out.WriteString("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n0\nENDSEC\n")
	out.WriteString("0\nSECTION\n2\nTABLES\n0\nTABLE\n2\nLTYPE\n70\n1\n")
	out.WriteString("0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0\n0\nENDTAB\n")
	fmt.Fprintf(&out, "0\nTABLE\n2\nLAYER\n70\n%d\n", len(d.layers))
	for _, layer := range d.layers {
		fmt.Fprintf(&out, "0\nLAYER\n2\n%s\n70\n0\n62\n%d\n6\nCONTINUOUS\n", layer.Name, layer.Color)
	}
	out.WriteString("0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n")
	out.Write(d.entities.Bytes())
	out.WriteString("0\nENDSEC\n0\nEOF\n")
	return out.Bytes()
}
