package catalogue

import (
	"cmp"
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
)

const defaultMarginRad = 0.009

// Aim returns the window for a box on a preview, which must have been taken where the tripod now stands.
func (l *Catalogue) Aim(ctx context.Context, request api.AimRequest) (api.Aim, error) {
	readings, err := l.Scanner.Readings(ctx)
	if err != nil {
		return api.Aim{}, err
	}
	if readings.MovedSinceLastScan {
		return api.Aim{}, Moved("the preview no longer shows what the scanner sees")
	}
	aim, err := l.Window(ctx, request.ReferenceScanID, request.Box, *cmp.Or(request.MarginRad, new(defaultMarginRad)))
	if err != nil {
		return api.Aim{}, err
	}
	return aim, CheckHere(l.DB, request.ReferenceScanID)
}

// Window returns the angles of a box on a preview, as they were when the scan was taken.
func (l *Catalogue) Window(ctx context.Context, id string, box api.Box, marginRad float64) (api.Aim, error) {
	grid, err := l.Grid(ctx, id)
	if err != nil {
		return api.Aim{}, err
	}
	size, err := l.previewSize(ctx, id)
	if err != nil {
		return api.Aim{}, err
	}
	window, err := grid.Aim(size.X, size.Y, tzf.Box(box), marginRad)
	if err != nil {
		return api.Aim{}, api.InvalidRequest.Errorf("%v", err)
	}
	sx, sy := grid.CellsPerPixel(size.X, size.Y)
	return api.Aim{Window: api.Window(window), PreviewSize: [2]int{size.X, size.Y}, CellsPerPixel: [2]float64{sx, sy}}, nil
}
