package tzf

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Scan returns the levelled points, with the scanner at the origin. If preview
// is not nil, intensity comes from it and not from the file.
func (f *File) Scan(preview *image.Gray) cloud.Scan {
	return cloud.Scan{
		Records:      f.Declared,
		HasIntensity: f.HasIntensity || preview != nil,
		Grid:         cloud.Grid{Rows: int32(min(f.Rows, math.MaxInt32)), Columns: int32(min(f.Cols, math.MaxInt32))},
		About:        cloud.About{Vendor: "Trimble", Model: "X9"},
		Points: func(ctx context.Context, visit func([]cloud.Point) error) error {
			return f.points(ctx, preview, visit)
		},
	}
}

func (f *File) points(ctx context.Context, preview *image.Gray, visit func([]cloud.Point) error) error {
	var count int64
	out := cloud.NewBatcher(ctx, func(batch []cloud.Point) error {
		count += int64(len(batch))
		return visit(batch)
	})
	var lost int32
	err := f.eachTile(func(p *planes) error {
		if f.HasIntensity && !p.hasIntensity {
			lost++
		}
		return f.emit(p, preview, out)
	})
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	f.lostIntensity.Store(lost)
	if f.skipped != nil && count != f.Declared { // so it was not padding
		return fmt.Errorf("%w; %w", f.miscounted(count), f.skipped)
	}
	return nil
}

// planes is a tile, decoded.
type planes struct {
	*tile
	cells        [intensityComponent + 1][]byte
	hasIntensity bool
	payload      []byte
}

// eachTile decodes the next tile while the present one is visited.
func (f *File) eachTile(visit func(*planes) error) error {
	var buffers [2]planes
	decoded := make(chan error, 1)
	start := func(i int) {
		go func() { decoded <- rescue.Call(func() error { return f.decode(&buffers[i%2], i) }) }()
	}
	if len(f.tiles) == 0 {
		return nil
	}
	start(0)
	for i := range f.tiles {
		if err := <-decoded; err != nil {
			return err
		}
		start(i + 1)
		if err := visit(&buffers[i%2]); err != nil {
			<-decoded
			return err
		}
	}
	return <-decoded
}

// decode does nothing past the last tile.
func (f *File) decode(p *planes, i int) error {
	if i == len(f.tiles) {
		return nil
	}
	p.tile = f.tiles[i]
	for _, b := range p.tile[rangeComponent:intensityComponent] {
		if err := f.decodeBlock(p, b); err != nil {
			return err
		}
	}
	grey := p.tile[intensityComponent]
	p.hasIntensity = grey != nil && grey.fits(p.tile[rangeComponent], f.edge) == nil && f.decodeBlock(p, grey) == nil
	return nil
}

func (f *File) decodeBlock(p *planes, b *block) error {
	size := int(b.payloadSize())
	p.payload = slices.Grow(p.payload[:0], size)[:size]
	_, err := f.r.ReadAt(p.payload, b.at)
	if err == nil {
		p.cells[b.Component], err = b.unpack(p.cells[b.Component], p.payload)
	}
	if err != nil {
		return fmt.Errorf("truncated or malformed: the payload at byte %d: %w", b.at, err)
	}
	return nil
}

func isReturn(rangeUnits uint32) bool { return rangeUnits != 0 && rangeUnits != math.MaxUint32 }

func (f *File) emit(p *planes, preview *image.Gray, out *cloud.Batcher) error {
	b := p.tile[rangeComponent]
	width, height := int(b.Width), int(b.Height)
	firstCol, firstRow := int(b.TileCol)*f.edge, int(b.TileRow)*f.edge
	metres := 1 / (1000 * float64(b.Scale))
	for line := range min(width, f.Cols-firstCol) {
		var v, h int32 // microradians; each cell holds the change from the one before
		for k := range min(height, f.Rows-firstRow) {
			at := 4 * (line*height + k)
			v += int32(le.Uint32(p.cells[verticalComponent][at:]))
			h += int32(le.Uint32(p.cells[horizontalComponent][at:]))
			units := le.Uint32(p.cells[rangeComponent][at:])
			if !isReturn(units) {
				continue
			}
			point := f.place(float64(units)*metres, float64(v)*1e-6, float64(h)*1e-6)
			point.Row, point.Column = int32(firstRow+k), int32(firstCol+line)
			if preview != nil {
				x := (firstCol + line) * preview.Rect.Dx() / f.Cols
				y := (firstRow + k) * preview.Rect.Dy() / f.Rows
				point.Intensity = 257 * uint16(preview.Pix[y*preview.Stride+x])
			} else if p.hasIntensity {
				point.Intensity = 257 * uint16(p.cells[intensityComponent][k*width+line])
			}
			if err := out.Add(point); err != nil {
				return err
			}
		}
	}
	return nil
}

// place takes h as it is stored, which is minus HA.
func (f *File) place(r, v, h float64) (p cloud.Point) {
	sinV, cosV := math.Sincos(v)
	sinH, cosH := math.Sincos(h)
	p.X, p.Y, p.Z = f.Level.Times(r*sinV*cosH, r*sinV*sinH, r*cosV)
	return p
}
