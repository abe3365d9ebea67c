package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
)

// convertBytes is the peak memory of a conversion, whatever the size of the file.
const convertBytes = 80 << 20

// Converted describes a file that Convert wrote.
type Converted struct {
	cloud.Extent
	Unit      string   `json:"unit" desc:"Of the coordinates, which are never rescaled."`
	From      string   `json:"from"`
	Scans     int      `json:"scans"`
	Dropped   int64    `json:"dropped" desc:"Records that were missed beams or marked invalid."`
	Removed   int64    `json:"removed,omitempty" desc:"Points that were cropped or thinned away."`
	Intensity bool     `json:"intensity"`
	Color     bool     `json:"color"`
	Warnings  []string `json:"warnings"`

	pulses bool // some point had a class, a return or a time
}

// ConvertFile writes one file's points to another, in the format that its name
// says, and commits that.
func ConvertFile(
	ctx context.Context,
	in *os.File,
	out *filedir.File,
	keep Reduction,
	progress func(done, total float64),
) (Converted, error) {
	to, err := ForFile(out.Path())
	if err != nil {
		return Converted{}, err
	}
	source, _ := in.Stat()
	if target, err := os.Stat(out.Path()); err == nil && os.SameFile(source, target) {
		return Converted{}, errors.New("the output would replace its own input; give it another name")
	}
	release, err := budget.Take(ctx, convertBytes)
	if err != nil {
		return Converted{}, err
	}
	defer release()
	contents, err := Open(in)
	if err != nil {
		return Converted{}, err
	}
	if system := contents.System(); to.metres && system != nil && !system.InMetres() {
		const text = "the input is in %s, and other programs take a %s file for metres; write .las or .laz instead"
		return Converted{}, fmt.Errorf(text, contents.Unit(), to.Ending)
	}
	if len(contents.Cloud) == 1 {
		about := &contents.Cloud[0].About
		about.Name = cmp.Or(about.Name, Stem(in.Name()))
	}
	c, err := Convert(ctx, contents, keep, to.Write, out, progress)
	if err != nil {
		return c, err
	}
	switch system := contents.System(); {
	case system == nil || system.IsOnlyAUnit() && system.InMetres():
	case system.IsOnlyAUnit():
		const text = "the output does not state the unit, which is %s; the numbers are unchanged"
		c.Warnings = append(c.Warnings, fmt.Sprintf(text, contents.Unit()))
	case to.keeps == nil || !to.keeps(system):
		c.Warnings = append(
			c.Warnings,
			"this format does not hold the input's coordinate system, so other programs may not know it; "+
				"the numbers are unchanged",
		)
	}
	if c.pulses && !to.pulses {
		c.Warnings = append(c.Warnings, "this format holds no classes, returns or GPS times; .las and .laz keep them")
	}
	if err := ctx.Err(); err != nil {
		return c, err
	}
	return c, out.Commit()
}

// Convert streams the contents through a writer, reporting points read so far.
func Convert(
	ctx context.Context,
	in Contents,
	keep Reduction,
	write Writer,
	out io.WriterAt,
	progress func(done, total float64),
) (Converted, error) {
	read := tally{progress: progress}
	kept, err := keep.apply(read.of(in.Cloud))
	if err != nil {
		return Converted{}, err
	}
	extent, err := write(ctx, out, kept)
	if err != nil {
		return Converted{}, err
	}
	points := read.points()
	if extent.Points == 0 && points > 0 {
		return Converted{}, errors.New("no point lies within the crop; convert without it to see the cloud's bounds")
	}
	c := Converted{
		Extent:    extent,
		Unit:      in.Unit(),
		From:      in.Kind,
		Scans:     len(in.Cloud),
		Removed:   points - extent.Points,
		Intensity: in.HasIntensity(),
		Color:     in.HasColor(),
		pulses:    read.pulses,
	}
	if in.Pulses().Unread {
		c.Warnings = append(c.Warnings, "the points' infrared, waveforms or extra bytes are left out")
	}
	if len(in.Cloud) > 0 && in.Cloud[0].Unread != nil {
		c.Warnings = append(c.Warnings, "columns are left out: "+quoted(in.Cloud[0].Unread))
	}
	if photos := in.DroppedPhotos(); photos != "" {
		c.Warnings = append(c.Warnings, photos)
	}
	if in.TZF == nil {
		c.Dropped = in.Records() - points
		return c, nil
	}
	c.Warnings, err = scanWarnings(ctx, in.TZF, points)
	return c, err
}

// quoted lists the first of some headings.
func quoted(headings []string) string {
	const most = 20
	var list []string
	for _, heading := range headings[:min(len(headings), most)] {
		list = append(list, fmt.Sprintf("%.40q", heading))
	}
	if len(headings) > most {
		list = append(list, fmt.Sprintf("and %d more", len(headings)-most))
	}
	return strings.Join(list, ", ")
}

// tally counts the points of each scan as they are read. A writer may read them twice.
type tally struct {
	progress func(done, total float64)
	counts   []int64
	pulses   bool
}

func (t *tally) of(c cloud.Cloud) cloud.Cloud {
	counted := slices.Clone(c)
	t.counts = make([]int64, len(c))
	var done int64
	total := float64(c.Records())
	for i, scan := range c {
		counted[i].Points = func(ctx context.Context, visit func([]cloud.Point) error) error {
			done -= t.counts[i]
			t.counts[i] = 0
			return scan.Points(ctx, func(batch []cloud.Point) error {
				t.counts[i] += int64(len(batch))
				done += int64(len(batch))
				t.pulses = t.pulses || scan.Lattice != nil && slices.ContainsFunc(batch, hasPulse)
				t.progress(min(float64(done), total), total)
				return visit(batch)
			})
		}
	}
	return counted
}

func hasPulse(p cloud.Point) bool { return p.Pulse != cloud.Pulse{} || p.Time != 0 }

func (t *tally) points() (n int64) {
	for _, count := range t.counts {
		n += count
	}
	return n
}

// scanWarnings says what is wrong with a scanner's file that gave so many points.
func scanWarnings(ctx context.Context, f *tzf.File, points int64) (warnings []string, err error) {
	coverage, err := f.Coverage(ctx, 0)
	if err != nil {
		return nil, err
	}
	if !coverage.Whole() {
		warnings = append(warnings, fmt.Sprintf("the scan is partial: it covers %s", coverage))
	}
	if !f.Levelled {
		warnings = append(warnings, "the scan has no valid levelling rotation, so its points are not levelled")
	}
	if lost := f.LostIntensity(); lost > 0 {
		warnings = append(warnings, fmt.Sprintf("the intensity of %d tiles cannot be decoded, and is zero", lost))
	}
	if points != f.Declared {
		const text = "the scan declares %d points and holds %d: it is damaged, so download it again"
		warnings = append(warnings, fmt.Sprintf(text, f.Declared, points))
	}
	return warnings, nil
}
