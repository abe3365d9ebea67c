package batch

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// measurementRecord is the JSON file of a measurement.
type measurementRecord struct {
	Format  int           `json:"format"`
	At      time.Time     `json:"at"`
	Survey  string        `json:"survey"` // the digest of the stations that it rests on
	Request gauge.Request `json:"request"`
	report.Gauging
}

// digestOf changes when a station's file, pose or verdict does.
func digestOf(registration report.Registration) string {
	sum := sha256.New()
	for _, s := range registration.Stations {
		fmt.Fprintln(sum, s.Fingerprint, s.Verdict, s.Matrix)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// findingsBeside returns the measurements that lie beside a report, the oldest first, and counts those that
// are of another registration. A file that cannot be read as a measurement is none.
func findingsBeside(reportPath string, registration report.Registration) (findings handover.Findings, outdated int) {
	dir, prefix := filepath.Split(strings.TrimSuffix(reportPath, handover.ReportFile))
	isRecord := regexp.MustCompile("^" + regexp.QuoteMeta(prefix) + `[a-z]+-[0-9a-f]{8}\.json$`).MatchString
	type stored struct {
		measurementRecord
		stem string
	}
	var all []stored
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isRecord(entry.Name()) {
			continue
		}
		m := stored{stem: strings.TrimSuffix(entry.Name(), ".json")}
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		switch {
		case json.Unmarshal(text, &m.measurementRecord) != nil || m.Survey == "":
		case m.Survey == digestOf(registration):
			all = append(all, m)
		default:
			outdated++
		}
	}
	slices.SortStableFunc(all, func(a, b stored) int { return a.At.Compare(b.At) })
	for _, m := range all {
		finding := handover.FindingOf(m.Gauging)
		finding.Evidence, _ = os.ReadFile(filepath.Join(dir, m.stem+".png"))
		if m.Cut != nil {
			finding.DXFName = m.stem + ".dxf"
		}
		findings = append(findings, finding)
	}
	return findings, outdated
}

// amending keeps two measurements that end together from each leaving the other out.
var amending sync.Mutex

// amendReport puts the survey's measurements into its report, and returns its path, or none if it is gone.
func (m Measuring) amendReport(registration report.Registration) (paths []string, err error) {
	amending.Lock()
	defer amending.Unlock()
	out, err := m.Create(handover.ReportFile)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	old, err := os.Open(out.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	findings, _ := findingsBeside(out.Path(), registration)
	buffered := bufio.NewWriter(out)
	// The old one is closed first, since Windows replaces no open file.
	if err := cmp.Or(handover.Amend(buffered, old, findings), buffered.Flush(), old.Close()); err != nil {
		return nil, err
	}
	return []string{out.Path()}, out.Commit()
}
