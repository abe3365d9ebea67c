package e57

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// fields are the streams of a scan that make a point. Absent ones are nil.
type fields struct {
	count int // in the prototype, unused ones too
	used  []*stream

	spherical   bool
	position    [3]*stream
	state       *stream
	intensity   *stream
	noIntensity *stream
	color       [3]*stream
	noColor     *stream
	row, column *stream
	grid        cloud.Grid
}

func fieldsOf(scan *node) (*fields, error) {
	prototype := scan.child("points").child("prototype")
	if prototype == nil {
		return nil, errors.New("it has no points with a prototype")
	}
	all := leaves(prototype)
	f := &fields{count: len(all), spherical: prototype.child("cartesianX") == nil}
	var faults error
	open := func(name string) *stream {
		i := slices.Index(all, prototype.child(name))
		if i < 0 {
			return nil
		}
		s, err := newStream(all[i], i)
		f.used = append(f.used, s)
		faults = errors.Join(faults, err)
		return s
	}
	if f.spherical {
		f.position = [3]*stream{open("sphericalRange"), open("sphericalAzimuth"), open("sphericalElevation")}
		f.state = open("sphericalInvalidState")
	} else {
		f.position = [3]*stream{open("cartesianX"), open("cartesianY"), open("cartesianZ")}
		f.state = open("cartesianInvalidState")
	}
	f.intensity, f.noIntensity = open("intensity"), open("isIntensityInvalid")
	f.color = [3]*stream{open("colorRed"), open("colorGreen"), open("colorBlue")}
	f.noColor = open("isColorInvalid")
	if isIndex(prototype.child("rowIndex")) && isIndex(prototype.child("columnIndex")) {
		f.row, f.column = open("rowIndex"), open("columnIndex")
		f.grid = cloud.Grid{
			Rows:    indexCount(prototype.child("rowIndex")),
			Columns: indexCount(prototype.child("columnIndex")),
		}
	}
	if faults == nil && slices.Contains(f.position[:], nil) {
		faults = errors.New("it has neither cartesian nor spherical coordinates")
	}
	return f, faults
}

func isIndex(n *node) bool { return n != nil && n.Type == "Integer" }

// indexCount returns how many rows or columns a field can count.
func indexCount(n *node) int32 {
	most, _ := parseInt(n.Maximum, math.MaxInt64) // its stream refuses one that is no number
	return int32(min(max(most, 0), math.MaxInt32-1) + 1)
}

func (s *stream) indexAt(i int, count int32) int32 {
	return int32(min(max(s.values[i], 0), float64(count-1)))
}

// leaves lists the fields that have a stream, in the streams' order.
func leaves(n *node) (all []*node) {
	if n.Type != "Structure" && n.Type != "Vector" {
		return []*node{n}
	}
	for _, c := range n.Children {
		all = append(all, leaves(c)...)
	}
	return all
}

func (f *fields) hasColor() bool { return !slices.Contains(f.color[:], nil) }

func (s *stream) isSet(i int) bool { return s != nil && s.values[i] != 0 }

// shades are the intensity, red, green and blue streams.
func (f *fields) shades() [4]*stream {
	return [4]*stream{f.intensity, f.color[0], f.color[1], f.color[2]}
}

// point returns record i of the present batch.
func (f *fields) point(i int, levels *[4]cloud.Levels) cloud.Point {
	p := cloud.Point{X: f.position[0].values[i], Y: f.position[1].values[i], Z: f.position[2].values[i]}
	if f.spherical {
		r := p.X
		sinA, cosA := math.Sincos(p.Y)
		sinE, cosE := math.Sincos(p.Z)
		p.X, p.Y, p.Z = r*cosE*cosA, r*cosE*sinA, r*sinE
	}
	// Exporters that write no state put a missed beam at the scanner.
	if f.state.isSet(i) || (f.state == nil || f.spherical) && p == (cloud.Point{}) {
		return cloud.Missed
	}
	if f.row != nil {
		p.Row, p.Column = f.row.indexAt(i, f.grid.Rows), f.column.indexAt(i, f.grid.Columns)
	}
	if f.intensity != nil && !f.noIntensity.isSet(i) {
		p.Intensity = levels[0].Scale(f.intensity.values[i])
	}
	if f.hasColor() && !f.noColor.isSet(i) {
		p.R = levels[1].Scale(f.color[0].values[i])
		p.G = levels[2].Scale(f.color[1].values[i])
		p.B = levels[3].Scale(f.color[2].values[i])
	}
	return p
}

// levels finds those of each shade: from the scan's limits, or else the
// prototype's, or else the values.
func (f *file) levels(ctx context.Context, scan *node) (levels [4]cloud.Levels, err error) {
	declared, err := fieldsOf(scan)
	if err != nil {
		return levels, err
	}
	usable := func(l cloud.Levels) bool { return l.White > l.Black && l.White-l.Black < 1e15 }
	for i, s := range declared.shades() {
		if s == nil {
			continue
		}
		limits, name := scan.child("colorLimits"), s.XMLName.Local
		if i == 0 {
			limits = scan.child("intensityLimits")
		}
		levels[i] = cloud.Levels{
			Black: limits.child(name + "Minimum").number(),
			White: limits.child(name + "Maximum").number(),
		}
		if !usable(levels[i]) {
			levels[i] = cloud.Levels{Black: s.scaled(parseFloat(s.Minimum)), White: s.scaled(parseFloat(s.Maximum))}
		}
		if !usable(levels[i]) {
			levels[i], err = f.measure(ctx, scan, i)
			if err != nil {
				return levels, err
			}
		}
	}
	return levels, nil
}

func (f *file) measure(ctx context.Context, scan *node, shade int) (cloud.Levels, error) {
	least, greatest := math.Inf(1), math.Inf(-1)
	err := f.each(scan, func(fields *fields, _ int) error {
		for _, v := range fields.shades()[shade].values {
			if math.Abs(v) <= math.MaxFloat32 {
				least, greatest = min(least, v), max(greatest, v)
			}
		}
		return ctx.Err()
	})
	return cloud.LevelsFor(least, greatest), err
}
