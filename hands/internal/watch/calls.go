//go:build unix

package watch

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"time"
)

// entry is a call as the page lists it.
type entry struct {
	RequestID string    `json:"request_id"`
	Time      time.Time `json:"time"`
	Tool      string    `json:"tool"`
	Target    string    `json:"target"`
	Outcome   string    `json:"outcome"`
}

// latestCalls reads the end of the audit log, and returns each call's last record,
// newest first. Without a log there are none.
func latestCalls(path string) []entry {
	const tailBytes, most = 64 << 10, 20
	calls := []entry{}
	log, err := os.Open(path)
	if err != nil {
		return calls
	}
	defer log.Close()
	size, _ := log.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(log, max(0, size-tailBytes), tailBytes))
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		var record struct{ Event entry }
		if json.Unmarshal(line, &record) != nil || record.Event.Tool == "" { // a cut line, or no call
			continue
		}
		listed := slices.ContainsFunc(calls, func(e entry) bool { return e.RequestID == record.Event.RequestID })
		if !listed && len(calls) < most {
			calls = append(calls, record.Event)
		}
	}
	return calls
}
