package catalogue

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// maxPreviewPixels is above the whole grid of the densest mode.
const maxPreviewPixels = 200e6

// File opens a scan's .tzf. The first time, it downloads the file and judges its sweep.
func (l *Catalogue) File(ctx context.Context, id string) (*os.File, error) {
	scan, err := l.Scan(ctx, id)
	if err != nil {
		return nil, err
	}
	f, err := l.fetch(ctx, id+".tzf", id, l.Scanner.DownloadScan)
	if err == nil && scan.SweptShare == nil {
		_, _ = l.judgeSweep(ctx, scan, f) // a file that we cannot decode is still the scanner's file
	}
	return f, err
}

// Preview opens a scan's JPEG, downloading it the first time.
func (l *Catalogue) Preview(ctx context.Context, id string) (*os.File, error) {
	if _, err := l.Scan(ctx, id); err != nil {
		return nil, err
	}
	return l.fetch(ctx, id+".jpg", id, l.Scanner.DownloadPreview)
}

type downloader func(ctx context.Context, scanID string, to scanner.Sink) error

func (l *Catalogue) fetch(ctx context.Context, name, scanID string, download downloader) (*os.File, error) {
	return l.Files.Fetch(ctx, name, func(ctx context.Context, f *os.File) error { return download(ctx, scanID, f) })
}

// undecodable drops a copy that cannot be read, so that the next try downloads it afresh.
func (l *Catalogue) undecodable(name string, err error) error {
	l.Files.Drop(name)
	return api.DecodeFailed.Errorf("%v", err)
}

// Open returns a scan whose points can be read until the file is closed.
func (l *Catalogue) Open(ctx context.Context, id string) (*tzf.File, io.Closer, error) {
	f, err := l.File(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	scan, err := l.parse(id, f)
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return scan, f, nil
}

func (l *Catalogue) parse(id string, f *os.File) (*tzf.File, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	scan, err := tzf.Open(f, info.Size())
	if err != nil {
		return nil, l.undecodable(id+".tzf", err)
	}
	return scan, nil
}

// Points returns the levelled points of an open scan. With a preview, intensity comes from that.
func (l *Catalogue) Points(id string, scan *tzf.File, preview *image.Gray) cloud.Source {
	return func(ctx context.Context, visit func([]cloud.Point) error) error {
		var visitErr error
		err := scan.Scan(preview).Points(ctx, func(batch []cloud.Point) error {
			visitErr = visit(batch)
			return visitErr
		})
		if err != nil && visitErr == nil && ctx.Err() == nil {
			return l.undecodable(id+".tzf", err)
		}
		return err
	}
}

// Source returns a scan's positions for the survey.
func (l *Catalogue) Source(id string) station.Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		scan, file, err := l.Open(ctx, id)
		if err != nil {
			return err
		}
		defer file.Close()
		return station.Of(cloud.Scan{Points: l.Points(id, scan, nil)})(ctx, visit)
	}
}

// Levelled reports whether the scanner levelled a scan. The file is read only the first time.
func (l *Catalogue) Levelled(ctx context.Context, id string) (bool, error) {
	if known, _ := scanTable.Find(l.DB, id); known != nil && known.Levelled != nil {
		return *known.Levelled, nil
	}
	scan, file, err := l.Open(ctx, id)
	if err != nil {
		return false, err
	}
	_ = l.DB.Update(func(tx *store.Tx) error { // else it is read again
		return editScan(tx, id, func(r *scanRecord) { r.Levelled = &scan.Levelled })
	})
	return scan.Levelled, file.Close()
}

// Grid returns the directions of a scan's cells.
func (l *Catalogue) Grid(ctx context.Context, id string) (tzf.Grid, error) {
	scan, file, err := l.Open(ctx, id)
	if err != nil {
		return tzf.Grid{}, err
	}
	return scan.Grid, file.Close()
}

// View relates a scan's preview to its points.
func (l *Catalogue) View(ctx context.Context, id string) (station.View, error) {
	scan, file, err := l.Open(ctx, id)
	if err != nil {
		return station.View{}, err
	}
	defer file.Close()
	size, err := l.previewSize(ctx, id)
	return station.NewView(scan, size.X, size.Y), err
}

func (l *Catalogue) previewSize(ctx context.Context, id string) (image.Point, error) {
	f, err := l.Preview(ctx, id)
	if err != nil {
		return image.Point{}, err
	}
	defer f.Close()
	c, err := jpeg.DecodeConfig(f)
	if pixels := float64(c.Width) * float64(c.Height); err == nil && (pixels == 0 || pixels > maxPreviewPixels) {
		err = errors.New("the preview has an implausible size")
	}
	if err != nil {
		return image.Point{}, l.undecodable(id+".jpg", err)
	}
	return image.Pt(c.Width, c.Height), nil
}

// Picture returns a scan's preview, decoded.
func (l *Catalogue) Picture(ctx context.Context, id string) (*image.Gray, error) {
	if _, err := l.previewSize(ctx, id); err != nil {
		return nil, err
	}
	f, err := l.Preview(ctx, id)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	decoded, err := jpeg.Decode(f)
	if err != nil {
		return nil, l.undecodable(id+".jpg", err)
	}
	grey := image.NewGray(decoded.Bounds())
	draw.Draw(grey, grey.Rect, decoded, image.Point{}, draw.Src)
	return grey, nil
}
