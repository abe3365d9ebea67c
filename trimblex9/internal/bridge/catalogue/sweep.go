package catalogue

import (
	"context"
	"math"
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// CheckSweep fetches a scan's file, and judges from it whether the sweep covers the angles that were asked for.
func (l *Catalogue) CheckSweep(ctx context.Context, scan api.Scan) (api.Sweep, error) {
	f, err := l.fetch(ctx, scan.ScanID+".tzf", scan.ScanID, l.Scanner.DownloadScan)
	if err != nil {
		return api.Sweep{}, err
	}
	defer f.Close()
	return l.judgeSweep(ctx, scan, f)
}

// judgeSweep also remembers its judgement, if the disk allows.
func (l *Catalogue) judgeSweep(ctx context.Context, scan api.Scan, f *os.File) (api.Sweep, error) {
	file, err := l.parse(scan.ScanID, f)
	if err != nil {
		return api.Sweep{}, err
	}
	covered, err := file.Coverage(ctx, AskedRad(scan))
	if err != nil {
		return api.Sweep{}, err
	}
	sweep := api.Sweep{Partial: !covered.Whole(), SweptShare: new(geom.Round(covered.Share(), 2))}
	_ = l.DB.Update(func(tx *store.Tx) error { // else it is judged again when next read
		return editScan(tx, scan.ScanID, func(r *scanRecord) { r.Sweep = sweep })
	})
	return sweep, nil
}

// AskedRad returns how far round a scan was asked to sweep. It is 0 for another client's area scan.
func AskedRad(scan api.Scan) float64 {
	switch {
	case scan.Kind == api.FullDome:
		return 2 * math.Pi
	case scan.Window != nil:
		return scan.Window.DeltaHA
	}
	return 0
}
