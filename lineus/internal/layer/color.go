package layer

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"github.com/srwiley/oksvg"
	"golang.org/x/image/colornames"
)

// Black is the colour of what names none.
var Black = color.RGBA{A: 255}

// ParseColor reads a colour's CSS name, #rgb, #rrggbb, rgb(r,g,b) or hsl(h,s%,l%).
func ParseColor(text string) (c color.RGBA, ok bool) {
	defer func() { _ = recover() }() // oksvg panics on some bad colours, which stay unread
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "rebeccapurple" { // the one name that is newer than oksvg's list
		text = "#639"
	}
	if strings.HasPrefix(text, "url") { // oksvg would answer black
		return c, false
	}
	parsed, err := oksvg.ParseSVGColor(text)
	if err != nil || parsed == nil {
		return c, false
	}
	return color.RGBAModel.Convert(parsed).(color.RGBA), true
}

// Hex writes a colour as #rrggbb.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// penColors are the words that a person would look for in a pen case, with a shade or two for each.
var penColors = []struct{ word, hex string }{
	{"black", "000000"}, {"grey", "808080"}, {"grey", "c8c8c8"}, {"white", "ffffff"},
	{"red", "ff0000"}, {"red", "c02828"}, {"pink", "ff9ec0"}, {"magenta", "ff00ff"},
	{"orange", "ff8c00"}, {"yellow", "ffe800"}, {"brown", "8b4513"}, {"purple", "800080"}, {"purple", "9467bd"},
	{"green", "008000"}, {"green", "40e040"}, {"teal", "008080"}, {"cyan", "00e0f0"},
	{"blue", "0000ff"}, {"blue", "000080"}, {"blue", "2878c8"}, {"light blue", "a8d0f0"},
}

// Describe names a colour for a person who has to find the pen: "red", or "red (#e41a1c)".
func Describe(c color.RGBA) string {
	word, nearest := "", math.Inf(1)
	for _, pen := range penColors {
		rgb, _ := strconv.ParseUint(pen.hex, 16, 24) // the table is right
		shade := color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
		if d := labOf(c).distance(labOf(shade)); d < nearest {
			word, nearest = pen.word, d
		}
	}
	if colornames.Map[word] == c {
		return word
	}
	return fmt.Sprintf("%s (%s)", word, Hex(c))
}

// colorWord returns the layer's name if that is the name of its colour, as a scene's "crimson" is.
func (l *Layer) colorWord() string {
	if named, known := colornames.Map[l.Name]; known && named == l.Color {
		return l.Name
	}
	return ""
}

// nearColors is the distance in CIELAB under which nobody would change pens: black and #333333 are just within it.
const nearColors = 22

// Near reports whether two colours count as one.
func Near(a, b color.RGBA) bool { return a == b || labOf(a).distance(labOf(b)) < nearColors }

// lab is a colour in CIELAB, where distance follows what the eye sees.
type lab struct{ l, a, b float64 }

func (p lab) distance(q lab) float64 {
	dl, da, db := p.l-q.l, p.a-q.a, p.b-q.b
	return math.Sqrt(dl*dl + da*da + db*db)
}

// labOf converts from sRGB, under its D65 white.
func labOf(c color.RGBA) lab {
	linear := func(level uint8) float64 {
		v := float64(level) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	compress := func(t float64) float64 {
		if t <= 0.008856 {
			return 7.787*t + 16.0/116
		}
		return math.Cbrt(t)
	}
	r, g, b := linear(c.R), linear(c.G), linear(c.B)
	x := compress((0.4124*r + 0.3576*g + 0.1805*b) / 0.95047)
	y := compress(0.2126*r + 0.7152*g + 0.0722*b)
	z := compress((0.0193*r + 0.1192*g + 0.9505*b) / 1.08883)
	return lab{116*y - 16, 500 * (x - y), 200 * (y - z)}
}
