package tzf

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Cell is one beam, in the instrument's own frame.
type Cell struct {
	Range     float64 // metres; 0 is no return
	HA, VA    float64
	Intensity uint8
}

// Sweep is a scan to encode.
type Sweep struct {
	Grid
	Level  cloud.Matrix // as in File
	Snappy bool         // or else DEFLATE
	// Column fills one cell for each row. It is called for each column in order.
	Column func(col int, cells []Cell)
}

const (
	tileEdge   = 512
	unitsPerMM = 10
)

// Encode returns a scan file, and the number of points in it.
func Encode(s Sweep) (file []byte, points int64) {
	e := encoder{Sweep: s}
	e.out.Write(append([]byte(Magic), make([]byte, headerSize-len(Magic))...))
	strip := make([]Cell, min(tileEdge, s.Cols)*s.Rows)
	for first := 0; first < s.Cols; first += tileEdge {
		lines := min(tileEdge, s.Cols-first)
		clear(strip)
		for line := range lines {
			s.Column(first+line, strip[line*s.Rows:][:s.Rows])
		}
		for row := 0; row < s.Rows; row += tileEdge {
			e.tile(strip[:lines*s.Rows], row, first)
		}
	}
	le.PutUint64(e.out.Bytes()[metadataOffset:], uint64(e.out.Len()))
	e.put(metadata{
		StepH: s.StepH, StepV: s.StepV, StartVA: s.StartVA, MinusHA: -s.StartHA,
		Rows: uint32(s.Rows), Cols: uint32(s.Cols), TileEdge: tileEdge, Points: uint32(e.points), Level: s.Level.Transposed(),
	})
	return e.out.Bytes(), e.points
}

// encoder writes to memory, which cannot fail.
type encoder struct {
	Sweep
	out    bytes.Buffer
	points int64
}

func (e *encoder) put(v any) { _ = binary.Write(&e.out, le, v) }

func (e *encoder) tile(strip []Cell, firstRow, firstCol int) {
	const size = 4 * tileEdge * tileEdge
	ranges, vertical, horizontal := make([]byte, size), make([]byte, size), make([]byte, size)
	intensity := image.NewGray(image.Rect(0, 0, tileEdge, tileEdge))
	for line := range len(strip) / e.Rows {
		var lastV, lastH int32
		for k, cell := range strip[line*e.Rows+firstRow:][:min(tileEdge, e.Rows-firstRow)] {
			at, units := 4*(line*tileEdge+k), uint32(math.Round(cell.Range*1000*unitsPerMM))
			v, h := int32(math.Round(cell.VA*1e6)), int32(math.Round(-cell.HA*1e6))
			le.PutUint32(ranges[at:], units)
			le.PutUint32(vertical[at:], uint32(v-lastV))
			le.PutUint32(horizontal[at:], uint32(h-lastH))
			lastV, lastH, intensity.Pix[k*tileEdge+line] = v, h, cell.Intensity
			e.points += int64(min(units, 1))
		}
	}
	var picture bytes.Buffer
	_ = jpeg.Encode(&picture, intensity, &jpeg.Options{Quality: 90})
	for i, payload := range [][]byte{e.pack(ranges), e.pack(vertical), e.pack(horizontal), picture.Bytes()} {
		e.put(descriptor{
			ID: 1, Always200: 200, Always16: 16, Always100: 100, Length: uint32(len(payload) + lengthBias),
			Component: uint32(i + 1), TileRow: uint32(firstRow / tileEdge), TileCol: uint32(firstCol / tileEdge),
			Width: tileEdge, Height: tileEdge, Size: tileEdge * tileEdge * cellSize(i+1), Scale: unitsPerMM,
		})
		e.out.Write(payload)
	}
}

func (e *encoder) pack(plane []byte) []byte {
	if e.Snappy {
		return snappy.Encode(nil, plane)
	}
	payload := bytes.NewBuffer(append(le.AppendUint32(nil, uint32(len(plane))), 0x78, 0x01))
	w, _ := flate.NewWriter(payload, flate.BestSpeed)
	_, _ = w.Write(plane)
	_ = w.Close()
	return payload.Bytes()
}
