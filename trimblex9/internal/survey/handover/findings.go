package handover

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Finding is one measurement.
type Finding struct {
	Title       string
	Lines       []string
	Corrections []string // each with both values, and who made it
	Failed      bool     // a check or a tolerance
	Evidence    []byte   // PNG, or nil
	DXFName     string   // of its drawing, if it has one
	DXF         []byte   // nil if that file is there already
}

// FindingOf words a measurement of the site.
func FindingOf(g report.Gauging) Finding {
	return Finding{Title: g.Title, Lines: g.Lines(), Failed: g.Failed()}
}

// Findings are a report's measurements.
type Findings []Finding

// Failures has a warning for each that failed.
func (all Findings) Failures() (warnings []string) {
	for _, f := range all {
		if f.Failed {
			warnings = append(warnings, f.Title+": a check failed. See Measurements.")
		}
	}
	return warnings
}

// Amend copies a report, with other findings in place of its own.
func Amend(w io.Writer, report io.Reader, findings Findings) error {
	in := bufio.NewReader(report)
	for _, block := range []string{"failures", "findings"} {
		if err := copyUntil(w, in, fmt.Sprintf("<div id=%q>\n", block)); err != nil {
			return err
		}
		if err := copyUntil(io.Discard, in, "</div>\n"); err != nil {
			return err
		}
		if err := layout().ExecuteTemplate(w, block, findings); err != nil {
			return err
		}
	}
	_, err := io.Copy(w, in)
	return err
}

// copyUntil copies the lines before one, and steps over that.
func copyUntil(w io.Writer, in *bufio.Reader, last string) error {
	for {
		line, err := in.ReadString('\n')
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("that was edited, or written by another version")
		case err != nil || line == last:
			return err
		}
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
	}
}
