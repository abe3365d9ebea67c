package measure

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
)

var siteTable = store.Table[api.SiteMeasurement]{
	Name:  "site_measurements",
	Thing: "measurement",
	Key: func(m *api.SiteMeasurement) store.Key {
		return store.Key{ID: m.MeasurementID, Owner: m.ProjectID, At: m.At}
	},
}

// registrationWait is how long a measurement waits for a running registration, which may add a station to it.
const registrationWait = time.Minute

func drawingID(measurementID string) string { return measurementID + "/dxf" }

// OfSite returns a project's measurements across stations, oldest first.
func OfSite(r store.Reader, projectID string) ([]api.SiteMeasurement, error) {
	return siteTable.List(r, store.Filter{Owner: projectID})
}

// SiteEvidence returns the picture of a measurement across stations.
func SiteEvidence(db *store.DB, id string) ([]byte, error) {
	if _, err := siteTable.Get(db, id); err != nil {
		return nil, err
	}
	return db.Picture(id)
}

// SiteDrawing returns the DXF of a section or an elevation.
func SiteDrawing(db *store.DB, id string) ([]byte, error) {
	m, err := siteTable.Get(db, id)
	if err != nil || m.DXFURL == "" {
		return nil, cmp.Or[error](err, api.NoSuch("drawing", id))
	}
	return db.Picture(drawingID(id))
}

// MeasureSite measures a project's trusted stations. The result replaces that of the same request, if there is one.
func (s *Measurements) MeasureSite(
	ctx context.Context,
	by api.Caller,
	projectID string,
	request gauge.Request,
) (api.SiteMeasurement, error) {
	result, revision, err := s.gauge(ctx, projectID, request)
	if refusal, refused := errors.AsType[gauge.Refusal](err); refused {
		return api.SiteMeasurement{}, api.InvalidRequest.Errorf("%v", refusal)
	}
	if err != nil {
		return api.SiteMeasurement{}, err
	}
	m := api.SiteMeasurement{
		MeasurementID: api.NewID("msr"),
		ProjectID:     projectID,
		By:            by.Name,
		At:            api.Now(),
		Request:       request,
		Gauging:       result.Gauging,
	}
	path := "/v1/site-measurements/" + m.MeasurementID
	m.EvidenceURL = path + "/evidence"
	if result.DXF != nil {
		m.DXFURL = path + "/dxf"
	}
	return m, s.DB.Update(func(tx *store.Tx) error {
		latest, err := registrar.Latest(tx, projectID)
		if err != nil || latest.Revision != revision {
			return cmp.Or[error](err, api.Conflict.Errorf("the registration changed meanwhile").WithHint("Measure again."))
		}
		err = forgetSite(tx, projectID, func(old api.SiteMeasurement) bool { return reflect.DeepEqual(old.Request, request) })
		siteTable.Put(tx, m)
		store.PutPicture(tx, m.MeasurementID, result.Evidence.Data)
		store.PutPicture(tx, drawingID(m.MeasurementID), result.DXF)
		entry := fieldlog.Entry{Kind: fieldlog.Measure, Author: by.Name, ProjectID: projectID}
		entry.Refs.MeasurementID = m.MeasurementID
		entry.Write(tx, "%s. %s", m.Title, strings.Join(m.Lines(), " "))
		return errors.Join(err, s.Measured(tx, projectID))
	})
}

// gauge also returns the revision of the registration that it measured.
func (s *Measurements) gauge(
	ctx context.Context,
	projectID string,
	request gauge.Request,
) (none gauge.Result, revision int, err error) {
	if err := cmp.Or(request.Check(), s.Catalogue.Known(ctx, projectID)); err != nil {
		return none, 0, err
	}
	s.Registrar.Await(ctx, projectID, registrationWait)
	latest, err := registrar.Latest(s.DB, projectID)
	if err != nil || latest.State == nil {
		return none, 0, cmp.Or(err, registrar.Unregistered())
	}
	const peakBytes = 128 << 20
	release, err := budget.Take(ctx, peakBytes)
	if err != nil {
		return none, 0, err
	}
	defer release()
	site := gauge.Survey{
		Registration: latest.State.Registration,
		Open:         s.Catalogue.Source,
		Prepared:     s.Registrar.Stations.Get,
	}
	result, err := site.Measure(ctx, request)
	return result, latest.Revision, err
}

func forgetSite(tx *store.Tx, projectID string, match func(api.SiteMeasurement) bool) error {
	all, err := OfSite(tx, projectID)
	for _, m := range all {
		if match(m) {
			siteTable.Delete(tx, m.MeasurementID)
			store.PutPicture(tx, m.MeasurementID, nil)
			store.PutPicture(tx, drawingID(m.MeasurementID), nil)
		}
	}
	return err
}

// ForgetStation removes the measurements across stations that used a deleted dome.
func ForgetStation(tx *store.Tx, scan api.Scan) error {
	return forgetSite(tx, scan.ProjectID, func(m api.SiteMeasurement) bool {
		return scan.Kind == api.FullDome && slices.Contains(m.Stations, scan.Station)
	})
}
