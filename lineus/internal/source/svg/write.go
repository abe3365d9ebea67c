package svg

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

const inkscapeSpace = "http://www.inkscape.org/namespaces/inkscape"

// Write returns layers in millimetres as a file whose canvas is the page. Each
// stroke is one <polyline>, in order, and a dot is its point twice. Layers that
// have a name become Inkscape's layers.
func Write(layers layer.Stack, page geom.Rect) []byte {
	var out bytes.Buffer
	mm := func(v float64) []byte { return appendMM(nil, v) }
	width, height := mm(page.Size().X), mm(page.Size().Y)
	out.WriteString(xml.Header)
	fmt.Fprintf(
		&out,
		`<svg xmlns="%s" xmlns:inkscape="%s" width="%smm" height="%smm"`,
		svgSpace,
		inkscapeSpace,
		width,
		height,
	)
	fmt.Fprintf(&out, " viewBox=\"%s %s %s %s\">\n", mm(page.Min.X), mm(page.Min.Y), width, height)
	for i, l := range layers {
		if l.Name != "" && (i == 0 || layers[i-1].Name != l.Name) {
			fmt.Fprintf(&out, `<g id="layer%d" inkscape:groupmode="layer" inkscape:label="`, i+1)
			_ = xml.EscapeText(&out, []byte(l.Name)) // a buffer takes all
			out.WriteString("\">\n")
		}
		writeStrokes(&out, l)
		if l.Name != "" && (i == len(layers)-1 || layers[i+1].Name != l.Name) {
			out.WriteString("</g>\n")
		}
	}
	out.WriteString("</svg>\n")
	return out.Bytes()
}

func writeStrokes(out *bytes.Buffer, l layer.Layer) {
	const style = `fill="none" stroke-width="0.3" stroke-linecap="round" stroke-linejoin="round"`
	fmt.Fprintf(out, "<g stroke=\"%s\" %s>\n", layer.Hex(l.Color), style)
	for _, s := range (layer.Stack{l}).Strokes() {
		if len(s) == 1 {
			s = geom.Stroke{s[0], s[0]}
		}
		line := append(out.AvailableBuffer(), `<polyline points="`...)
		for _, p := range s {
			line = append(appendMM(line, p.X), ',')
			line = append(appendMM(line, p.Y), ' ')
		}
		out.Write(append(line[:len(line)-1], "\"/>\n"...))
	}
	out.WriteString("</g>\n")
}

func appendMM(to []byte, v float64) []byte {
	return strconv.AppendFloat(to, math.Round(v*1000)/1000, 'f', -1, 64)
}
