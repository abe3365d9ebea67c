package scene

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/schema"
)

const (
	maxTextBytes = 40_000
	// unsizedMM is the capital height of text that neither a box nor height sizes.
	unsizedMM      = 10
	defaultLeading = 1.4
	// facetMM is how far a letter may stray from its curve. Finer would only slow the arm.
	facetMM = 0.02
)

// shares say how far across its box, or down it, a block lies.
var shares = map[string]float64{"center": 0.5, "right": 1, "middle": 0.5, "bottom": 1}

// fieldName matches what is meant as a batch's placeholder.
var fieldName = regexp.MustCompile(`\{\pL[\pL\pN _-]{0,40}\}`)

// textLine is one item of a text's list.
type textLine struct {
	S    string `json:"s"`
	Font string `json:"font,omitempty"`
}

func (c *compilation) textLines(s *shape) (lines []font.Line, err error) {
	if len(s.Text) > maxTextBytes {
		return nil, fmt.Errorf("the text is longer than %d bytes", maxTextBytes)
	}
	var items []raw
	if json.Unmarshal(s.Text, &items) != nil {
		items = []raw{s.Text}
	}
	for _, item := range items {
		line := textLine{string(item), or(s.Font, font.Default)}
		switch item[0] {
		case '{':
			err = schema.For[textLine]().Decode(item, &line)
		case '"':
			err = json.Unmarshal(item, &line.S)
		}
		if err != nil {
			return nil, fmt.Errorf("text: %w", err)
		}
		if field := fieldName.FindString(line.S); field != "" && c.batch == nil {
			c.warn(field + " is drawn as it stands. To fill it in from a table, use the batch tools, or --rows.")
		}
		face, err := c.face(line.Font)
		if err != nil {
			return nil, err
		}
		lines = append(lines, font.Line{Text: line.S, Face: face})
	}
	if font.Points(lines) > MaxPoints {
		return nil, errors.New("the text is too long to draw")
	}
	return lines, nil
}

// face returns one of the library's faces, or the one in a file.
func (c *compilation) face(name string) (*font.Face, error) {
	if !strings.Contains(name, ".") {
		return c.Fonts.Face(c.ctx, name)
	}
	if face := c.ownFaces[name]; face != nil {
		return face, nil
	}
	data, err := c.ReadFile(name, font.MaxBytes)
	if err != nil {
		return nil, err
	}
	if err := c.spend(4 * len(data)); err != nil {
		return nil, err
	}
	face, err := font.Read(name, data)
	if err != nil {
		return nil, fmt.Errorf("the font %.80q cannot be used: %w", name, err)
	}
	if face.Outlined() {
		c.warn(fmt.Sprintf("The font %s is not single-line, so its letters are drawn as outlines.", name))
	}
	if c.ownFaces == nil {
		c.ownFaces = map[string]*font.Face{}
	}
	c.ownFaces[name] = face
	return face, nil
}

func (c *compilation) text(s *shape) (maker, error) {
	lines, err := c.textLines(s)
	if err != nil {
		return nil, err
	}
	guide, err := readGuide(s.Along)
	if err != nil {
		return nil, err
	}
	return func(vars *expr.Vars, box *geom.Rect) (*figure, error) {
		layout := font.Layout{
			Align:   shares[or(s.Align, "left")],
			Leading: or(s.Leading, defaultLeading),
			Even:    c.batch != nil,
			Vary:    or(s.Vary, 0),
			Seed:    uint64(or(s.Seed, 0))<<20 + uint64(vars.I),
		}
		if guide != nil {
			return c.textAlong(s, lines, layout, guide), nil
		}
		if box != nil || s.Transform != nil || c.fitted {
			return c.textBlock(s, lines, layout, box), nil
		}
		return c.textOnPage(s, lines, layout), nil
	}, nil
}

// textOnPage centres text that nothing places. Unless it has a height, it shrinks if it must.
func (c *compilation) textOnPage(s *shape, lines []font.Line, layout font.Layout) *figure {
	room := c.textRoom()
	if s.Height != nil {
		layout.Width = room.Size().X / *s.Height
	} else {
		layout = wrappedIfCramped(lines, layout, room.Size())
	}
	f := c.fittedText(s, lines, layout)
	block := c.block(f.lines, f.align.X)
	spare := room.Size().Sub(block.Size())
	if s.Height == nil && min(spare.X, spare.Y) < 0 {
		f.room = &room
		return f
	}
	return c.placeText(&figure{lines: f.lines, redraw: f.redraw}, room, *f.align)
}

// textRoom is the page, or the text's band of it where several lie one under another.
func (c *compilation) textRoom() geom.Rect {
	const gapShare = 0.2 // of a band's height
	room := c.room()
	band, shared := slices.BinarySearch(c.stacked, c.making.shape)
	if !shared {
		return room
	}
	bands := float64(len(c.stacked))
	height := room.Size().Y / (bands + gapShare*(bands-1))
	room.Min.Y += float64(band) * height * (1 + gapShare)
	room.Max.Y = room.Min.Y + height
	return room
}

// lettering sets text with capitals of this height. It keeps only the points that its size on paper needs.
func (c *compilation) lettering(lines []font.Line, layout font.Layout, height float64) *figure {
	strokes, warnings := font.Set(lines, layout)
	c.warn(warnings...)
	geom.Scaling(height, height).Move(strokes)
	return &figure{lines: strokes, redraw: func(scale float64) (layer.Stack, error) {
		if len(strokes) > 0 {
			c.checkLegible(height * scale)
		}
		plain := make([]geom.Stroke, len(strokes))
		for i, s := range strokes {
			plain[i] = geom.Simplify(s, facetMM/scale)
		}
		return layer.Stack{{Lines: plain}}, nil
	}}
}

// textBlock sets text to be fitted to its box or, if it has a height, wrapped and placed in it.
func (c *compilation) textBlock(s *shape, lines []font.Line, layout font.Layout, box *geom.Rect) *figure {
	if s.Height == nil && box != nil && s.Transform == nil && !c.fitted { // so the box is its room on paper
		layout = wrappedIfCramped(lines, layout, box.Size())
	}
	if s.Height == nil || box == nil {
		return c.fittedText(s, lines, layout)
	}
	layout.Width = box.Size().X / *s.Height
	align := geom.Point{X: layout.Align, Y: shares[or(s.VAlign, "top")]}
	return c.placeText(c.lettering(lines, layout, *s.Height), *box, align)
}

func (c *compilation) fittedText(s *shape, lines []font.Line, layout font.Layout) *figure {
	f := c.lettering(lines, layout, or(s.Height, unsizedMM))
	f.align = &geom.Point{X: shares[or(s.Align, "center")], Y: shares[or(s.VAlign, "middle")]}
	if block := c.block(f.lines, f.align.X); c.batch != nil && len(f.lines) > 0 {
		f.frame = &block
	}
	return f
}

// placeText moves text into a box without scaling it.
func (c *compilation) placeText(f *figure, box geom.Rect, align geom.Point) *figure {
	f.sized = true
	block := c.block(f.lines, align.X)
	spare := box.Size().Sub(block.Size())
	inset := geom.Point{X: align.X * spare.X, Y: align.Y * spare.Y}
	geom.Translation(box.Min.Sub(block.Min).Add(inset)).Move(f.lines)
	const slackMM, tooTall = 0.05, "The text runs %g mm past its box; lower its height or enlarge the box."
	own := geom.Bounds(f.lines) // in a batch the block is every row's
	if over := max(box.Min.Y-own.Min.Y, 0) + max(own.Max.Y-box.Max.Y, 0); over > slackMM && len(f.lines) > 0 {
		c.warn(fmt.Sprintf(tooTall, math.Ceil(over)))
	}
	return f
}

// textAlong sets text on a line. Without a height it is as large as fits, up to the usual size.
func (c *compilation) textAlong(s *shape, lines []font.Line, layout font.Layout, guide geom.Stroke) *figure {
	straight, _ := font.Set(lines, font.Layout{Leading: layout.Leading})
	width := c.block(straight, 0).Size().X // in capitals
	const fill = 0.98                      // keeps the ends of a closed line apart
	height := or(s.Height, min(unsizedMM, fill*guide.Length()/width))
	if over := width*height - guide.Length(); over > 0 {
		c.warn(fmt.Sprintf("The text is %g mm longer than the line that it follows; lower its height.", math.Ceil(over)))
	}
	layout.Align = shares[or(s.Align, "center")]
	layout.Along = geom.Scaling(1/height, 1/height).Moved([]geom.Stroke{guide})[0]
	return c.lettering(lines, layout, height)
}

// circle is a guide whose middle is at the top, or at the foot with the text upright.
type circle struct {
	Center [2]float64 `json:"center"`
	Radius float64    `json:"radius" above:"0" max:"100000"`
	Side   string     `json:"side" default:"top" enum:"top,bottom"`
}

// readGuide returns the line that text is to follow, or nil.
func readGuide(value raw) (geom.Stroke, error) {
	if value == nil {
		return nil, nil
	}
	var guide geom.Stroke
	if value[0] == '{' {
		var round circle
		if err := schema.For[circle]().Decode(value, &round); err != nil {
			return nil, fmt.Errorf("along: %w", err)
		}
		guide = round.line()
	} else if f, err := readPaths(raw("[" + string(value) + "]")); err == nil && len(f.lines) == 1 {
		const samplesPerSpan, mostPoints = 24, 2000
		if len(f.lines[0]) <= mostPoints {
			guide = geom.Smooth(f.lines[0], samplesPerSpan, f.lines[0][0] == f.lines[0].Last())
		}
	}
	const shortestMM = 0.1
	if guide.Length() < shortestMM || !guide.Bounds().Within(maxMM) {
		return nil, errors.New(`along must be 2 to 2000 points [[u, v], ...], or {"center": [u, v], "radius": r}`)
	}
	return guide, nil
}

func (c circle) line() (line geom.Stroke) {
	const steps = 360
	start := 1.0 // the side on which it starts and ends: 1 is the foot
	if c.Side == "bottom" {
		start = -1
	}
	for i := range steps + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / steps)
		line = append(line, geom.Point{X: c.Center[0] - c.Radius*sin, Y: c.Center[1] + start*c.Radius*cos})
	}
	return line
}
