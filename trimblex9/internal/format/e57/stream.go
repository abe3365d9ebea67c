package e57

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// sectionHeader opens a scan's packets.
type sectionHeader struct {
	Kind            uint64 // 1
	Length          uint64
	DataAt, IndexAt uint64
}

const (
	sectionHeaderSize = 32
	dataPacket        = 1
	// maxAhead bounds how far one field's bytes may run ahead of another's.
	maxAhead = 32 << 20
)

// stream decodes one field. Packets are not record boundaries, so it keeps the
// bits that are left over.
type stream struct {
	*node
	index   int // among the prototype's fields
	width   int // bits
	minimum int64

	data   []byte
	bit    int // how many bits of data are used up
	values []float64
}

func newStream(n *node, index int) (*stream, error) {
	s := &stream{node: n, index: index, width: 64}
	switch n.Type {
	case "Float":
		if n.Precision == "single" {
			s.width = 32
		}
		return s, nil
	case "Integer", "ScaledInteger":
		least, err1 := parseInt(n.Minimum, math.MinInt64)
		most, err2 := parseInt(n.Maximum, math.MaxInt64)
		if err1 == nil && err2 == nil && least <= most {
			s.minimum, s.width = least, bits.Len64(uint64(most)-uint64(least))
			return s, nil
		}
	}
	return nil, fmt.Errorf("the field %s is not a number with sound limits", n.XMLName.Local)
}

func parseInt(text string, absent int64) (int64, error) {
	if text == "" {
		return absent, nil
	}
	return strconv.ParseInt(strings.TrimSpace(text), 10, 64)
}

// ready returns how many values can be taken, up to a batch.
func (s *stream) ready() int {
	if s.width == 0 {
		return cloud.BatchSize
	}
	return min(cloud.BatchSize, (8*len(s.data)-s.bit)/s.width)
}

func (s *stream) feed(data []byte) {
	used := s.bit / 8
	s.data, s.bit = append(s.data[used:], data...), s.bit-8*used
}

// take decodes the next n values.
func (s *stream) take(n int) {
	const spare = 9 // so that a value can be read as whole words
	size := len(s.data)
	s.data = append(s.data, make([]byte, spare)...)
	s.values = s.values[:0]
	mask, float := uint64(1)<<s.width-1, s.Type == "Float"
	for range n {
		at, shift := s.bit/8, s.bit%8
		raw := (le.Uint64(s.data[at:])>>shift | uint64(s.data[at+8])<<(64-shift)) & mask
		s.bit += s.width
		switch {
		case !float:
			s.values = append(s.values, s.scaled(float64(int64(raw)+s.minimum)))
		case s.width == 32:
			s.values = append(s.values, float64(math.Float32frombits(uint32(raw))))
		default:
			s.values = append(s.values, math.Float64frombits(raw))
		}
	}
	s.data = s.data[:size]
}

// packets reads a section's packets in turn.
type packets struct {
	in     io.Reader
	fields int
	buf    [1 << 16]byte
}

func (f *file) packets(points *node, fields int) (*packets, error) {
	var h sectionHeader
	if err := binary.Read(newPageReader(f.r, f.size, points.FileOffset), le, &h); err != nil {
		return nil, err
	}
	if h.Kind&0xFF != 1 {
		return nil, errors.New("its points do not begin where it says")
	}
	return &packets{
		in:     io.LimitReader(newPageReader(f.r, f.size, h.DataAt), int64(h.Length-sectionHeaderSize)),
		fields: fields,
	}, nil
}

// feed gives the next packet's bytes to the streams. Other kinds of packet give nothing.
func (p *packets) feed(streams []*stream) error {
	head := p.buf[:4]
	if _, err := io.ReadFull(p.in, head); err != nil {
		return err
	}
	kind, length := head[0], int(le.Uint16(head[2:]))+1
	body := p.buf[:max(length-4, 0)]
	if _, err := io.ReadFull(p.in, body); err != nil || kind != dataPacket {
		return err
	}
	if len(body) < 2+2*p.fields || int(le.Uint16(body)) != p.fields {
		return errors.New("a packet does not have the prototype's fields")
	}
	at := 2 + 2*p.fields
	for i := range p.fields {
		end := at + int(le.Uint16(body[2+2*i:]))
		if end > len(body) {
			return errors.New("a packet's streams overrun it")
		}
		for _, s := range streams {
			if s.index == i {
				s.feed(body[at:end])
				if len(s.data) > maxAhead {
					return errors.New("its fields are stored too far apart to stream")
				}
			}
		}
		at = end
	}
	return nil
}

// records decodes the streams' values a batch at a time, and visits each batch.
func (p *packets) records(streams []*stream, count int64, visit func(n int) error) error {
	for left := count; left > 0; {
		n := int(min(left, cloud.BatchSize))
		for _, s := range streams {
			n = min(n, s.ready())
		}
		if n == 0 {
			if err := p.feed(streams); errors.Is(err, io.EOF) {
				return malformed(fmt.Errorf("it declares %d records and ends after %d", count, count-left))
			} else if err != nil {
				return malformed(err)
			}
			continue
		}
		for _, s := range streams {
			s.take(n)
		}
		if err := visit(n); err != nil {
			return err
		}
		left -= int64(n)
	}
	return nil
}
