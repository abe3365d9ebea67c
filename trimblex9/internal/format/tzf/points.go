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
		Records: f.Declared, HasIntensity: f.HasIntensity || preview != nil,
		Points: func(ctx context.Context, visit func([]cloud.Point) error) error {
			out := cloud.NewBatcher(ctx, visit)
			if err := f.eachTile(func(p *planes) error { return f.emit(p, preview, out) }); err != nil {
				return err
			}
			return out.Flush()
		},
	}
}

// planes is a tile, decoded.
type planes struct {
	*tile
	cells   [intensityComponent + 1][]byte
	payload []byte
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
func (f *File) decode(p *planes, i int) (err error) {
	if i == len(f.tiles) {
		return nil
	}
	p.tile = f.tiles[i]
	for component, b := range p.tile {
		if b == nil {
			continue
		}
		size := int(b.Length - lengthBias)
		p.payload = slices.Grow(p.payload[:0], size)[:size]
		if _, err = f.r.ReadAt(p.payload, b.at); err == nil {
			p.cells[component], err = b.unpack(p.cells[component], p.payload)
		}
		if err != nil {
			return fmt.Errorf("truncated or malformed: the payload at byte %d: %w", b.at, err)
		}
	}
	return nil
}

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
			if units == 0 || units == math.MaxUint32 {
				continue
			}
			point := f.place(float64(units)*metres, float64(v)*1e-6, float64(h)*1e-6)
			if preview != nil {
				size := preview.Rect.Size()
				point.Intensity = 257 * uint16(preview.Pix[(firstRow+k)*size.Y/f.Rows*preview.Stride+(firstCol+line)*size.X/f.Cols])
			} else if p.tile[intensityComponent] != nil {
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
