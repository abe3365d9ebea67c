// Package instrument is the scanner as the bridge's API speaks of it:
// UUIDs in place of numbers, and problems for errors.
package instrument

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/coalesce"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Instrument is one scanner.
type Instrument struct {
	client  *scanner.Client
	workers *lifetime.Group
	fresh   time.Duration // how long a reading serves Recent

	last       atomic.Pointer[reading]
	refreshing atomic.Bool
	asking     coalesce.Group[api.Readings]
}

// New returns the scanner whose API is at base. It connects only when used.
func New(base, lockPath string, poll time.Duration, c *lifetime.Group) *Instrument {
	return &Instrument{client: scanner.New(base, lockPath), workers: c, fresh: poll / 2}
}

// explain turns an error of the scanner's into a problem. It leaves alone those of a context or of our own files.
func explain(err error) error {
	_, ofFile := errors.AsType[*fs.PathError](err)
	if err == nil || ofFile || errors.Is(err, context.Canceled) {
		return err
	}
	if busy, ok := errors.AsType[*scanner.BusyError](err); ok {
		return api.ScannerBusy.Errorf("it is running %s", busy.Tasks[0]).WithHint("Wait for that task to end.")
	}
	if errors.Is(err, scanner.ErrNoTurn) {
		return api.ScannerBusy.Errorf("%v", err)
	}
	if missing, ok := errors.AsType[scanner.NotFoundError](err); ok {
		return api.NoSuch(missing.Kind, missing.UUID)
	}
	refusal, refused := errors.AsType[*httplink.StatusError](err)
	switch {
	case !refused:
		return api.ScannerDisconnected.Errorf("%v", err).WithHint("Check that the scanner is on, and its cable or Wi-Fi.")
	case refusal.Status == http.StatusConflict:
		return api.ScannerBusy.Errorf("%.200s", refusal.Body)
	}
	problem := api.ScannerError.Errorf("%.200s", refusal.Body)
	problem.Title += fmt.Sprintf(" (%d)", refusal.Status)
	return problem
}

// Modes lists the scan modes.
func (x *Instrument) Modes(ctx context.Context) ([]api.Mode, error) {
	modes, err := x.client.Modes(ctx)
	return api.Views(modes, func(m scanner.Mode) api.Mode {
		return api.Mode{
			Mode: m.Name, RangeM: m.Range, AngularStepRad: m.Spacing, PointsFullDome: m.Points,
			FixedSeconds: m.AreaScanTime.ConstantTime, FullDomeSeconds: m.ScanTime,
		}
	}), explain(err)
}

// CheckModes refuses a mode that the scanner does not have.
func (x *Instrument) CheckModes(ctx context.Context, wanted ...string) error {
	modes, err := x.Modes(ctx)
	for _, mode := range wanted {
		if err == nil {
			err = api.CheckChoice("mode", mode, api.Views(modes, func(m api.Mode) string { return m.Mode })...)
		}
	}
	return err
}

// CreateProject makes a project with a new UUID.
func (x *Instrument) CreateProject(ctx context.Context, name string) (api.Project, error) {
	if err := scanner.CheckProjectName(name); err != nil {
		return api.Project{}, api.InvalidRequest.Errorf("%v", err)
	}
	id := uuid.NewString()
	_, err := x.client.CreateProject(ctx, name, id)
	if errors.Is(err, scanner.ErrProjectExists) {
		return api.Project{}, api.Conflict.Errorf("a project named %q already exists", name)
	}
	return api.Project{ProjectID: id, Name: name}, explain(err)
}

// Delete removes a scan from an idle scanner, and verifies that it has gone.
func (x *Instrument) Delete(ctx context.Context, scanID string) error {
	_, err := x.client.DeleteScan(ctx, scanID)
	if _, away := errors.AsType[*httplink.Unreachable](err); !away && api.ScannerDisconnected.Is(explain(err)) {
		return api.Conflict.Errorf("%v", err)
	}
	return explain(err)
}

// DownloadScan copies a scan's .tzf, and fails unless it is whole.
func (x *Instrument) DownloadScan(ctx context.Context, scanID string, w scanner.Sink) error {
	return x.download(ctx, scanID, scanner.Points, w)
}

// DownloadPreview copies a scan's JPEG.
func (x *Instrument) DownloadPreview(ctx context.Context, scanID string, w scanner.Sink) error {
	return x.download(ctx, scanID, scanner.Preview, w)
}

func (x *Instrument) download(ctx context.Context, scanID string, part scanner.Part, w scanner.Sink) error {
	file, err := x.client.FileOf(ctx, scanID)
	if err == nil {
		_, err = x.client.Download(ctx, file, part, w)
	}
	if refusal, ok := errors.AsType[*httplink.StatusError](err); ok && refusal.Status == http.StatusNotFound {
		return api.NoSuch("scan "+string(part), scanID)
	}
	return explain(err)
}
