package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BrokenError is evidence that a log was changed, as opposed to a failure to read it.
type BrokenError struct {
	Line   int // from 1, counting blank lines
	Reason string
}

func (e *BrokenError) Error() string {
	return fmt.Sprintf("audit chain BROKEN at line %d\n%s", e.Line, e.Reason)
}

// Report describes a log whose chain holds.
type Report struct {
	Lines   int // that are not blank
	Remarks []string
}

// Verify checks the log at path against the head file at headPath, in constant
// memory. The error is a *BrokenError for the first bad line, or why the files
// could not be read.
func Verify(path, headPath string) (Report, error) {
	// The head is read first, since a running server only moves it forward.
	h, err := readHead(headPath)
	if err != nil {
		return Report{}, err
	}
	f, err := os.Open(path)
	if err != nil {
		return Report{}, err
	}
	defer f.Close()
	return verify(f, h)
}

func verify(log io.Reader, h *head) (Report, error) {
	c := chain{head: h}
	lines := bufio.NewScanner(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if err := c.add(bytes.TrimSpace(lines.Bytes())); err != nil {
			return Report{}, err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Report{}, c.firstFault(c.line+1, "the line is longer than any record")
	}
	if err := lines.Err(); err != nil {
		return Report{}, err
	}
	return c.finish()
}

// chain checks lines in order.
type chain struct {
	head     *head
	headSeen bool
	line     int
	prevHash string
	report   Report

	torn      tear
	tornFault *BrokenError // the fault that stands unless a recovery event follows
}

func (c *chain) add(line []byte) error {
	c.line++
	if len(line) == 0 {
		return nil
	}
	c.report.Lines++
	r, err := parseRecord(line)
	if err != nil {
		c.tornFault = c.firstFault(c.line, "the line is not a record: "+err.Error())
		c.torn.add(line)
		return nil
	}
	if named, _ := r.event.member("torn_sha256").text(); named != c.torn.digest() {
		return c.firstFault(c.line, "the torn line that this recovery event names is gone")
	}
	if link(r.prevHash, r.event.canon) != r.hash {
		return &BrokenError{c.line, "the record does not match its hash: it was edited"}
	}
	if r.prevHash != c.prevHash {
		return &BrokenError{c.line, "the record does not follow the one before: records were removed, added or moved"}
	}
	if c.tornFault != nil {
		c.remark(
			"line %d was torn by an interrupted write; the recovery event at line %d accounts for it",
			c.tornFault.Line,
			c.line,
		)
	}
	c.prevHash = r.hash
	c.torn, c.tornFault = tear{}, nil
	c.headSeen = c.headSeen || c.head != nil && c.head.Hash == r.hash
	return nil
}

// firstFault prefers an earlier line that nothing has accounted for.
func (c *chain) firstFault(line int, reason string) *BrokenError {
	if c.tornFault != nil {
		return c.tornFault
	}
	return &BrokenError{line, reason}
}

func (c *chain) finish() (Report, error) {
	switch {
	case c.head != nil && !c.headSeen:
		return Report{}, c.firstFault(
			c.line+1,
			"the record that the head file names is missing: the tail was cut or the log rewritten",
		)
	case c.tornFault != nil:
		c.tornFault.Reason += "; if a write was interrupted, the server's next call adds a recovery event"
		return Report{}, c.tornFault
	case c.head == nil:
		c.remark("there is no head file, so the tail could not be checked")
	}
	return c.report, nil
}

func (c *chain) remark(format string, args ...any) {
	c.report.Remarks = append(c.report.Remarks, fmt.Sprintf(format, args...))
}
