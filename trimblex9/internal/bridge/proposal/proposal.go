// Package proposal plans the next station, and keeps the picture and sentence that lead the person there.
package proposal

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/stationcache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// registrationWait is how long a plan waits for a running registration, which adds what the other stations saw.
const registrationWait = 20 * time.Second

// Proposals keeps the latest proposal for each scan.
type Proposals struct {
	DB        *store.DB
	Catalogue *catalogue.Catalogue
	Stations  *stationcache.Stations
	Registrar *registrar.Registrar
	// Proposed, if set, hears of each proposal, with the ground at its marker in the scan's frame, or nil.
	Proposed func(api.NextStation, *geom.Vec)
}

var table = store.Table[api.NextStation]{Name: "proposals", Thing: "proposal", Key: func(p *api.NextStation) store.Key {
	return store.Key{ID: p.ScanID, Owner: p.ProjectID, At: p.At}
}}

func pictureID(scanID string) string { return "next-station/" + scanID }

func (s *Proposals) open(
	ctx context.Context,
	scanID string,
) (scan api.Scan, view station.View, st *station.Station, err error) {
	scan, err = s.Catalogue.Scan(ctx, scanID)
	if err == nil {
		view, err = s.Catalogue.View(ctx, scanID)
	}
	if err == nil {
		st, err = s.Stations.Get(ctx, scanID)
	}
	return scan, view, st, err
}

// Subject is what a plan is for: some columns of the preview, or a target of the mission, or else whatever is hidden.
type Subject struct {
	Columns  *[2]int
	TargetID string
}

// Plan ranks the spots for the station after a scan.
func (s *Proposals) Plan(ctx context.Context, scanID string, subject Subject) (none report.Plan, err error) {
	scan, view, st, err := s.open(ctx, scanID)
	if err != nil {
		return none, err
	}
	s.Registrar.Await(ctx, scan.ProjectID, registrationWait)
	latest, err := registrar.Latest(s.DB, scan.ProjectID)
	if err != nil {
		return none, err
	}
	opened, err := s.Registrar.Open(ctx, latest)
	if err != nil {
		return none, err
	}
	if subject.TargetID != "" {
		return s.planFor(opened, scan, view, subject.TargetID)
	}
	plan, err := opened.Next(scanID, st, view, subject.Columns)
	if err != nil {
		return none, api.InvalidRequest.Errorf("%v", err)
	}
	return plan, nil
}

func (s *Proposals) planFor(
	site *survey.Site,
	scan api.Scan,
	view station.View,
	targetID string,
) (none report.Plan, err error) {
	face, err := mission.Face(s.DB, scan.ProjectID, targetID)
	if err != nil {
		return none, err
	}
	plan, err := site.NextFor(scan.ScanID, view, face)
	if err != nil {
		return none, api.Conflict.Errorf("%v", err).WithHint("Plan from a trusted station, or leave target_id out.")
	}
	return plan, nil
}

// Put checks and draws a proposal, in place of the scan's earlier one.
func (s *Proposals) Put(
	ctx context.Context,
	by api.Caller,
	scanID string,
	p report.Proposal,
) (none api.NextStation, err error) {
	scan, view, st, err := s.open(ctx, scanID)
	if err != nil {
		return none, err
	}
	p = normalised(p)
	if err := check(p, view); err != nil {
		return none, err
	}
	preview, err := s.Catalogue.Picture(ctx, scanID)
	if err != nil {
		return none, err
	}
	drawn, distance := diagram.Proposal(preview, view, st, p)
	png := canvas.Fit(drawn, canvas.MaxSide, canvas.PNG)
	p.Marker.DistanceM = distance
	next := api.NextStation{
		Proposal: p, ScanID: scanID, ProjectID: scan.ProjectID, Station: scan.Station, ProposedBy: by.Name, At: api.Now(),
		PreviewSize: [2]int{view.Width, view.Height}, ImageURL: "/v1/scans/" + scanID + "/next-station/image",
	}
	var spot *geom.Vec
	if ground, seen := st.Ground(view.Direction(float64(p.Marker.X), float64(p.Marker.Y))); seen {
		spot = &ground
		next.Spot = &geom.XY{geom.Round(ground.X, 2), geom.Round(ground.Y, 2)}
	}
	if err := s.DB.Update(func(tx *store.Tx) error { return save(tx, next, png.Data) }); err != nil {
		return none, err
	}
	if s.Proposed != nil {
		s.Proposed(next, spot)
	}
	return next, nil
}

func save(tx *store.Tx, next api.NextStation, png []byte) error {
	table.Delete(tx, next.ScanID) // so that it takes the newest place
	table.Put(tx, next)
	store.PutPicture(tx, pictureID(next.ScanID), png)
	tx.Announce("next_station", next)
	entry := fieldlog.Entry{
		Kind:      fieldlog.Note,
		Author:    next.ProposedBy,
		ProjectID: next.ProjectID,
		Refs:      api.Refs{ScanID: next.ScanID},
	}
	entry.Write(tx, "Next station, after station %d: %s", next.Station, next.Note)
	return catalogue.Exists(tx, next.ScanID)
}

// Get returns a scan's proposal.
func Get(r store.Reader, scanID string) (api.NextStation, error) { return table.Get(r, scanID) }

// Image returns the picture of a scan's proposal.
func Image(db *store.DB, scanID string) ([]byte, error) { return db.Picture(pictureID(scanID)) }

// List returns the proposals, newest first.
func List(r store.Reader) ([]api.NextStation, error) {
	return table.List(r, store.Filter{NewestFirst: true})
}

// Ahead returns where in the project frame the tripod is to go next. It is nil once a later station has been
// taken, and if the spot is on no ground or was proposed from a station that is not trusted.
func Ahead(r store.Reader, projectID string, stations []report.Station) (*geom.XY, error) {
	latest, err := table.List(r, store.Filter{Owner: projectID, NewestFirst: true, Limit: 1})
	if len(latest) == 0 || latest[0].Spot == nil {
		return nil, err
	}
	var spot *geom.XY
	for _, st := range stations {
		if st.Station > latest[0].Station {
			return nil, nil
		}
		if st.ScanID == latest[0].ScanID && st.Verdict.Trusted() {
			spot = new(st.Pose().Motion().XY(*latest[0].Spot))
		}
	}
	return spot, nil
}

// Forget removes the proposal of a deleted scan.
func Forget(tx *store.Tx, scanID string) {
	table.Delete(tx, scanID)
	store.PutPicture(tx, pictureID(scanID), nil)
}
