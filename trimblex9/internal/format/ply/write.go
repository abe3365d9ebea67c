package ply

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

var errCoarse = errors.New("a float is too coarse")

// Write stores a cloud with float coordinates, which every program reads, or
// with doubles if floats would cost precision.
func Write(ctx context.Context, w io.WriterAt, c cloud.Cloud) (cloud.Extent, error) {
	l := layout{intensity: c.HasIntensity(), color: c.HasColor()}
	extent, err := l.write(ctx, w, c)
	l.double = errors.Is(err, errCoarse)
	if l.double {
		return l.write(ctx, w, c)
	}
	return extent, err
}

type layout struct{ double, intensity, color bool }

func (l layout) write(ctx context.Context, w io.WriterAt, c cloud.Cloud) (extent cloud.Extent, err error) {
	body := io.NewOffsetWriter(w, int64(len(l.header(0))))
	tolerance := c.Resolution() / 2
	var records []byte
	err = c.Points(ctx, func(batch []cloud.Point) error {
		extent.Add(batch)
		if !l.double && !fitFloats(batch, tolerance) {
			return errCoarse
		}
		records = records[:0]
		for i := range batch {
			records = l.appendRecord(records, &batch[i])
		}
		_, err := body.Write(records)
		return err
	})
	if err == nil {
		_, err = w.WriteAt([]byte(l.header(extent.Points)), 0)
	}
	return extent, err
}

func fitFloats(points []cloud.Point, tolerance float64) bool {
	loss := func(v float64) float64 { return math.Abs(float64(float32(v)) - v) }
	for i := range points {
		if p := &points[i]; loss(p.X) > tolerance || loss(p.Y) > tolerance || loss(p.Z) > tolerance {
			return false
		}
	}
	return true
}

func (l layout) appendRecord(out []byte, p *cloud.Point) []byte {
	le := binary.LittleEndian
	for _, v := range [3]float64{p.X, p.Y, p.Z} {
		if l.double {
			out = le.AppendUint64(out, math.Float64bits(v))
		} else {
			out = le.AppendUint32(out, math.Float32bits(float32(v)))
		}
	}
	if l.color {
		out = append(out, byte(p.R>>8), byte(p.G>>8), byte(p.B>>8))
	}
	if l.intensity {
		out = le.AppendUint16(out, p.Intensity)
	}
	return out
}

// header has the same length for every count, which is known only at the end.
func (l layout) header(count int64) string {
	digits, coordinate := strconv.FormatInt(count, 10), "float"
	if l.double {
		coordinate = "double"
	}
	h := fmt.Sprintf("ply\nformat binary_little_endian 1.0\ncomment from trimblex9-mcp%s\nelement vertex %s\n"+
		"property %[3]s x\nproperty %[3]s y\nproperty %[3]s z\n", strings.Repeat(" ", 19-len(digits)), digits, coordinate)
	if l.color {
		h += "property uchar red\nproperty uchar green\nproperty uchar blue\n"
	}
	if l.intensity {
		h += "property ushort intensity\n"
	}
	return h + "end_header\n"
}
