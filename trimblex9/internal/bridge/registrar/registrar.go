// Package registrar registers each project's stations, and answers questions about the result.
package registrar

import (
	"cmp"
	"context"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/stationcache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// Registrar keeps the registrations.
type Registrar struct {
	DB        *store.DB
	Catalogue *catalogue.Catalogue
	Stations  *stationcache.Stations
	Jobs      *job.Runner
	Workers   *worker.Pool
	Retry     time.Duration // between tries while the scanner or the disk fails
	Follower  Follower
}

// Follower keeps something in step with the registrations.
type Follower interface {
	// Carry is part of the change that replaces a registration. The pose takes the old frame into the new;
	// it is nil if nothing links the two.
	Carry(tx *store.Tx, projectID string, pose *geom.Pose) error
	// Rejudge runs after that change, before the registration's job ends.
	Rejudge(ctx context.Context, projectID string) error
}

// Snapshot is a project's latest registration. Before the first, Revision is 0 and State nil.
type Snapshot struct {
	ProjectID string        `json:"project_id"`
	Revision  int           `json:"revision"`
	State     *survey.State `json:"state"`
}

var table = store.Table[Snapshot]{Name: "registrations", Thing: "registration", Key: func(s *Snapshot) store.Key {
	return store.Key{ID: s.ProjectID}
}}

// Latest returns a project's registration.
func Latest(r store.Reader, projectID string) (Snapshot, error) {
	found, err := table.Find(r, projectID)
	if found == nil {
		return Snapshot{ProjectID: projectID}, err
	}
	return *found, nil
}

// registered is Latest for those that cannot do without a registration.
func registered(r store.Reader, projectID string) (Snapshot, error) {
	latest, err := Latest(r, projectID)
	if err == nil && latest.State == nil {
		return latest, Unregistered()
	}
	return latest, err
}

func (s Snapshot) registration() report.Registration {
	if s.State == nil {
		return report.Unregistered()
	}
	return s.State.Registration
}

// registering returns the project's unfinished registration job, or nil.
func registering(r store.Reader, projectID string) (*job.Record, error) {
	live, err := job.Live(r)
	for _, j := range live {
		if j.Kind == api.RegisterJob && j.ProjectID == projectID {
			return &j, nil
		}
	}
	return nil, err
}

// Await returns once no registration of the project is running, or after the limit.
func (s *Registrar) Await(ctx context.Context, projectID string, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_ = s.DB.Await(ctx, func() (bool, error) { // the caller goes on with what there is
		running, err := registering(s.DB, projectID)
		return running == nil, err
	})
}

// Open joins a registration to its trusted stations, leaving out any whose scan has gone.
func (s *Registrar) Open(ctx context.Context, snapshot Snapshot) (*survey.Site, error) {
	return s.open(ctx, snapshot, func(s report.Station) bool { return s.Verdict.Trusted() })
}

func (s *Registrar) open(ctx context.Context, from Snapshot, wanted func(report.Station) bool) (*survey.Site, error) {
	var inputs []survey.Input
	for _, placed := range from.registration().Stations {
		if !wanted(placed) {
			continue
		}
		st, err := s.Stations.Get(ctx, placed.ScanID)
		if api.NotFound.Is(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, survey.Input{Number: placed.Station, ScanID: placed.ScanID, Station: st})
	}
	return survey.NewSite(from.State, inputs), nil
}

// Unregistered is the problem of asking about a project that has no registration.
func Unregistered() error {
	return api.Conflict.Errorf("the project is not registered yet").
		WithHint("Take a full dome, and wait for its registration.")
}

// Face returns the face that a request names.
func (s Snapshot) Face(request api.FaceRequest) (report.Face, error) {
	if request.WallID != "" {
		if s.State == nil {
			return report.Face{}, Unregistered()
		}
		w, ok := s.State.Wall(request.WallID)
		if !ok {
			return report.Face{}, api.InvalidRequest.Errorf("unknown wall_id %.64q", request.WallID).
				WithHint("The registration lists the walls.")
		}
		return w.Face(), nil
	}
	face, ok := request.Ends()
	if !ok {
		return face, api.InvalidRequest.Errorf("give a wall_id, or both from and to as [x, y]")
	}
	if face.ZM == nil {
		face.ZM = s.State.LatestHeight()
	}
	if err := wall.CheckFace(face); err != nil {
		return face, api.InvalidRequest.Errorf("%v", err)
	}
	return face, nil
}

// Cover says how much of a face the trusted stations saw.
func (s *Registrar) Cover(
	ctx context.Context,
	projectID string,
	request api.FaceRequest,
) (none report.FaceCoverage, err error) {
	latest, err := registered(s.DB, projectID)
	if err != nil {
		return none, err
	}
	face, err := latest.Face(request)
	if err != nil {
		return none, err
	}
	opened, err := s.Open(ctx, latest)
	if err != nil {
		return none, err
	}
	return opened.Cover(face)
}

// Station returns the trusted station of a scan. An area scan's is that of its dome.
func (s Snapshot) Station(scan api.Scan) (report.Station, error) {
	if s.State == nil {
		return report.Station{}, Unregistered()
	}
	dome := *cmp.Or(scan.ParentScanID, &scan.ScanID)
	for _, placed := range s.State.Registration.Stations {
		if placed.Verdict.Trusted() && placed.ScanID == dome {
			return placed, nil
		}
	}
	return report.Station{}, api.Conflict.Errorf("station %d has no trusted place in the project frame", scan.Station).
		WithHint("Read the registration for the reason, or export in the scanner's frame.")
}
