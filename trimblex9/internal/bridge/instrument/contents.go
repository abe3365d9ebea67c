package instrument

import (
	"context"
	"fmt"
	"path"
	"strconv"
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
	projects, ids := []api.Project{}, map[string]string{}
	for _, p := range folders {
		projects, ids[p.Name] = append(
			projects,
			api.Project{ProjectID: p.UUID, Name: p.Name, ScanCount: max(p.NextStation-1, 0)},
		), p.UUID
	}
	var scans []api.Scan
	domes := map[string]string{} // by file name
	for _, s := range filed {
		if !IsID(s.UUID) {
			continue
		}
		scan := describe(s, ids[s.File.Project()])
		if dome, ok := domes[fmt.Sprintf("%s/%d.tzf", s.File.Project(), scan.Station)]; ok && scan.Kind == api.Area {
			scan.ParentScanID = &dome
		}
		scans, domes[s.File.Name] = append(scans, scan), s.UUID
	}
	return projects, scans, nil
}

func describe(s scanner.Scan, projectID string) api.Scan {
	scan := api.Scan{
		ScanID:    s.UUID,
		ProjectID: projectID,
		Mode:      s.Mode,
		Color:     s.Image.ColorMode == scanner.ColorOn,
		TZFBytes:  s.File.Size,
	}
	scan.Station, scan.Kind = place(s.File.Name)
	if s.File.Points != nil {
		scan.PointCount = *s.File.Points
	}
	return scan
}

// place reads a file's name: "2.tzf" is station 2's dome, and "2_1.tzf" its first area scan.
func place(file string) (station int, kind api.ScanKind) {
	number, _, area := strings.Cut(strings.TrimSuffix(path.Base(file), ".tzf"), "_")
	station, err := strconv.Atoi(number)
	if area || err != nil {
		return station, api.Area
	}
	return station, api.FullDome
}
