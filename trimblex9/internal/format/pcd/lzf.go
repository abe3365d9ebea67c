package pcd

import (
	"bufio"
	"errors"
	"io"
)

const (
	// lzfGain is how far LZF can expand, at most: three bytes can repeat 264.
	lzfGain = 88
	// lzfWindow is how far back it can refer.
	lzfWindow = 1 << 13
)

var errLZF = errors.New("truncated or malformed: its compressed points do not decode")

// expander decodes LZF: runs of plain bytes, and references back into the output.
type expander struct {
	in     *bufio.Reader
	out    []byte // the window, and then what has not been read
	unread int
}

func newExpander(packed io.Reader) *expander { return &expander{in: bufio.NewReader(packed)} }

func (e *expander) Read(to []byte) (int, error) {
	if e.unread == 0 {
		if len(e.out) > 8*lzfWindow {
			e.out = append(e.out[:0], e.out[len(e.out)-lzfWindow:]...)
		}
		before := len(e.out)
		if err := e.step(); err != nil {
			return 0, err
		}
		e.unread = len(e.out) - before
	}
	n := copy(to, e.out[len(e.out)-e.unread:])
	e.unread -= n
	return n, nil
}

// step decodes one run or reference.
func (e *expander) step() error {
	const plainBelow, longLength = 32, 7
	code, err := e.in.Peek(1 + plainBelow)
	if len(code) < 2 {
		return err
	}
	control := int(code[0])
	if control < plainBelow {
		if control+2 > len(code) {
			return errLZF
		}
		e.out = append(e.out, code[1:control+2]...)
		_, err = e.in.Discard(control + 2)
		return err
	}
	length := control >> 5
	used := 2
	if length == longLength && len(code) > used {
		length += int(code[1])
		used++
	}
	back := control%32<<8 + int(code[used-1]) + 1
	if back > len(e.out) {
		return errLZF
	}
	for range length + 2 {
		e.out = append(e.out, e.out[len(e.out)-back])
	}
	_, err = e.in.Discard(used)
	return err
}
