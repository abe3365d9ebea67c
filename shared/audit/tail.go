package audit

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// resume returns the hash that the next record follows, and the bytes that must
// come before it: the end of an open line, and a recovery event after a tear.
func resume(log io.ReaderAt, size int64, h *head) (prefix []byte, prevHash string, err error) {
	if h != nil && h.Bytes == size {
		return nil, h.Hash, nil
	}
	t, err := readTail(log, size)
	if err != nil {
		return nil, "", err
	}
	if t.open {
		prefix = []byte{'\n'}
	}
	if h != nil && !reaches(log, size, h) {
		// Records were lost. Following the head keeps the gap in plain sight.
		return prefix, h.Hash, nil
	}
	if t.torn == "" {
		return prefix, t.hash, nil
	}
	event, err := encodeRecovery(t.torn)
	line, hash := formatRecord(t.hash, event)
	return append(prefix, line...), hash, err
}

// reaches reports whether the head's record is where the head says.
func reaches(log io.ReaderAt, size int64, h *head) bool {
	if h.Bytes > size {
		return false
	}
	t, err := readTail(log, h.Bytes)
	return err == nil && t.hash == h.Hash
}

// tail is how a log ends.
type tail struct {
	hash string // of the last record; "" if there is none
	torn string // the digest of the lines after it; "" if there are none
	open bool   // the last line has no newline
}

// readTail looks at the end of the first size bytes, and no further back than a line can be long.
func readTail(log io.ReaderAt, size int64) (tail, error) {
	buf := make([]byte, min(size, maxLine))
	if _, err := log.ReadAt(buf, size-int64(len(buf))); err != nil {
		return tail{}, err
	}
	t := tail{open: size > 0 && buf[len(buf)-1] != '\n'}
	lines := bytes.Split(buf, []byte{'\n'})
	first := 0
	for i, line := range slices.Backward(lines) {
		if r, err := parseRecord(line); err == nil {
			t.hash = r.hash
			first = i + 1
			break
		}
	}
	if first == 0 && size > maxLine {
		return tail{}, errors.New("its end holds no audit record; is it another kind of file?")
	}
	var torn tear
	for _, line := range lines[first:] {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			torn.add(line)
		}
	}
	t.torn = torn.digest()
	return t, nil
}
