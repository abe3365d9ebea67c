package measure

import (
	"context"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/coverage"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var coverages = store.Table[report.Coverage]{Name: "coverages", Key: func(c *report.Coverage) store.Key {
	return store.Key{ID: c.ScanID}
}}

func coveragePicture(scanID string) string { return "coverage/" + scanID }

// Coverage says how densely a scan saw its surroundings. It is worked out once.
func (s *Measurements) Coverage(ctx context.Context, scanID string) (none report.Coverage, err error) {
	if _, err := s.Catalogue.Scan(ctx, scanID); err != nil {
		return none, err
	}
	return s.assessing.Do(ctx, s.Workers, scanID, func(ctx context.Context) (report.Coverage, error) {
		if known, _ := coverages.Find(s.DB, scanID); known != nil {
			return *known, nil
		}
		return s.assess(ctx, scanID)
	})
}

func (s *Measurements) assess(ctx context.Context, scanID string) (none report.Coverage, err error) {
	grid, err := s.Catalogue.Grid(ctx, scanID)
	if err != nil {
		return none, err
	}
	c, plan, err := coverage.Assess(ctx, s.Catalogue.Source(scanID), grid.StepH)
	if err != nil {
		return none, err
	}
	png := canvas.PNG(plan)
	c.ScanID = scanID
	c.ImageURL = "/v1/scans/" + scanID + "/coverage/image"
	return c, s.DB.Update(func(tx *store.Tx) error {
		coverages.Put(tx, c)
		store.PutPicture(tx, coveragePicture(scanID), png.Data)
		return catalogue.Exists(tx, scanID)
	})
}

// CoverageImage returns the scan from above, as a PNG.
func (s *Measurements) CoverageImage(ctx context.Context, scanID string) ([]byte, error) {
	if _, err := s.Coverage(ctx, scanID); err != nil {
		return nil, err
	}
	return s.DB.Picture(coveragePicture(scanID))
}
