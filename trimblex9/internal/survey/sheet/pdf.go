package sheet

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const pointsPerMM = 72 / 25.4

// PDF returns the sheet as one page of lines and text, which prints to scale at 100%.
func (s *Sheet) PDF() []byte {
	content := s.pdfContent()
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		fmt.Sprintf(
			"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %.2f %.2f] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>",
			s.widthMM*pointsPerMM,
			s.heightMM*pointsPerMM,
		),
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	}
	var file, index bytes.Buffer
	file.WriteString("%PDF-1.6\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	indexAt := file.Len()
	fmt.Fprintf(&file, "xref\n0 %d\n0000000000 65535 f \n%s", len(objects)+1, &index)
	fmt.Fprintf(&file, "trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, indexAt)
	return file.Bytes()
}

func (s *Sheet) pdfContent() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%.6f 0 0 %[1]f 0 0 cm 1 J 1 j\n", pointsPerMM)
	for _, shape := range s.shapes {
		if shape.isPrinted() {
			shape.writePDF(&out)
		}
	}
	latin := encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder())
	for _, t := range s.texts {
		words, _ := latin.String(t.words) // what it lacks is replaced
		way, start := geom.Polar(t.angle), t.start()
		fmt.Fprintf(&out, "BT %.2f g /F %.2f Tf %.5f %.5f %.5f %.5f %.3f %.3f Tm <%x> Tj ET\n",
			float64(t.grey)/255, t.heightMM/capShare, way[0], way[1], -way[1], way[0], start[0], start[1], words)
	}
	return out.Bytes()
}

func (s shape) isPrinted() bool { return s.filled || s.widthMM > 0 }

func (s shape) writePDF(out *bytes.Buffer) {
	dash := "[]"
	if s.dashed {
		dash = fmt.Sprint(dashMM)
	}
	fmt.Fprintf(out, "%.2f G %.2[1]f g %.2f w %s 0 d", float64(s.grey)/255, s.widthMM, dash)
	operator := "m"
	for _, p := range s.points {
		fmt.Fprintf(out, " %.3f %.3f %s", p[0], p[1], operator)
		operator = "l"
	}
	switch {
	case s.filled:
		out.WriteString(" b\n") // with its edge, so that no seam shows between two
	case s.closed:
		out.WriteString(" s\n")
	default:
		out.WriteString(" S\n")
	}
}
