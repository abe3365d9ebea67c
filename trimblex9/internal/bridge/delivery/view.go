package delivery

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

// View opens the thinned points of a project's trusted stations, which are made once for each registration.
func (s *Deliveries) View(ctx context.Context, projectID string) (*os.File, error) {
	latest, err := registrar.Latest(s.DB, projectID)
	if err != nil {
		return nil, err
	}
	if latest.State == nil || len(latest.State.Registration.Stations) == 0 {
		return nil, registrar.Unregistered()
	}
	registration := latest.State.Registration
	prefix := fmt.Sprintf("view-%x-", sha256.Sum256([]byte(projectID)))
	name := fmt.Sprintf("%s%d-%d", prefix, latest.Revision, registration.UpdatedAt.UnixMilli())
	return s.Files.Fetch(ctx, name, func(ctx context.Context, f *os.File) error {
		s.Files.Drop(prefix)
		release, err := budget.Take(ctx, view3d.PeakBytes)
		if err != nil {
			return err
		}
		defer release()
		scans, err := s.scans(ctx, registration)
		if err != nil {
			return err
		}
		view, err := view3d.Sample(ctx, handover.Placed(registration, scans), view3d.MaxPoints, func(float64) {})
		if err != nil {
			return err
		}
		buffered := bufio.NewWriter(f)
		return cmp.Or(view.Write(buffered), buffered.Flush())
	})
}

// scans returns the trusted stations' scans. Each opens its file only while it is read.
func (s *Deliveries) scans(ctx context.Context, registration report.Registration) (map[int]cloud.Scan, error) {
	scans := map[int]cloud.Scan{}
	for _, st := range registration.Stations {
		if !st.Verdict.Trusted() {
			continue
		}
		file, closer, err := s.Catalogue.Open(ctx, st.ScanID)
		if err != nil {
			return nil, err
		}
		scan := file.Scan(nil)
		if err := closer.Close(); err != nil {
			return nil, err
		}
		listed, err := s.Catalogue.Scan(ctx, st.ScanID)
		if err != nil {
			return nil, err
		}
		scan.About.Description = "Scan " + st.ScanID
		if s.About.Simulated {
			scan.About.Model = "X9 (simulated)"
		}
		if listed.CreatedAt != nil {
			scan.About.Taken = *listed.CreatedAt
		}
		scan.Points = func(ctx context.Context, visit func([]cloud.Point) error) error {
			file, closer, err := s.Catalogue.Open(ctx, st.ScanID)
			if err != nil {
				return err
			}
			defer closer.Close()
			return s.Catalogue.Points(st.ScanID, file, nil)(ctx, visit)
		}
		scans[st.Station] = scan
	}
	return scans, nil
}
