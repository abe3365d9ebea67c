// Package audit keeps a hash-chained log of tool calls.
//
// # Format, version 1
//
// The log is UTF-8 JSON Lines. A record is
//
//	{"event": E, "prev_hash": P, "hash": H}
//
// E is any JSON object. P is the previous record's H, or "" for the first. H is
// the lower-case hex SHA-256 of P followed by the canonical form of E, which is
// described at [canonical]. Blank lines are skipped.
//
// Lines that are not records are allowed only directly before a recovery event,
// whose "torn_sha256" is the SHA-256 of those lines, each with its surrounding
// white space removed and one "\n" added.
//
// The head file, the log's path plus ".head", is
//
//	{"version": 1, "bytes": N, "hash": H}
//
// where H is the newest record's hash and N the log's length at that time. A
// log that lacks the record H has lost its tail.
//
// The chain has no key. It shows accidents and careless edits, but whoever can
// write both files can rewrite both; a copy of the head kept elsewhere shows that too.
package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
)

const formatVersion = 1

// maxLine bounds a line that is read, in bytes.
const maxLine = 1 << 20

// record is one line of the log.
type record struct {
	event          value
	prevHash, hash string
}

func parseRecord(line []byte) (record, error) {
	v, err := parseJSON(line)
	if err != nil {
		return record{}, err
	}
	event := v.member("event")
	prev, prevOK := v.member("prev_hash").text()
	sum, sumOK := v.member("hash").text()
	if !event.isObject() || !prevOK || !sumOK {
		return record{}, errors.New("it lacks event, prev_hash or hash")
	}
	return record{event, prev, sum}, nil
}

// formatRecord returns the line for an event in canonical form, and its hash.
func formatRecord(prevHash string, event []byte) (line []byte, hash string) {
	hash = link(prevHash, event)
	return fmt.Appendf(nil, `{"event":%s,"prev_hash":%q,"hash":%q}`+"\n", event, prevHash, hash), hash
}

func link(prevHash string, event []byte) string {
	return digest(append([]byte(prevHash), event...))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// tear digests a run of lines that are not records.
type tear struct{ sum hash.Hash }

func (t *tear) add(line []byte) {
	if t.sum == nil {
		t.sum = sha256.New()
	}
	t.sum.Write(line)
	t.sum.Write([]byte{'\n'})
}

// digest is "" when no line was added.
func (t *tear) digest() string {
	if t.sum == nil {
		return ""
	}
	return hex.EncodeToString(t.sum.Sum(nil))
}
