package handover

import (
	"context"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/e57"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

// Placed returns the trusted stations, each under its name and with its pose in the project frame.
func Placed(registration report.Registration, scans map[int]cloud.Scan) (placed []view3d.Station) {
	names := stationNames(registration, scans)
	for _, s := range registration.Stations {
		if !s.Verdict.Trusted() {
			continue
		}
		own := scans[s.Station]
		own.About.Name = names[s.Station]
		placed = append(placed, view3d.Station{Number: s.Station, Scan: cloud.Scan{
			Points:       stamped(cloud.Cloud{own}.Points, s.Station),
			Pose:         station.CloudPose(s.Pose()),
			Records:      own.Records,
			HasIntensity: own.HasIntensity,
			HasColor:     own.HasColor,
			Grid:         own.Grid,
			About:        own.About,
		}})
	}
	return placed
}

// stationNames gives each station a name that no other has.
func stationNames(registration report.Registration, scans map[int]cloud.Scan) map[int]string {
	bearers := map[string]int{}
	for _, s := range scans {
		bearers[s.About.Name]++
	}
	names := map[int]string{}
	for _, s := range registration.Stations {
		switch name := scans[s.Station].About.Name; {
		case name == "":
			names[s.Station] = fmt.Sprint("Station ", s.Station)
		case bearers[name] > 1:
			names[s.Station] = fmt.Sprintf("%s (station %d)", name, s.Station)
		default:
			names[s.Station] = name
		}
	}
	return names
}

func stamped(points cloud.Source, number int) cloud.Source {
	return func(ctx context.Context, visit func([]cloud.Point) error) error {
		return points(ctx, func(batch []cloud.Point) error {
			for i := range batch {
				batch[i].Station = uint16(number)
			}
			return visit(batch)
		})
	}
}

// delivered returns the trusted stations, in the control's coordinates if there is control.
func (w *writing) delivered() (all cloud.Cloud) {
	var toControl cloud.Pose
	if fit := w.Registration.Control; fit != nil {
		toControl = control.Pose(fit)
	}
	for _, placed := range Placed(w.Registration, w.Scans) {
		placed.Scan.Pose = toControl.Mul(placed.Scan.Pose)
		placed.Scan.System = w.System
		all = append(all, placed.Scan)
	}
	return all
}

func (w *writing) merged(ctx context.Context) error {
	return w.putCloud(ctx, MergedFile, las.Write, 0, mergedShare)
}

func (w *writing) project(ctx context.Context) error {
	return w.putCloud(ctx, ProjectFile, e57.Write, mergedShare, projectShare)
}

// putCloud takes the progress from one share to another.
func (w *writing) putCloud(ctx context.Context, name string, write format.Writer, from, to float64) error {
	progress := func(done, total float64) { w.Progress("writing "+name, from+(to-from)*done/total) }
	return w.put(name, func(f *os.File) error {
		_, err := format.Convert(ctx, format.Contents{Cloud: w.delivered()}, format.Reduction{}, write, f, progress)
		return err
	})
}
