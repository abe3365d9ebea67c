package instrument

import (
	"context"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// IsID reports whether a text can be the id of a scan or project: up to 64 hex digits and dashes.
func IsID(id string) bool {
	return id != "" && len(id) <= 64 && strings.Trim(id, "0123456789abcdefABCDEF-") == ""
}

// Contents lists the projects, and the scans oldest first.
func (x *Instrument) Contents(ctx context.Context) ([]api.Project, []api.Scan, error) {
	// Scans are read first, so that each one's project is listed.
	filed, err := x.client.Scans(ctx)
	if err != nil {
		return nil, nil, explain(err)
	}
	folders, err := x.client.Projects(ctx)
	if err != nil {
		return nil, nil, explain(err)
	}
	projects := []api.Project{}
	ids := map[string]string{}
	for _, p := range folders {
		projects = append(projects, api.Project{ProjectID: p.UUID, Name: p.Name, ScanCount: max(p.NextStation-1, 0)})
		ids[p.Name] = p.UUID
	}
	var scans []api.Scan
	domes := map[string]string{} // by file name
	for _, s := range filed {
		if !IsID(s.UUID) {
			continue
		}
		scan := Describe(s, ids[s.File.Project()])
		if dome, ok := domes[fmt.Sprintf("%s/%d.tzf", s.File.Project(), scan.Station)]; ok && scan.Kind == api.Area {
			scan.ParentScanID = &dome
		}
		scans = append(scans, scan)
		domes[s.File.Name] = s.UUID
	}
	return projects, scans, nil
}

// Describe returns a scan as the API gives it, but for its parent.
func Describe(s scanner.Scan, projectID string) api.Scan {
	station, scanType := s.File.Place()
	scan := api.Scan{
		ScanID:    s.UUID,
		ProjectID: projectID,
		Kind:      api.Area,
		Station:   station,
		Mode:      s.Mode,
		Color:     s.Image.ColorMode == scanner.ColorOn,
		TZFBytes:  s.File.Size,
	}
	if scanType == scanner.FullDome {
		scan.Kind = api.FullDome
	}
	if s.File.Points != nil {
		scan.PointCount = *s.File.Points
	}
	return scan
}
