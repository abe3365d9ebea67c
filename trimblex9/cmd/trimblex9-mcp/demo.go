package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// demo scans the simulated house from its corners, and maps it. The simulator
// runs here, so that the demo can play the person who carries the tripod.
func demo(_ context.Context, t *cli.Tour) error {
	house := world.House()
	sim, err := scannersim.Start(scannersim.Options{World: house, Speed: 100, Density: 0.4, Empty: true})
	if err != nil {
		return err
	}
	defer sim.Close()
	t.Start("SCANNER_BASE="+sim.URL, "SCANNER_ALLOW_ACTUATION=1")

	var project scanner.Project
	t.Call("scanner_create_project", map[string]string{"project_name": "house"}, &project)
	var files []string
	for i, spot := range house.Spots {
		sim.MoveTripod(house.Stand(spot, uint64(i)))
		files = append(files, scanStation(t, project, i+1))
	}
	var converted struct{ Points int }
	collect(t, "scanner_convert", map[string]string{"scan_filename": files[0], "format": "e57"}, &converted)
	t.Say("Converted %s to E57: %d points.", files[0], converted.Points)

	minimap := collect(t, "scanner_survey", map[string][]string{"scan_filenames": files}, nil)
	summary, _, _ := strings.Cut(minimap.Text(), "\n")
	t.Say("Registered the stations. %s", summary)
	t.Save(minimap, "minimap.png")
	return nil
}

// collect repeats a call for as long as its work is pending, as on a slow computer.
func collect(t *cli.Tour, tool string, args, into any) mcpclient.Result {
	for {
		var reply struct{ Pending bool }
		result := t.Call(tool, args, into)
		if result.Decode(&reply) != nil || !reply.Pending {
			return result
		}
	}
}

// scanStation takes a dome and downloads it, and returns the file's name.
func scanStation(t *cli.Tour, project scanner.Project, station int) string {
	t.Call(
		"scanner_launch_scan",
		map[string]string{"project_name": project.Name, "project_uuid": project.UUID, "scan_mode": "STD_L0"},
		nil,
	)
	var waited struct {
		Done bool
		Scan struct {
			ScanUUID string
			NbPoints int
		}
	}
	for !waited.Done && t.Err() == nil {
		t.Call("scanner_wait_for_scan", `{"poll_s": 0.5}`, &waited)
	}
	name := fmt.Sprintf("station-%d.tzf", station)
	collect(t, "scanner_download_scanfile", map[string]string{"scan_uuid": waited.Scan.ScanUUID, "filename": name}, nil)
	t.Say("Scanned station %d and downloaded its %d points.", station, waited.Scan.NbPoints)
	if station == 1 {
		t.Save(t.Call("scanner_download_preview", map[string]string{"scan_uuid": waited.Scan.ScanUUID}, nil), "preview.png")
	}
	return name
}
