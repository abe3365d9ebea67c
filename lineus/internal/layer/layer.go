// Package layer keeps a drawing's strokes with the layer and colour that they
// came in, and shares them out among pens.
package layer

import (
	"image/color"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Layer is strokes that follow one another and have one name and colour. A
// layer in a file makes as many of these as its colour changes.
type Layer struct {
	Name  string     // of an SVG's layer or a scene's pen; "" if it has none
	Color color.RGBA // the zero value if its source gives none
	Kind  Kind

	// Group says that Name is that of a plain group, which its maker may not think of as a layer.
	Group bool

	Lines, Hatching []geom.Stroke
}

// Kind says how far the planner may second-guess a layer's lines.
type Kind uint8

// The kinds.
const (
	Art       Kind = iota // made or scaled by a program, so some may be too small to draw
	Literal               // given point by point, so a speck is meant as a dot
	Lettering             // from a font, whose dots and corners are as they should be
)

// Ink returns the layer's length of line.
func (l *Layer) Ink() float64 { return geom.Ink(l.Lines) + geom.Ink(l.Hatching) }

func (l *Layer) continues(before *Layer) bool {
	return l.Name == before.Name && l.Color == before.Color && l.Kind == before.Kind && l.Group == before.Group
}

// Stack is a drawing's layers, back to front. None is empty.
type Stack []Layer

// Of returns lines as a stack with no name or colour.
func Of(lines []geom.Stroke) (s Stack) {
	s.Add(Layer{Kind: Literal, Lines: lines})
	return s
}

// Add puts layers on top. The stack shares their points, but not their lists.
func (s *Stack) Add(layers ...Layer) {
	for _, l := range layers {
		if len(l.Lines)+len(l.Hatching) == 0 {
			continue
		}
		if len(*s) == 0 || !l.continues(&(*s)[len(*s)-1]) {
			*s = append(*s, Layer{Name: l.Name, Color: l.Color, Kind: l.Kind, Group: l.Group})
		}
		top := &(*s)[len(*s)-1]
		top.Lines = append(top.Lines, l.Lines...)
		top.Hatching = append(top.Hatching, l.Hatching...)
	}
}

// Lines returns every layer's lines.
func (s Stack) Lines() (lines []geom.Stroke) {
	for _, l := range s {
		lines = append(lines, l.Lines...)
	}
	return lines
}

// Hatching returns every layer's hatching.
func (s Stack) Hatching() (hatching []geom.Stroke) {
	for _, l := range s {
		hatching = append(hatching, l.Hatching...)
	}
	return hatching
}

// Strokes returns the lines and then the hatching.
func (s Stack) Strokes() []geom.Stroke { return append(s.Lines(), s.Hatching()...) }

// Move transforms the strokes in place.
func (s Stack) Move(m geom.Matrix) {
	for _, l := range s {
		m.Move(l.Lines)
		m.Move(l.Hatching)
	}
}
