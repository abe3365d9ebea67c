// Package tzf reads and writes the Trimble X9's scan files.
//
// The layout is the one that the TrimbleX9-mcp project worked out from real
// files. No real file has been read here, and what Encode writes is for the
// simulator: the maker's software would not take it.
//
// Angles are radians. HA grows clockwise seen from above, VA down from the zenith.
package tzf

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

var le = binary.LittleEndian

// Magic opens every scan file.
const Magic = "\x5E\xDE\x73\x9B\xDB\x7E\x79\xAB"

const (
	headerSize     = 0x5C
	metadataOffset = 0x10 // in the header
	gridSize       = 0x38 // the part of the metadata that describes the grid
)

// Grid gives the nominal direction of each cell of a scan.
type Grid struct {
	Rows, Cols       int
	StepH, StepV     float64
	StartHA, StartVA float64 // of column 0 and row 0
}

// IsDome reports whether the grid goes all the way round.
func (g Grid) IsDome() bool { return float64(g.Cols+2)*g.StepH >= 0.999*2*math.Pi }

// Wrap returns the angle in [0, 2π).
func Wrap(angle float64) float64 {
	angle = math.Mod(angle, 2*math.Pi)
	if angle < 0 {
		angle += 2 * math.Pi
	}
	if angle >= 2*math.Pi || angle == 0 {
		return 0
	}
	return angle
}

// Why a file's grid cannot be read. Each reads on from the file's name.
var (
	ErrTruncated   = errors.New("is truncated or not a scan file")
	ErrNotAScan    = errors.New("does not look like a scan file")
	ErrImplausible = errors.New("implausible scan geometry")
)

// metadata is the block that follows the tiles.
type metadata struct {
	_                [0x10]byte
	StepH, StepV     float64
	StartVA, MinusHA float64
	Rows, Cols       uint32
	TileEdge, Points uint32
	_                uint32
	Level            [3][3]float64
}

func (m metadata) grid() Grid {
	return Grid{int(m.Rows), int(m.Cols), m.StepH, m.StepV, Wrap(-m.MinusHA), m.StartVA}
}

// ReadGrid reads only what aiming needs. It asks for no magic and no tiles.
func ReadGrid(r io.ReaderAt, size int64) (Grid, error) {
	m, _, err := readMetadata(r, size)
	return m.grid(), err
}

// readMetadata leaves zero whatever follows the grid and is not in the file.
func readMetadata(r io.ReaderAt, size int64) (m metadata, at int64, err error) {
	var offset [8]byte
	if _, err := r.ReadAt(offset[:], metadataOffset); err != nil {
		return m, 0, ErrTruncated
	}
	at = int64(le.Uint64(offset[:]))
	if at < headerSize || at > size-gridSize {
		return m, 0, ErrNotAScan
	}
	block := make([]byte, binary.Size(m))
	if _, err := r.ReadAt(block[:min(int64(len(block)), size-at)], at); err != nil {
		return m, 0, err
	}
	if _, err := binary.Decode(block, le, &m); err != nil {
		return m, 0, err
	}
	isStep := func(step float64) bool { return step > 0 && step < 0.1 }
	if !isStep(m.StepH) || !isStep(m.StepV) || m.Rows == 0 || m.Cols == 0 ||
		!(math.Abs(m.MinusHA) < 100 && math.Abs(m.StartVA) <= math.Pi) {
		return m, 0, ErrImplausible
	}
	return m, at, nil
}
