package svg

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Write writes strokes in millimetres, in order, as one <polyline> each on a
// canvas that is the page. A dot is its point twice.
func Write(w io.Writer, strokes []geom.Stroke, page geom.Rect) error {
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	mm := func(to []byte, v float64) []byte {
		return strconv.AppendFloat(to, math.Round(v*1000)/1000, 'f', -1, 64)
	}
	size := page.Max.Sub(page.Min)
	fmt.Fprintf(out, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="%s" width="%[2]smm" height="%[3]smm" viewBox="%[4]s %[5]s %[2]s %[3]s">
<g fill="none" stroke="black" stroke-width="0.3" stroke-linecap="round" stroke-linejoin="round">
`, svgSpace, mm(nil, size.X), mm(nil, size.Y), mm(nil, page.Min.X), mm(nil, page.Min.Y))
	var line []byte
	for _, s := range strokes {
		if len(s) == 0 {
			continue
		} else if len(s) == 1 {
			s = geom.Stroke{s[0], s[0]}
		}
		line = append(line[:0], `<polyline points="`...)
		for _, p := range s {
			line = append(mm(append(mm(line, p.X), ','), p.Y), ' ')
		}
		_, _ = out.Write(append(line[:len(line)-1], "\"/>\n"...))
	}
	_, _ = out.WriteString("</g>\n</svg>\n")
	return out.Flush()
}
