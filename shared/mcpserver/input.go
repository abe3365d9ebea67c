package mcpserver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
)

// maxMessage bounds one line of input, in bytes.
const maxMessage = 16 << 20

// input passes on whole lines, and answers for those that are too long to hold.
type input struct {
	from    *bufio.Reader
	replies io.Writer
	ended   chan struct{}

	line []byte // not yet passed on
	err  error
}

func newInput(from io.Reader, replies io.Writer) *input {
	return &input{from: bufio.NewReaderSize(from, 32<<10), replies: replies, ended: make(chan struct{})}
}

func (in *input) Read(p []byte) (int, error) {
	for len(in.line) == 0 && in.err == nil {
		in.line, in.err = in.readLine()
		if in.err != nil {
			close(in.ended)
		}
	}
	if len(in.line) == 0 {
		return 0, in.err
	}
	n := copy(p, in.line)
	in.line = in.line[n:]
	return n, nil
}

// readLine returns nothing in place of a line that it refused.
func (in *input) readLine() (line []byte, err error) {
	const kept = 256 // bytes at each end of a refused line
	tooLong := false
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var chunk []byte
		chunk, err = in.from.ReadSlice('\n')
		line = append(line, chunk...)
		tooLong = tooLong || len(line) > maxMessage
		if tooLong {
			line = slices.Concat(line[:kept], line[len(line)-kept:])
		}
	}
	if !tooLong {
		return line, err
	}
	// A failed write ends the server by itself.
	const reply = `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"the request is over the limit of %d MiB; ` +
		`put bulk data in a file and name that"}}` + "\n"
	_, _ = fmt.Fprintf(in.replies, reply, requestID(line), mcp.INVALID_REQUEST, maxMessage>>20)
	return nil, err
}

// requestID finds the id, which stands before or after the params, in the two
// ends of a request. Without it the client would wait in vain.
func requestID(ends []byte) string {
	const id, other = `"id"\s*:\s*(-?\d+|"[\w .:-]*")`, `"\w+"\s*:\s*"[^"]*"`
	pattern := regexp.MustCompile(
		`^\s*\{(?:\s*` + other + `\s*,)*\s*` + id + `|` + id + `(?:\s*,\s*` + other + `)*\s*\}\s*$`,
	)
	if match := pattern.FindSubmatch(ends); match != nil {
		return string(match[1]) + string(match[2])
	}
	return "null"
}
