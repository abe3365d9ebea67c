// Package ply reads the vertices of PLY in all three encodings, and writes binary PLY.
package ply

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

// kind is a type of number.
type kind struct {
	size          int
	signed, float bool
}

var kinds = map[string]kind{
	"char": {1, true, false}, "int8": {1, true, false}, "uchar": {1, false, false}, "uint8": {1, false, false},
	"short": {2, true, false}, "int16": {2, true, false}, "ushort": {2, false, false}, "uint16": {2, false, false},
	"int": {4, true, false}, "int32": {4, true, false}, "uint": {4, false, false}, "uint32": {4, false, false},
	"float": {4, true, true}, "float32": {4, true, true}, "double": {8, true, true}, "float64": {8, true, true},
}

func (k kind) decode(b []byte, order binary.ByteOrder) float64 {
	var bits uint32
	switch k.size {
	case 8:
		return math.Float64frombits(order.Uint64(b))
	case 4:
		bits = order.Uint32(b)
	case 2:
		bits = uint32(order.Uint16(b))
	default:
		bits = uint32(b[0])
	}
	switch spare := 32 - 8*k.size; {
	case k.float:
		return float64(math.Float32frombits(bits))
	case k.signed:
		return float64(int32(bits<<spare) >> spare)
	}
	return float64(bits)
}

type property struct {
	name string
	kind
	length kind // of a list; zero for one number
}

type element struct {
	name       string
	count      int64
	properties []property
}

type header struct {
	order    binary.ByteOrder // nil for text
	elements []element
	body     text.Place
}

func readHeader(lines *text.Reader) (h header, err error) {
	const maxLines = 10_000
	if first, err := lines.Next(); err != nil {
		return h, err
	} else if string(first) != "ply" {
		return h, errors.New("not PLY: its first line is not \"ply\"")
	}
	for lines.Line < maxLines {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return h, err
		}
		if string(line) == "end_header" {
			h.body = lines.Place
			return h, nil
		}
		if !h.add(strings.Fields(string(line))) {
			return h, lines.Errorf("is not a PLY header line: %.60q", line)
		}
	}
	return h, fmt.Errorf("truncated: no end_header in its first %d lines", lines.Line)
}

// byteOrders has nil for text.
var byteOrders = map[string]binary.ByteOrder{
	"ascii":                nil,
	"binary_little_endian": binary.LittleEndian,
	"binary_big_endian":    binary.BigEndian,
}

func (h *header) add(words []string) (ok bool) {
	switch n := len(words); {
	case words[0] == "comment" || words[0] == "obj_info":
		return true
	case words[0] == "format" && n == 3:
		h.order, ok = byteOrders[words[1]]
		return ok
	case words[0] == "element" && n == 3:
		count, err := strconv.ParseInt(words[2], 10, 64)
		h.elements = append(h.elements, element{name: words[1], count: count})
		return err == nil && count >= 0
	case words[0] == "property" && len(h.elements) > 0 && (n == 3 || n == 5 && words[1] == "list"):
		p := property{name: strings.ToLower(words[n-1]), kind: kinds[words[n-2]]}
		if n == 5 {
			p.length = kinds[words[2]]
		}
		last := &h.elements[len(h.elements)-1]
		last.properties = append(last.properties, p)
		return p.size > 0 && (n == 3 || p.length.size > 0)
	}
	return false
}
