package tzf

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// index finds the tiles between the header and end. It steps over bytes that are no block. Those may be padding or
// damage: a tile that lacks a part shows which, and so does the count of points.
func (f *File) index(end int64) error {
	byPlace := map[[2]uint32]*tile{}
	var last *block
	for at := int64(headerSize); at < end; {
		b, err := f.readBlock(at, end)
		if err != nil {
			f.skipped = cmp.Or(f.skipped, fmt.Errorf("the block at byte %d: %w", at, err))
			b = f.findBlock(at+1, end, last)
		}
		if b == nil {
			break
		}
		last = b
		at = b.at + b.payloadSize()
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
			return cmp.Or(f.skipped, fmt.Errorf("tile number %d: %w", i, err))
		}
	}
	return nil
}

func (f *File) readBlock(at, end int64) (*block, error) {
	b := &block{at: at + descriptorSize}
	if err := binary.Read(io.NewSectionReader(f.r, at, end-at), le, &b.descriptor); err != nil {
		return nil, err
	}
	return b, b.check(end)
}

// findBlock returns the first block from at on, or nil. Bytes can look like a descriptor by chance, so its sizes
// must agree too, and its id be that of the block before.
func (f *File) findBlock(at, end int64, before *block) *block {
	const componentAt = 20
	in := bufio.NewReader(io.NewSectionReader(f.r, at, end-at))
	for ; ; at++ {
		raw, err := in.Peek(descriptorSize)
		if err != nil {
			return nil
		}
		if component := le.Uint32(raw[componentAt:]); component >= 1 && component <= intensityComponent {
			b := &block{at: at + descriptorSize}
			_, _ = binary.Decode(raw, le, &b.descriptor) // raw has the size
			if b.check(end) == nil && b.sizesAgree() && (before == nil || b.ID == before.ID) {
				return b
			}
		}
		_, _ = in.Discard(1) // it was just peeked
	}
}

func (b *block) payloadSize() int64 { return int64(b.Length) - lengthBias }

func (b *block) check(end int64) error {
	const lastComponent, maxTiles, maxSide = 8, 4096, 8192
	if b.payloadSize() < 0 || b.at+b.payloadSize() > end {
		return errors.New("its payload lies outside the file")
	}
	known := b.Component >= 1 && b.Component <= lastComponent
	sized := min(b.Width, b.Height) >= 1 && max(b.Width, b.Height) <= maxSide
	if !known || !sized || max(b.TileRow, b.TileCol) >= maxTiles {
		return errors.New("its descriptor is implausible")
	}
	return nil
}

func (b *block) sizesAgree() bool { return b.Size == b.Width*b.Height*cellSize(int(b.Component)) }

// check looks at the planes that place the points. A fault in the intensity costs only the intensity.
func (t *tile) check(edge int) error {
	ranges := t[rangeComponent]
	if ranges == nil || t[verticalComponent] == nil || t[horizontalComponent] == nil {
		return errors.New("its range or an angle is missing")
	}
	if !(ranges.Scale > 0 && ranges.Scale < 1e9) {
		return fmt.Errorf("its range scale is %g", ranges.Scale)
	}
	for _, b := range t[rangeComponent:intensityComponent] {
		if err := b.fits(ranges, edge); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) fits(ranges *block, edge int) error {
	if b.Width != ranges.Width || b.Height != ranges.Height || int(max(b.Width, b.Height)) > edge {
		return errors.New("its planes differ in size or exceed the tile edge")
	}
	if !b.sizesAgree() {
		return fmt.Errorf("component %d declares %d bytes for %dx%d cells", b.Component, b.Size, b.Width, b.Height)
	}
	return nil
}

func cellSize(component int) uint32 {
	if component == intensityComponent {
		return 1
	}
	return 4
}
