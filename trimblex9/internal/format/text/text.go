// Package text reads the lines of numbers in PTX and text PLY.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxLine bounds a line, in bytes.
const maxLine = 1 << 16

// Place is a position in a file, between two lines.
type Place struct {
	Offset int64
	Line   int64 // how many lines come before it
}

// Reader reads the lines that are not blank.
type Reader struct {
	Place // after the line last read
	in    *bufio.Reader
}

// NewReader starts at a place in a file of the given size.
func NewReader(r io.ReaderAt, size int64, at Place) *Reader {
	return &Reader{at, bufio.NewReaderSize(io.NewSectionReader(r, at.Offset, size-at.Offset), int(min(size+1, maxLine)))}
}

// Next returns a line without the space round it, valid until the next call.
// After the last line the error is io.EOF.
func (r *Reader) Next() ([]byte, error) {
	for {
		raw, err := r.in.ReadSlice('\n')
		if len(raw) == 0 {
			return nil, err
		}
		r.Offset, r.Line = r.Offset+int64(len(raw)), r.Line+1
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, r.Errorf("is over %d bytes long; lines must end in LF or CR LF", maxLine)
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff")))
		if bytes.IndexByte(line, '\r') >= 0 {
			return nil, r.Errorf("ends in a bare CR; lines must end in LF or CR LF")
		}
		if len(line) > 0 {
			return line, nil
		}
	}
}

// Numbers reads a line of numbers into buf.
func (r *Reader) Numbers(buf []float64) ([]float64, error) {
	line, err := r.Next()
	buf = buf[:0]
	for field := range bytes.FieldsSeq(line) {
		n, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			return nil, r.Errorf("holds %.40q, which is not a number; use a decimal point, and spaces between numbers", field)
		}
		buf = append(buf, n)
	}
	return buf, err
}

// Errorf describes a fault of the line last read.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d %s", r.Line, fmt.Sprintf(format, args...))
}

// TrimStart drops a byte-order mark and white space from the start of a file.
func TrimStart(head []byte) []byte { return bytes.TrimLeft(head, "\ufeff \t\r\n") }
