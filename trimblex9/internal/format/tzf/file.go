package tzf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// The components of a tile.
const (
	rangeComponent = 1 + iota
	verticalComponent
	horizontalComponent
	intensityComponent
)

// descriptor comes before each block's payload.
type descriptor struct {
	ID               uint64
	Always200        uint32
	Always16         uint32
	Length           uint32 // of the payload, plus lengthBias
	Component        uint32
	TileRow, TileCol uint32
	Always100        uint32
	Width, Height    uint32
	Size             uint32  // decoded
	Scale            float32 // range units in a millimetre
	_                uint64
}

const (
	descriptorSize = 60
	lengthBias     = 28
	// maxEdge bounds a tile, and so the memory of decoding. Real tiles are 512.
	maxEdge = 2048
)

type block struct {
	descriptor
	at int64 // of the payload
}

// tile holds its blocks by component.
type tile [intensityComponent + 1]*block

// File is a scan whose structure has been checked.
type File struct {
	Grid
	// Declared is the number of points that the file says it holds.
	Declared int64
	// Level takes the instrument's axes to the levelled frame. It is the
	// identity if Levelled is false.
	Level        cloud.Matrix
	Levelled     bool
	HasIntensity bool

	r     io.ReaderAt
	edge  int
	tiles []*tile
	// skipped says why the first bytes that were stepped over are no block, if any were.
	skipped       error
	lostIntensity atomic.Int32
}

// Open reads a scan's metadata and finds its tiles.
func Open(r io.ReaderAt, size int64) (*File, error) {
	magic := make([]byte, len(Magic))
	if _, err := r.ReadAt(magic, 0); err != nil || string(magic) != Magic {
		return nil, errors.New("not a .tzf scan: it has the wrong first bytes")
	}
	m, end, err := readMetadata(r, size)
	if errors.Is(err, ErrTruncated) || errors.Is(err, ErrNotAScan) {
		err = errors.New("truncated: the scan's metadata lies outside the file; download it again")
	}
	if err != nil {
		return nil, err
	}
	if m.TileEdge == 0 || m.TileEdge > maxEdge {
		return nil, fmt.Errorf("truncated or malformed: the tile edge is %d, and must be 1 to %d", m.TileEdge, maxEdge)
	}
	f := &File{Grid: m.grid(), Declared: int64(m.Points), Level: cloud.Identity, r: r, edge: int(m.TileEdge)}
	if rotation := cloud.Matrix(m.Level); rotation.IsRotation() {
		f.Level, f.Levelled = rotation.Transposed(), true
	}
	if err := f.index(end); err != nil {
		return nil, fmt.Errorf("truncated or malformed: %w", err)
	}
	return f, nil
}

// LostIntensity returns how many tiles' intensity could not be decoded when the points were last read.
// Their points are kept, with an intensity of zero.
func (f *File) LostIntensity() int { return int(f.lostIntensity.Load()) }

func (f *File) miscounted(points int64) error {
	return fmt.Errorf("truncated or malformed: it declares %d points and holds %d", f.Declared, points)
}

// checkSections fails for a file that ends before its metadata does, or before a later section begins.
func checkSections(r io.ReaderAt, size int64) error {
	var header struct {
		_        [metadataOffset]byte
		Metadata uint64
		_        [0x10]byte
		Sections [6]uint64
	}
	if err := binary.Read(io.NewSectionReader(r, 0, size), le, &header); err != nil {
		return err
	}
	end := max(header.Metadata+uint64(binary.Size(metadata{})), slices.Max(header.Sections[:]))
	if end > uint64(size) {
		return fmt.Errorf("truncated: it has %d bytes, and sections up to byte %d", size, end)
	}
	return nil
}
