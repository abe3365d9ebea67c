//go:build unix

package gnome

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"runtime"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// Capture gets the picture in strips. The shell gives pixels only as a PNG, whose encoding
// takes most of the time, and strips share that out among the processors.
func (s *shell) Capture(ctx context.Context, shot wayland.Shot) (image.Image, wayland.Scene, error) {
	const mostStrips = 8
	var taken struct {
		Scene wayland.Scene
		Sizes []int
	}
	scale, strips := cmp.Or(shot.Enough, shot.Scale), min(mostStrips, runtime.NumCPU())
	data, err := s.call(ctx, &taken, "capture", shot.Area, scale, strips, append([]uint32{}, shot.Shown...))
	if err != nil {
		return nil, taken.Scene, err
	}
	img, err := join(bytes.NewBuffer(data), taken.Sizes)
	return img, taken.Scene, err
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
