package export

import (
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// placement is how a scan's points come into the frame that was asked for. The zero value leaves them as they are.
type placement struct {
	pose   cloud.Pose
	matrix *report.Matrix // the same, for the export's record
	system *cloud.System
	crs    string
	checks []report.Check
}

func (s *Exports) place(scan api.Scan, frame api.Frame) (p placement, err error) {
	if frame == api.ScannerFrame {
		return p, nil
	}
	if err := s.checkUnmoved(scan); err != nil {
		return p, err
	}
	latest, err := registrar.Latest(s.DB, scan.ProjectID)
	if err != nil {
		return p, err
	}
	placed, err := latest.Station(scan)
	if err != nil {
		return p, err
	}
	pose := placed.Pose()
	p.checks = []report.Check{stationCheck(placed)}
	if frame == api.ControlFrame {
		fit, err := s.control(latest)
		if err != nil {
			return p, err
		}
		p.system, err = control.System(fit.CRS)
		if err != nil {
			return p, api.Conflict.Errorf("%v", err)
		}
		p.crs = fit.CRS
		agrees := fit.Verdict == report.ControlAgrees
		p.checks = append(p.checks, report.Check{Name: "control", OK: agrees, Detail: fit.Summary})
		pose = fit.Matrix.Pose().Mul(pose)
	}
	p.pose = station.CloudPose(pose)
	p.matrix = new(report.MatrixOf(pose))
	return p, nil
}

// checkUnmoved refuses an area scan that was not taken where its dome was.
func (s *Exports) checkUnmoved(scan api.Scan) error {
	if scan.ParentScanID == nil {
		return nil
	}
	same, err := catalogue.SameSetUp(s.DB, scan.ScanID, *scan.ParentScanID)
	if err == nil && !same {
		return api.Conflict.Errorf("the tripod moved between this area scan and its station's dome")
	}
	return err
}

func (s *Exports) control(latest registrar.Snapshot) (*report.Control, error) {
	fitted, err := latest.Control(s.DB)
	if err == nil && fitted.Control == nil {
		return nil, api.Conflict.Errorf("%s", fitted.Summary)
	}
	return fitted.Control, err
}

// stationCheck passes if the scans themselves bear out the station's place. Its value is how far off its points may be.
func stationCheck(s report.Station) report.Check {
	check := report.Check{
		Name:   "station",
		OK:     s.Verdict != report.Accepted,
		Value:  s.PointsUncertaintyMM,
		Detail: strings.Join(append([]string{fmt.Sprintf("station %d: %s", s.Station, s.Verdict)}, s.Reasons...), "; "),
	}
	if check.Value != nil {
		check.Unit = "mm"
	}
	return check
}
