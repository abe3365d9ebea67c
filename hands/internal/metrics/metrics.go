// Package metrics sums up an audit log.
package metrics

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/shared/audit"
)

// Snapshot is the calls so far, by tool and outcome, and how long they took.
type Snapshot struct {
	Counters   map[string]int       `json:"counters"`
	Histograms map[string]Histogram `json:"histograms"`
}

// Histogram describes a tool's latest durations, in seconds.
type Histogram struct {
	Count int     `json:"count"`
	Sum   float64 `json:"sum"`
	P50   float64 `json:"p50"`
	P95   float64 `json:"p95"`
}

const (
	samplesKept = 1000
	maxLine     = 1 << 20
)

// Read sums up a log. Steps are counted but not timed, since their time is
// their sequence's. Lines that record no finished call are passed over.
func Read(log io.Reader) (Snapshot, error) {
	s := Snapshot{map[string]int{}, map[string]Histogram{}}
	samples := map[string][]float64{}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var line struct {
			Event struct {
				audit.Event
				DurationS *float64 `json:"duration_s"`
			}
		}
		e := &line.Event
		if json.Unmarshal(lines.Bytes(), &line) != nil || e.Tool == "" || e.Outcome == audit.Started {
			continue
		}
		s.Counters[fmt.Sprintf("tool_calls_total{outcome=%s,tool=%s}", e.Outcome, e.Tool)]++
		if e.DurationS != nil && e.ParentID == "" {
			all := append(samples[e.Tool], *e.DurationS)
			samples[e.Tool] = all[max(0, len(all)-samplesKept):]
		}
	}
	for tool, durations := range samples {
		s.Histograms[fmt.Sprintf("tool_seconds{tool=%s}", tool)] = histogram(durations)
	}
	return s, lines.Err()
}

func histogram(samples []float64) Histogram {
	slices.Sort(samples)
	at := func(q float64) float64 { return samples[int(q*float64(len(samples)-1))] }
	var sum float64
	for _, sample := range samples {
		sum += sample
	}
	return Histogram{len(samples), math.Round(sum*1e6) / 1e6, at(0.5), at(0.95)}
}
