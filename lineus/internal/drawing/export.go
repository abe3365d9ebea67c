package drawing

import (
	"errors"
	"fmt"
	"image/color"
	"path/filepath"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// Format is a kind of exported file.
type Format string

// The formats, by their files' ending.
const (
	SVG   Format = ".svg"
	GCode Format = ".gcode"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(name)))
	if format != SVG && format != GCode {
		return "", fmt.Errorf("the name %.80q must end in .svg or .gcode", name)
	}
	return format, nil
}

// ForExport returns the options for a file: unless they choose pens, it keeps
// every colour of every layer, if its format or the split lets it.
func (o Options) ForExport(format Format, split bool) Options {
	if o.Pens.Pens == "" && o.MaxPens == 0 && (format == SVG || split) {
		o.Pens.Pens = layer.ByBoth
	}
	return o
}

// File is an exported file.
type File struct {
	Name string
	Data []byte
}

// Export writes the plan as a file for each sheet, or with split for each
// pass. Where there are several, each has a suffix to the name that says which
// it is. G-code that must not be drawn is refused.
func (p *Plan) Export(a motion.Arm, name string, split bool) (files []File, err error) {
	format, err := FormatOf(name)
	if err != nil {
		return nil, err
	}
	if format == GCode {
		if at, found := p.offPaper(); found {
			return nil, errOffPaper(at)
		}
		if err := a.CheckReach(p.Strokes()); err != nil {
			return nil, err
		}
	}
	page := p.exportedPage(a)
	for _, sheet := range p.Sheets() {
		parts := [][]Pass{sheet}
		if split {
			parts = slices.Collect(slices.Chunk(sheet, 1))
		}
		for i, passes := range parts {
			file := File{Name: suffixed(name, passes[0], i, len(parts))}
			switch {
			case format == SVG:
				file.Data = svg.Write(p.layersOf(passes), page)
			case len(passes) > 1:
				return nil, errors.New("a G-code file cannot wait for another pen; set split, for a file for each")
			default:
				file.Data = a.GCode(passes[0].Program)
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// exportedPage is the canvas of every file, so that they lie true on one another.
func (p *Plan) exportedPage(a motion.Arm) geom.Rect {
	page := a.Page()
	switch {
	case p.Source.Paper != nil:
		page = p.Source.Paper.Edge
	case p.Source.Canvas != nil:
		return *p.Source.Canvas
	}
	return geom.Bounds(p.Strokes(), []geom.Stroke{page.Outline()})
}

func (p *Plan) layersOf(passes []Pass) (layers layer.Stack) {
	for _, pass := range passes {
		layers.Add(layer.Layer{Name: pass.Pen.Name, Color: p.ColorOf(pass), Lines: pass.Strokes})
	}
	return layers
}

// suffixed names the file that begins with a pass, which is one of count on its sheet.
func suffixed(name string, pass Pass, index, count int) string {
	ending := filepath.Ext(name)
	words := []string{strings.TrimSuffix(name, ending)}
	if pass.Tile != nil {
		words = append(words, fmt.Sprintf("r%dc%d", pass.Tile.Row, pass.Tile.Column))
	}
	if count > 1 {
		pen := fmt.Sprintf("%d %.24s", index+1, strings.ToLower(pass.Pen.Name))
		unsafe := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
		words = append(words, strings.FieldsFunc(pen, unsafe)...)
	}
	return strings.Join(words, "-") + ending
}

// standIns are shown for pens that have a name but no colour.
var standIns = []color.RGBA{
	{0, 0, 0, 255}, {200, 30, 30, 255}, {30, 80, 200, 255}, {20, 130, 60, 255}, {230, 130, 0, 255}, {130, 40, 160, 255},
}

// ColorOf returns the colour in which a pass is shown.
func (p *Plan) ColorOf(pass Pass) color.RGBA {
	if pass.Pen.Color.A != 0 {
		return pass.Pen.Color
	}
	first := slices.IndexFunc(p.Passes, func(other Pass) bool { return other.Pen == pass.Pen })
	return standIns[first%len(standIns)]
}
