package tzf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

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

func (f *File) index(end int64) error {
	byPlace := map[[2]uint32]*tile{}
	for at := int64(headerSize); at < end; {
		b, err := f.readBlock(at, end)
		if err != nil {
			return fmt.Errorf("the block at byte %d: %w", at, err)
		}
		at = b.at + int64(b.Length-lengthBias)
		if b.Component > intensityComponent {
			continue
		}
		place := [2]uint32{b.TileRow, b.TileCol}
		if byPlace[place] == nil {
			byPlace[place] = new(tile)
			f.tiles = append(f.tiles, byPlace[place])
		}
		if byPlace[place][b.Component] != nil {
			return fmt.Errorf("tile %v has component %d twice", place, b.Component)
		}
		byPlace[place][b.Component] = b
		f.HasIntensity = f.HasIntensity || b.Component == intensityComponent
	}
	for i, t := range f.tiles {
		if err := t.check(f.edge); err != nil {
			return fmt.Errorf("tile number %d: %w", i, err)
		}
	}
	return nil
}

func (f *File) readBlock(at, end int64) (*block, error) {
	b := &block{at: at + descriptorSize}
	if err := binary.Read(io.NewSectionReader(f.r, at, end-at), le, &b.descriptor); err != nil {
		return nil, err
	}
	if b.Length < lengthBias || b.at+int64(b.Length-lengthBias) > end {
		return nil, errors.New("its payload lies outside the file")
	}
	if b.Component < 1 || b.Component > 8 || max(b.TileRow, b.TileCol) >= 4096 || min(b.Width, b.Height) < 1 ||
		max(b.Width, b.Height) > 8192 {
		return nil, errors.New("its descriptor is implausible")
	}
	return b, nil
}

func (t *tile) check(edge int) error {
	ranges := t[rangeComponent]
	if ranges == nil || t[verticalComponent] == nil || t[horizontalComponent] == nil {
		return errors.New("its range or an angle is missing")
	}
	if !(ranges.Scale > 0 && ranges.Scale < 1e9) {
		return fmt.Errorf("its range scale is %g", ranges.Scale)
	}
	for component, b := range t {
		if b == nil {
			continue
		}
		if b.Width != ranges.Width || b.Height != ranges.Height || int(max(b.Width, b.Height)) > edge {
			return errors.New("its planes differ in size or exceed the tile edge")
		}
		if b.Size != b.Width*b.Height*cellSize(component) {
			return fmt.Errorf("component %d declares %d bytes for %dx%d cells", component, b.Size, b.Width, b.Height)
		}
	}
	return nil
}

func cellSize(component int) uint32 {
	if component == intensityComponent {
		return 1
	}
	return 4
}
