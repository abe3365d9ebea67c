package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Result is a finished survey.
type Result struct {
	Registration report.Registration
	FloorPlan    report.FloorPlan
	Minimap      canvas.Picture
	Places       []canvas.Picture // one for each station that has places to choose from
	Merged       string           // what the merged cloud holds, and in which coordinates
	Notes        []string         // what was left out
	Paths        []string         // of the files written
}

// annotate adds to the registration what only the files show.
func (r *run) annotate(result *Result) {
	registration := &result.Registration
	registration.Stations = slices.Clone(registration.Stations)
	for i, s := range r.scans {
		registration.Stations[i].Fingerprint = r.fingerprints[s.file]
		if photos := (cloud.Cloud{s.Scan}).DroppedPhotos(); photos != "" {
			result.Notes = append(result.Notes, fmt.Sprintf("Station %d's %s.", i+1, photos))
		}
		if s.partial != "" {
			registration.Summary += fmt.Sprintf(" Station %d is a partial scan.", i+1)
			reasons := &registration.Stations[i].Reasons
			*reasons = append(slices.Clip(*reasons), "the scan is partial: it covers "+s.partial)
		}
	}
	if r.Poses == Refine && !slices.ContainsFunc(r.scans, scan.isSupplied) {
		registration.Summary += " The files supply no poses to refine."
	}
}

func (r *run) describeMerged(stations int) string {
	frame := "the project frame"
	switch {
	case r.points != nil:
		frame = "the control's coordinates"
	case slices.ContainsFunc(r.scans, scan.isSupplied):
		frame = "the supplied poses' coordinates"
	}
	text := fmt.Sprintf("The merged cloud holds the %d trusted of %d stations, in %s", stations, len(r.scans), frame)
	switch {
	case r.system == nil:
		return text + "."
	case !las.Keeps(r.system):
		return fmt.Sprintf("%s. LAS cannot hold their system, %q: give its EPSG code or WKT.", text, crs.Title(r.system))
	}
	return fmt.Sprintf("%s (%s).", text, crs.Title(r.system))
}

// String gives the summary, the stations, the control's residuals, and the files written.
func (r *Result) String() string {
	lines := []string{r.Registration.Summary}
	for _, s := range r.Registration.Stations {
		lines = append(lines, stationLines(s)...)
	}
	if fit := r.Registration.Control; fit != nil {
		lines = append(lines, "Control: "+fit.Summary)
		for _, p := range fit.Points {
			lines = append(lines, "  "+p.String())
		}
	}
	if r.Merged != "" {
		lines = append(lines, r.FloorPlan.Summary, r.Merged)
	}
	lines = append(lines, r.Notes...)
	for _, path := range r.Paths {
		lines = append(lines, "Wrote "+path)
	}
	return strings.Join(lines, "\n")
}

func stationLines(s report.Station) []string {
	line := fmt.Sprintf("Station %d (%s): %s", s.Station, s.ScanID, s.Verdict)
	if s.PointsUncertaintyMM != nil && *s.PointsUncertaintyMM > 0 { // the frame itself has none
		line += fmt.Sprintf(", its points within %.1f mm", *s.PointsUncertaintyMM)
	}
	if len(s.Reasons) > 0 {
		line += " – " + strings.Join(s.Reasons, "; ")
	}
	lines := []string{line}
	for _, p := range s.Places {
		lines = append(lines, "  "+p.String())
	}
	return lines
}
