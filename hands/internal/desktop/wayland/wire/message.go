//go:build unix

// Package wire is a Wayland client without knowledge of any interface but the core's
// display and registry. A message is the object's id, then size<<16|opcode, then
// arguments of four bytes each or padded to that, all in the machine's byte order.
// Descriptors travel beside it. The source is wayland.freedesktop.org/docs/html/ch04.html.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
)

const headerSize = 8

// Fixed is a number with eight binary places.
type Fixed float64

// NewID stands in a request for the object that it creates.
type NewID struct{}

// Request is a message to the compositor.
type Request struct {
	Object uint32
	Opcode uint16
	Args   []any // each an int, uint32, bool, Fixed, string, *os.File or NewID
}

// To makes a request.
func To(object uint32, opcode uint16, args ...any) Request { return Request{object, opcode, args} }

// Bytes encodes requests that hold neither a descriptor nor a NewID.
func Bytes(requests ...Request) (data []byte) {
	for _, r := range requests {
		one, _ := r.encode(0)
		data = append(data, one...)
	}
	return data
}

func (r Request) encode(newID uint32) (data []byte, descriptors []int) {
	data = make([]byte, headerSize)
	word := func(n uint32) { data = binary.NativeEndian.AppendUint32(data, n) }
	for _, arg := range r.Args {
		switch v := arg.(type) {
		case int:
			word(uint32(v))
		case uint32:
			word(v)
		case bool:
			word(map[bool]uint32{true: 1}[v])
		case Fixed:
			word(uint32(int32(math.Round(float64(v) * 256))))
		case NewID:
			word(newID)
		case string:
			word(uint32(len(v) + 1))
			data = append(data, v...)
			data = append(data, make([]byte, 4-len(v)%4)...)
		case *os.File:
			descriptors = append(descriptors, int(v.Fd()))
		default:
			panic(fmt.Sprintf("wire: an argument of type %T", arg))
		}
	}
	binary.NativeEndian.PutUint32(data, r.Object)
	binary.NativeEndian.PutUint32(data[4:], uint32(len(data))<<16|uint32(r.Opcode))
	return data, descriptors
}

// Event is a message from the compositor. Its methods take the arguments in order,
// and give zero for one that is missing.
type Event struct {
	Object uint32
	Opcode uint16

	args  []byte
	files *[]*os.File
}

var errMalformed = errors.New("the compositor sent a malformed message")

// cut takes the first event from data. It is nil if that is not yet whole.
func cut(data []byte) (e *Event, rest []byte, err error) {
	if len(data) < headerSize {
		return nil, data, nil
	}
	word := binary.NativeEndian.Uint32(data[4:])
	size := int(word >> 16)
	switch {
	case size < headerSize:
		return nil, data, errMalformed
	case size > len(data):
		return nil, data, nil
	}
	e = &Event{Object: binary.NativeEndian.Uint32(data), Opcode: uint16(word), args: data[headerSize:size]}
	return e, data[size:], nil
}

// Uint takes an unsigned number or an object.
func (e *Event) Uint() uint32 {
	if len(e.args) < 4 {
		return 0
	}
	n := binary.NativeEndian.Uint32(e.args)
	e.args = e.args[4:]
	return n
}

// Int takes a signed number.
func (e *Event) Int() int { return int(int32(e.Uint())) }

// Fixed takes a number with binary places.
func (e *Event) Fixed() float64 { return float64(e.Int()) / 256 }

// Text takes a string.
func (e *Event) Text() string {
	length := int(min(e.Uint(), uint32(len(e.args))))
	text := string(e.args[:length])
	e.args = e.args[min((length+3)&^3, len(e.args)):]
	return strings.TrimSuffix(text, "\x00")
}

// File takes a descriptor, which the caller closes. A handler must take each one.
func (e *Event) File() *os.File {
	if len(*e.files) == 0 {
		return nil
	}
	file := (*e.files)[0]
	*e.files = (*e.files)[1:]
	return file
}
