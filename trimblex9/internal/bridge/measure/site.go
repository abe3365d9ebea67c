package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// siteRecord is a measurement, and where the stations that it used then stood.
type siteRecord struct {
	api.SiteMeasurement
	Poses map[int]report.Matrix `json:"poses"`
}

var siteTable = store.Table[siteRecord]{
	Name:  "site_measurements",
	Thing: "measurement",
	Key: func(m *siteRecord) store.Key {
		return store.Key{ID: m.MeasurementID, Owner: m.ProjectID, At: m.At}
	},
}

func posesOf(latest registrar.Snapshot) map[int]report.Matrix {
	poses := map[int]report.Matrix{}
	if latest.State != nil {
		for _, st := range latest.State.Registration.Stations {
			if st.Verdict.Trusted() {
				poses[st.Station] = report.MatrixOf(st.Pose())
			}
		}
	}
	return poses
}

// judged returns the measurement, with a failed check if a station that it used is no longer trusted to be there.
func (m siteRecord) judged(now map[int]report.Matrix) api.SiteMeasurement {
	// A new station moves the others by less, as a rule. The angle is as much at 10 m.
	const shiftM, turnRad = 0.003, 0.0003
	for _, number := range m.Stations {
		if pose, trusted := now[number]; !trusted || !pose.Pose().Near(m.Poses[number].Pose(), shiftM, turnRad) {
			detail := fmt.Sprintf("station %d has been placed anew or lost its trust since; measure again", number)
			m.Checks = append(m.Checks, report.Check{Name: "registration", Detail: detail})
			break
		}
	}
	return m.SiteMeasurement
}

// registrationWait is how long a measurement waits for a running registration, which may add a station to it.
const registrationWait = time.Minute

func drawingID(measurementID string) string { return measurementID + "/dxf" }

// OfSite returns a project's measurements across stations, oldest first.
func OfSite(r store.Reader, projectID string) ([]api.SiteMeasurement, error) {
	records, err := siteTable.List(r, store.Filter{Owner: projectID})
	if err != nil || len(records) == 0 {
		return []api.SiteMeasurement{}, err
	}
	latest, err := registrar.Latest(r, projectID)
	now := posesOf(latest)
	return api.Views(records, func(m siteRecord) api.SiteMeasurement { return m.judged(now) }), err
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
		siteTable.Put(tx, siteRecord{m, posesOf(latest)})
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
