package handover

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

// Visit is what is known of a survey beside its scans.
type Visit struct {
	Title     string
	Made      time.Time
	Version   string // of this program
	Simulated bool
	Findings  Findings
	Mission   *Mission // nil for a survey of files
}

// Mission is what the visit was for, and who signed it off.
type Mission struct {
	Goal, DoneWhen, Summary string
	Results                 []Result
	Targets                 []Target
	SignedBy, SignedVia     string // empty until signed
	SignedAt                time.Time
	// ChangedSince says that the stations were placed again after the sign-off.
	ChangedSince bool
	// ResultsOutdated says that the control or a measurement changed after it.
	ResultsOutdated bool
}

// Result is a finding as it was put to whoever signed.
type Result struct {
	Text   string
	Failed bool
}

// Target is a line of a mission's ledger.
type Target struct {
	Name, Status, Note string
}

// Picture is a plan.
type Picture struct {
	Caption string
	PNG     []byte
}

// document is the content of report.html.
type document struct {
	Visit
	Registration  report.Registration
	FloorPlan     report.FloorPlan
	Plans         []Picture
	Files         []string // the others of the handover
	View          *view3d.View
	Names         map[int]string // of the stations
	DroppedPhotos string
}

// Warnings lists what a reader must not miss.
func (d document) Warnings() []string { return append(d.SiteWarnings(), d.Findings.Failures()...) }

// SiteWarnings are those that concern no measurement.
func (d document) SiteWarnings() (warnings []string) {
	if d.Simulated {
		warnings = append(warnings, "The scans come from the simulator, and show no real place.")
	}
	for _, s := range d.Registration.Stations {
		switch {
		case s.Verdict == report.Accepted:
			warnings = append(warnings, fmt.Sprintf("Station %d is placed on a person's word, not by the scans.", s.Station))
		case !s.Verdict.Trusted():
			const text = "Station %d is %s, and is in no cloud, plan or 3D view."
			warnings = append(warnings, fmt.Sprintf(text, s.Station, spaced(s.Verdict)))
		}
	}
	if fit := d.Registration.Control; fit != nil && fit.Verdict != report.ControlAgrees {
		warnings = append(warnings, "Control: "+fit.Summary)
	}
	switch m := d.Mission; {
	case m == nil:
	case m.SignedBy == "":
		warnings = append(warnings, "Nobody has signed this visit off.")
	case m.ChangedSince:
		warnings = append(warnings, "The stations were placed again after the sign-off.")
	}
	if d.Mission != nil && d.Mission.ResultsOutdated {
		warnings = append(warnings, "The control or a measurement changed after the sign-off, which does not cover that.")
	}
	return warnings
}

func spaced(word any) string { return strings.ReplaceAll(fmt.Sprint(word), "_", " ") }

//go:embed report.html findings.html report.css report.js
var files embed.FS

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report.html").Funcs(template.FuncMap{
		"spaced": spaced,
		"date":   func(t time.Time) string { return t.Format("2 January 2006, 15:04 (UTC-07:00)") },
		"fixed":  fixed,
		"png": func(data []byte) template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
		},
	}).ParseFS(files, "*.html"))
})

// fixed writes a number to some decimals, and a dash for one that is not known.
func fixed(decimals int, value any) string {
	number, known := value.(float64)
	if pointer, _ := value.(*float64); pointer != nil {
		number, known = *pointer, true
	}
	if !known {
		return "–"
	}
	text := fmt.Sprintf("%.*f", decimals, number)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// write makes one file that fetches nothing. The points come last, so that the rest shows while they are read.
func (d document) write(w io.Writer) error {
	own := func(name string) string {
		text, _ := files.ReadFile(name) // it is embedded
		return string(text)
	}
	style, script := view3d.Inline()
	_, start, _ := strings.Cut(own("report.js"), "viewer.js';\n") // its import is now in the same module
	script += start
	digest := sha256.Sum256([]byte(script))
	err := layout().Execute(w, struct {
		document
		Policy string
		Style  template.CSS
		Script template.JS
	}{
		document: d,
		Policy: "default-src 'none'; img-src data:; style-src 'unsafe-inline'; " +
			"script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
		Style:  template.CSS(own("report.css") + style),
		Script: template.JS(script),
	})
	if err != nil {
		return err
	}
	header, err := json.Marshal(d.View.Header)
	if err != nil {
		return err
	}
	for _, line := range slices.Concat([]string{string(header)}, d.View.Chunks) {
		if _, err := fmt.Fprintf(w, "<script type=\"text/plain\" class=\"points\">%s</script>\n", line); err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, "</body>\n</html>\n")
	return err
}
