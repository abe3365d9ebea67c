package ply

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

// recordReader fills one value for each property of an element's next record.
// A list's items are skipped.
type recordReader func(e *element, values []float64) error

// vertices visits the values of each vertex.
func (f *file) vertices(visit func(values []float64) error) error {
	next := textRecords(text.NewReader(f.r, f.size, f.body))
	if f.order != nil {
		next = binaryRecords(bufio.NewReaderSize(io.NewSectionReader(f.r, f.body.Offset, f.size), 1<<16), f.order)
	}
	for i := range f.elements[:f.vertex+1] {
		e := &f.elements[i]
		values := make([]float64, len(e.properties))
		for n := int64(0); n < e.count && len(values) > 0; n++ {
			err := next(e, values)
			if errors.Is(err, io.EOF) {
				return fmt.Errorf("truncated: it declares %d of %.40s and ends after %d", e.count, e.name, n)
			}
			if err == nil && i == f.vertex {
				err = visit(values)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func textRecords(lines *text.Reader) recordReader {
	var numbers []float64
	return func(e *element, values []float64) (err error) {
		numbers, err = lines.Numbers(numbers)
		if err != nil {
			return err
		}
		at := 0
		for i, p := range e.properties {
			if at >= len(numbers) || p.length.size > 0 && !(numbers[at] >= 0 && numbers[at] < float64(len(numbers))) {
				return lines.Errorf("has %d numbers, too few for a %.40s", len(numbers), e.name)
			}
			values[i], at = numbers[at], at+1
			if p.length.size > 0 {
				at += int(values[i])
			}
		}
		if at != len(numbers) {
			return lines.Errorf("has %d numbers where a %.40s has %d", len(numbers), e.name, at)
		}
		return nil
	}
}

func binaryRecords(in *bufio.Reader, order binary.ByteOrder) recordReader {
	return func(e *element, values []float64) error {
		for i, p := range e.properties {
			first := p.kind
			if p.length.size > 0 {
				first = p.length
			}
			b, err := in.Peek(first.size)
			if err != nil {
				return err
			}
			values[i] = first.decode(b, order)
			skip := first.size
			if p.length.size > 0 {
				if !(values[i] >= 0 && values[i] < 1<<24) {
					return fmt.Errorf("malformed: a list of %g items", values[i])
				}
				skip += int(values[i]) * p.size
			}
			if _, err := in.Discard(skip); err != nil {
				return err
			}
		}
		return nil
	}
}
