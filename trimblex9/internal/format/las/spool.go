package las

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/laz"
)

// spool holds points in a scratch file. It is written, and then read.
type spool struct {
	file   *os.File
	out    *bufio.Writer
	layout laz.Layout
	points int64
}

func newSpool(dir string, layout laz.Layout) (*spool, error) {
	f, err := os.CreateTemp(dir, ".copc-*")
	if err != nil {
		return nil, err
	}
	// With no name it cannot outlast the process. Where an open file cannot be removed, close does it.
	_ = os.Remove(f.Name())
	return &spool{file: f, layout: layout, out: bufio.NewWriterSize(f, 1<<16)}, nil
}

// add leaves any error for each to report.
func (s *spool) add(p laz.Point) {
	if s.out.Available() < s.layout.RecordSize {
		_ = s.out.Flush()
	}
	_, _ = s.out.Write(s.layout.AppendRecord(s.out.AvailableBuffer(), p))
	s.points++
}

func (s *spool) each(ctx context.Context, visit func(laz.Point) error) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	size := int64(s.layout.RecordSize)
	in := io.NewSectionReader(s.file, 0, s.points*size)
	records := make([]byte, min(s.points, cloud.BatchSize)*size)
	for left := in.Size(); left > 0; left -= int64(len(records)) {
		records = records[:min(left, int64(len(records)))]
		_, err := io.ReadFull(in, records)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for record := range slices.Chunk(records, s.layout.RecordSize) {
			if err := visit(s.layout.Point(record)); err != nil {
				return err
			}
		}
	}
	return nil
}

// close may be repeated, and called on nil.
func (s *spool) close() {
	if s != nil && s.file.Close() == nil {
		_ = os.Remove(s.file.Name())
	}
}
