package ply

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

type file struct {
	header
	r      io.ReaderAt
	size   int64
	vertex int // which element

	// Which properties; -1 for none.
	xyz, rgb  [3]int
	intensity int
}

// Read checks the header, and returns the file's vertices.
func Read(r io.ReaderAt, size int64) (cloud.Cloud, error) {
	h, err := readHeader(text.NewReader(r, size, text.Place{}))
	if err != nil {
		return nil, err
	}
	f := &file{
		header: h,
		r:      r,
		size:   size,
		vertex: slices.IndexFunc(h.elements, func(e element) bool { return e.name == "vertex" }),
	}
	if f.vertex < 0 {
		return nil, errors.New("it has no vertex element")
	}
	f.xyz = [3]int{f.find("x"), f.find("y"), f.find("z")}
	f.rgb = [3]int{
		f.find("red", "diffuse_red", "r"),
		f.find("green", "diffuse_green", "g"),
		f.find("blue", "diffuse_blue", "b"),
	}
	f.intensity = f.find("intensity", "scalar_intensity", "reflectance")
	if slices.Contains(f.xyz[:], -1) {
		return nil, errors.New("its vertices lack x, y or z")
	}
	count := h.elements[f.vertex].count
	if count > size {
		return nil, fmt.Errorf("truncated: it declares %d vertices in %d bytes", count, size)
	}
	scan := cloud.Scan{Points: f.points, Records: count, HasIntensity: f.intensity >= 0, HasColor: f.hasColor()}
	scan.Unread = f.unread()
	scan.Resolution = cloud.FloatResolution
	if h.order == nil || h.elements[f.vertex].properties[f.xyz[0]].size == 8 {
		scan.Resolution = cloud.DoubleResolution
	}
	return cloud.Cloud{scan}, nil
}

func (f *file) find(names ...string) int {
	return slices.IndexFunc(f.elements[f.vertex].properties, func(p property) bool {
		return p.length.size == 0 && slices.Contains(names, p.name)
	})
}

// unread returns the names of the vertices' properties that are not read.
func (f *file) unread() (names []string) {
	used := append([]int{f.intensity}, f.xyz[:]...)
	if f.hasColor() {
		used = append(used, f.rgb[:]...)
	}
	for i, p := range f.elements[f.vertex].properties {
		if !slices.Contains(used, i) {
			names = append(names, p.name)
		}
	}
	return names
}

func (f *file) hasColor() bool { return !slices.Contains(f.rgb[:], -1) }

func (f *file) points(ctx context.Context, visit func([]cloud.Point) error) error {
	grey, err := f.levels(ctx, f.intensity)
	if err != nil {
		return err
	}
	color, err := f.levels(ctx, f.rgb[:]...)
	if err != nil {
		return err
	}
	out, hasColor := cloud.NewBatcher(ctx, visit), f.hasColor()
	err = f.vertices(func(v []float64) error {
		p := cloud.Point{X: v[f.xyz[0]], Y: v[f.xyz[1]], Z: v[f.xyz[2]]}
		if f.intensity >= 0 {
			p.Intensity = grey.Scale(v[f.intensity])
		}
		if hasColor {
			p.R, p.G, p.B = color.Scale(v[f.rgb[0]]), color.Scale(v[f.rgb[1]]), color.Scale(v[f.rgb[2]])
		}
		return out.Add(p)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// levels come from the type if that is uchar, or ushort intensity, and else from
// the values: 8-bit colour is often kept in wider fields.
func (f *file) levels(ctx context.Context, properties ...int) (cloud.Levels, error) {
	if slices.Contains(properties, -1) {
		return cloud.Levels{}, nil
	}
	k := f.elements[f.vertex].properties[properties[0]].kind
	if !k.signed && (k.size == 1 || k.size == 2 && len(properties) == 1) {
		return cloud.Levels{White: float64(int(1)<<(8*k.size) - 1)}, nil
	}
	least, greatest := math.Inf(1), math.Inf(-1)
	err := f.vertices(func(values []float64) error {
		for _, i := range properties {
			if math.Abs(values[i]) <= math.MaxFloat32 {
				least, greatest = min(least, values[i]), max(greatest, values[i])
			}
		}
		return ctx.Err()
	})
	return cloud.LevelsFor(least, greatest), err
}

// Recognise reports whether a file that begins so is PLY.
func Recognise(head []byte) bool { return bytes.HasPrefix(text.TrimStart(head), []byte("ply")) }
