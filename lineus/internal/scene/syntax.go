package scene

import (
	"bytes"
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// raw is a value with several forms.
type raw = json.RawMessage

type sceneSyntax struct {
	Shapes  []shape `json:"shapes" desc:"Back to front. Each has exactly one producer: param, path, paths, text, svg, doodle, sketch, trace or stipple. Keys that start with _ are remarks."`
	Fit     raw     `json:"fit,omitempty" desc:"[x, y, w, h] in mm: scale and centre the whole drawing in this box."`
	Occlude raw     `json:"occlude,omitempty" desc:"true: closed or filled shapes hide what came before. {\"rejoin\": true} also links up hatching that was cut."`
	Join    raw     `json:"join,omitempty" desc:"true, or {explode: false, dedupe: true, chain: true, one_line: false, weld: 0.3}: draw with the fewest lifts. explode cuts at junctions so that a mesh's shared edges are drawn once; weld is in mm."`
}

type shape struct {
	Param   *param  `json:"param,omitempty" desc:"One stroke from two expressions in t."`
	Path    raw     `json:"path,omitempty" desc:"One stroke: [[u, v], ...], numbers only."`
	Paths   raw     `json:"paths,omitempty" desc:"Several strokes: [[[u, v], ...], ...]."`
	Text    raw     `json:"text,omitempty" desc:"A string, or a list of lines, each a string or {\"s\": text, \"font\": name}."`
	SVG     *string `json:"svg,omitempty" desc:"SVG markup, or the name of an SVG in the files directory. Give it a box."`
	Doodle  *string `json:"doodle,omitempty" desc:"A category from the doodles tool."`
	Sketch  raw     `json:"sketch,omitempty" desc:"A photo or silhouette as outlines, solids and hatching, framed round any faces: an image (a name in the files directory, a data: URL or base64), or {image, crop: false or [x, y, w, h], detail: 1, darkness: 1, tones: 2, background: false, turn}."`
	Trace   raw     `json:"trace,omitempty" desc:"Line art to trace along its centres: an image, or {image, threshold, invert, flatten, resolution: 600, despeckle: 0.00004, spur: 0.02, smooth: 5}."`
	Stipple raw     `json:"stipple,omitempty" desc:"A picture's tones as dots: an image, or {image, spacing: 0.6 (mm, in black), gamma: 1.5, cutoff: 0.04, invert, seed}."`

	Smooth  raw      `json:"smooth,omitempty" desc:"true, or samples per span up to 100: a curve through every point. On for doodles."`
	Closed  bool     `json:"closed,omitempty" desc:"Return each stroke to its first point."`
	Font    *string  `json:"font,omitempty" desc:"For text: a name from list_fonts (futural), or an SVG font's file."`
	Align   *string  `json:"align,omitempty" enum:"left,center,right" desc:"For text: lines within the block, and the block within its box."`
	VAlign  *string  `json:"valign,omitempty" enum:"top,middle,bottom" desc:"For text: the block within its box."`
	Along   raw      `json:"along,omitempty" desc:"For text: points for its baseline to curve through, or {center: [u, v], radius, side: top or bottom}."`
	Vary    *float64 `json:"vary,omitempty" min:"0" max:"3" desc:"For text: 1 is a naturally unsteady hand."`
	Seed    *int     `json:"seed,omitempty" desc:"For vary."`
	Leading *float64 `json:"leading,omitempty" above:"0" max:"100" desc:"For text: line pitch in capital heights, 1.4 by default. Lines never touch."`
	Height  *float64 `json:"height,omitempty" above:"0" max:"1000" desc:"For text: capital height in mm. The text then wraps in its box and is not scaled."`
	Pick    *int     `json:"pick,omitempty" desc:"For a doodle: its number on the contact sheet, 0 by default."`
	Source  *string  `json:"source,omitempty" desc:"For a doodle: auto, bundled or web."`
	Fills   *string  `json:"fills,omitempty" enum:"outline,hatch" desc:"For svg: hatch also hatches its fills, closer for darker colours."`
	Frame   *string  `json:"frame,omitempty" enum:"drawing,canvas,true" desc:"For svg: canvas fits the document's canvas to the box."`

	Repeat    int   `json:"repeat,omitempty" min:"1" max:"1000" desc:"Make this many, with i = 0..n-1 in the expressions of param, transform and box."`
	Fill      raw   `json:"fill,omitempty" desc:"true, or {hatch: 45 (degrees), spacing: 1.15 (mm on paper; 0.45 is solid), cross: false, outline: true}. Holes stay blank."`
	Transform *move `json:"transform,omitempty" desc:"Scale, then rotate, both round about; then translate. Each number may be an expression in i and n."`
	Box       raw   `json:"box,omitempty" desc:"[x, y, w, h] in mm, numbers or expressions in i and n: scale and centre the shape in it. Text, doodles and pictures default to the page."`
	Fit       raw   `json:"fit,omitempty" desc:"The same as box."`
	Pen       raw   `json:"pen,omitempty" desc:"A colour, or any name. With pens, each gets a pass."`
	Opaque    *bool `json:"opaque,omitempty" desc:"false: with occlude, this shape hides nothing."`
}

type param struct {
	T      raw  `json:"t,omitempty" desc:"[start, stop, steps]: 2 to 20000 points, ends included. The default is [0, 1, 100]."`
	X      raw  `json:"x,omitempty" desc:"A number or a Python expression in t, i, n, pi, tau and e, such as \"40+15*cos(t)\". The default is t."`
	Y      raw  `json:"y,omitempty" desc:"As x."`
	Closed bool `json:"closed,omitempty" desc:"Return to the first point."`
}

type move struct {
	Scale     raw `json:"scale,omitempty" desc:"A number, or [sx, sy]. Negative mirrors."`
	Rotate    raw `json:"rotate,omitempty" desc:"Degrees, clockwise on paper."`
	About     raw `json:"about,omitempty" desc:"[u, v]; the default is [0, 0]."`
	Translate raw `json:"translate,omitempty" desc:"[du, dv]."`
}

type fill struct {
	Hatch   float64 `json:"hatch" default:"45"`
	Spacing float64 `json:"spacing" default:"1.15"`
	Cross   bool    `json:"cross" default:"false"`
	Outline bool    `json:"outline" default:"true"`
}

type occlude struct {
	Rejoin bool `json:"rejoin" default:"false"`
}

// Source is a scene's JSON. As a tool's argument it publishes the whole language.
type Source json.RawMessage

// UnmarshalJSON keeps the text.
func (s *Source) UnmarshalJSON(data []byte) error {
	*s = bytes.Clone(data)
	return nil
}

// JSONSchema leaves objects open, for remarks. Compile refuses other unknown keys.
func (Source) JSONSchema() *schema.Schema {
	var open func(*schema.Schema) *schema.Schema
	open = func(s *schema.Schema) *schema.Schema {
		if s != nil {
			s.AdditionalProperties = nil
			open(s.Items)
			for _, p := range s.Properties {
				open(p.Schema)
			}
		}
		return s
	}
	return open(schema.For[sceneSyntax]())
}

// parse checks a scene's form, and returns its id: a digest of its compact JSON with sorted keys.
func parse(source Source) (s sceneSyntax, id string, err error) {
	var tree any
	if err := json.Unmarshal(source, new(raw)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(source[:syntax.Offset], []byte("\n")), err)
		}
		return s, "", fmt.Errorf("the scene is not valid JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return s, "", err
	}
	sorted, err := schema.Marshal(tree)
	if err != nil {
		return s, "", err
	}
	dropRemarks(tree)
	bare, err := json.Marshal(tree)
	if err == nil {
		err = schema.For[sceneSyntax]().Decode(bare, &s)
	}
	return s, fmt.Sprintf("%.6x", sha1.Sum(sorted)), err
}

// dropRemarks removes members that start with _, and those that are null.
func dropRemarks(tree any) {
	switch v := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(key string, member any) bool { return strings.HasPrefix(key, "_") || member == nil })
		for _, member := range v {
			dropRemarks(member)
		}
	case []any:
		for _, item := range v {
			dropRemarks(item)
		}
	}
}

// switched reads a value that is absent, false, true or an object of options. Off is nil.
func switched[T any](name string, value raw) (*T, error) {
	switch strings.Trim(string(value), `"`) {
	case "", "false":
		return nil, nil
	case "true":
		value = nil
	}
	options := new(T)
	if err := schema.For[T]().Decode(value, options); err != nil {
		return nil, fmt.Errorf("%s takes true, false or an object: %w", name, err)
	}
	return options, nil
}

// pen returns the name, colour and kind that the shape gives its strokes. A name that is no colour has none.
func (s *shape) pen(p *producer) (layer.Layer, error) {
	const longest = 60
	pen := layer.Layer{Kind: p.kind}
	if s.Pen == nil {
		return pen, nil
	}
	if json.Unmarshal(s.Pen, &pen.Name) != nil && json.Unmarshal(s.Pen, new(float64)) == nil {
		pen.Name = string(s.Pen)
	}
	pen.Name = strings.Join(strings.Fields(pen.Name), " ")
	if pen.Name == "" || len(pen.Name) > longest {
		return pen, fmt.Errorf(`pen is %.20s, and must be a colour or a short name, such as "red" or "fine"`, s.Pen)
	}
	if color, isColor := layer.ParseColor(pen.Name); isColor {
		pen.Name = strings.ToLower(pen.Name)
		pen.Color = color
	}
	return pen, nil
}

func or[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
