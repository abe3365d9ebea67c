//go:build unix

package gnome

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"math"
	"runtime"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// Capture asks for the area in strips. The shell gives pixels only as a PNG, whose
// encoding takes most of the time, and strips share that out among the processors.
func (s *shell) Capture(ctx context.Context, area desktop.Region, shown []uint32) (image.Image, wayland.Scene, error) {
	before, err := s.Scene(ctx)
	if err != nil {
		return nil, before, err
	}
	var taken struct {
		Scene wayland.Scene
		Sizes []int
	}
	data, err := s.call(ctx, &taken, "capture", stripsOf(area, before.Monitors), append([]uint32{}, shown...))
	if err != nil {
		return nil, taken.Scene, err
	}
	img, err := join(bytes.NewBuffer(data), taken.Sizes)
	return img, taken.Scene, err
}

// stripsOf leaves an area whole where the strips' pixels would not line up.
func stripsOf(area desktop.Region, monitors []wayland.Monitor) (strips []desktop.Region) {
	const mostStrips, leastHeight = 8, 128
	for _, m := range monitors {
		if m.Scale != monitors[0].Scale || m.Scale != math.Trunc(m.Scale) {
			return []desktop.Region{area}
		}
	}
	height := max(leastHeight, math.Ceil(area.Height/float64(min(mostStrips, runtime.NumCPU()))))
	for top := 0.0; top < area.Height; top += height {
		strips = append(
			strips,
			desktop.Region{X: area.X, Y: area.Y + top, Width: area.Width, Height: min(height, area.Height-top)},
		)
	}
	return strips
}

// join decodes PNGs of those sizes, and sets them one below the other.
func join(files *bytes.Buffer, sizes []int) (*image.RGBA, error) {
	strips, failures := make([]image.Image, len(sizes)), make([]error, len(sizes))
	var decoding sync.WaitGroup
	for i, size := range sizes {
		file := bytes.NewReader(files.Next(size))
		decoding.Go(func() { strips[i], failures[i] = png.Decode(file) })
	}
	decoding.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	var size image.Point
	for _, strip := range strips {
		size = image.Pt(max(size.X, strip.Bounds().Dx()), size.Y+strip.Bounds().Dy())
	}
	whole := image.NewRGBA(image.Rectangle{Max: size})
	var corner image.Point
	for _, strip := range strips {
		draw.Draw(whole, strip.Bounds().Add(corner), strip, image.Point{}, draw.Src)
		corner.Y += strip.Bounds().Dy()
	}
	return whole, nil
}
