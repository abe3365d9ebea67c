package registrar

import (
	"errors"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// controlRecord is a project's control points. They are fitted afresh whenever they are used.
type controlRecord struct {
	ProjectID string          `json:"project_id"`
	Points    []control.Point `json:"points"`
	CRS       string          `json:"crs,omitempty"`
	By        string          `json:"by"`
}

var controlTable = store.Table[controlRecord]{
	Name:  "controls",
	Thing: "control",
	Key:   func(c *controlRecord) store.Key { return store.Key{ID: c.ProjectID} },
}

func (c controlRecord) fit(registration report.Registration) api.Control {
	fit, err := control.Fit(c.Points, registration, c.CRS)
	if err != nil {
		return api.Control{Verdict: api.NotFitted, Summary: err.Error(), GivenBy: c.By}
	}
	return api.Control{Verdict: fit.Verdict, Summary: fit.Summary, GivenBy: c.By, Control: fit}
}

// ControlOf returns a project's control fitted to its latest registration, which is read only if there is control.
func ControlOf(r store.Reader, projectID string) (api.Control, error) {
	if _, err := controlTable.Get(r, projectID); err != nil {
		return api.Control{}, err
	}
	latest, err := Latest(r, projectID)
	if err != nil {
		return api.Control{}, err
	}
	return latest.Control(r)
}

// Control returns a project's control, fitted to a registration.
func (s Snapshot) Control(r store.Reader) (api.Control, error) {
	c, err := controlTable.Get(r, s.ProjectID)
	if api.NotFound.Is(err) {
		return api.Control{}, api.NoSuch("control", s.ProjectID).WithHint("Give the project its control points first.")
	}
	return c.fit(s.registration()), err
}

// SetControl gives a project its control points, which may come before the stations that they name.
// A list that does not fit never replaces one that does.
func SetControl(tx *store.Tx, by api.Caller, projectID string, request api.ControlRequest) (api.Control, error) {
	points, err := controlPoints(request)
	if err != nil {
		return api.Control{}, api.InvalidRequest.Errorf("%v", err)
	}
	latest, err := Latest(tx, projectID)
	if err != nil {
		return api.Control{}, err
	}
	c := controlRecord{ProjectID: projectID, Points: points, CRS: request.CRS, By: by.Name}
	fitted := c.fit(latest.registration())
	if old, _ := latest.Control(tx); old.Control != nil && fitted.Control == nil {
		return api.Control{}, api.Conflict.Errorf("%s", fitted.Summary).
			WithHint("The project keeps the control that it had. To replace it all the same, remove that first.")
	}
	controlTable.Put(tx, c)
	logEntry(by.Name, projectID).Write(tx, "Gave %d control points: %s", len(points), fitted.Summary)
	return fitted, announce(tx, projectID)
}

func controlPoints(request api.ControlRequest) ([]control.Point, error) {
	if _, err := control.System(request.CRS); err != nil {
		return nil, err
	}
	if (request.CSV == "") == (request.Points == nil) {
		return nil, errors.New("give either points or csv")
	}
	if request.CSV != "" {
		return control.Parse(strings.NewReader(request.CSV))
	}
	return request.Points, control.Validate(request.Points)
}

// RemoveControl takes a project's control points away.
func RemoveControl(tx *store.Tx, by api.Caller, projectID string) error {
	if _, err := controlTable.Get(tx, projectID); err != nil {
		return err
	}
	controlTable.Delete(tx, projectID)
	logEntry(by.Name, projectID).Write(tx, "Removed the control points")
	return announce(tx, projectID)
}

// carryControl moves the points that were given in the project frame into a new frame.
// With no link to it they are dropped, since they would name other places.
func carryControl(tx *store.Tx, projectID string, link *geom.Pose) error {
	c, err := controlTable.Find(tx, projectID)
	if c == nil {
		return err
	}
	var kept []control.Point
	for _, p := range c.Points {
		if p.Project != nil && link == nil {
			logEntry("", projectID).Write(tx, "Control point %s must be given again: its frame is gone", p.Name)
			continue
		}
		if p.Project != nil {
			moved := link.Motion().Point(geom.Vec{X: p.Project[0], Y: p.Project[1], Z: p.Project[2]})
			p.Project = &[3]float64{moved.X, moved.Y, moved.Z}
		}
		kept = append(kept, p)
	}
	c.Points = kept
	controlTable.Put(tx, *c)
	return nil
}

// noteControl adds the fit to a registration, and says so if it is anything but good.
func noteControl(r store.Reader, registration *report.Registration) error {
	c, err := controlTable.Find(r, registration.ProjectID)
	if c == nil {
		return err
	}
	fitted := c.fit(*registration)
	registration.Control = fitted.Control
	if fitted.Verdict != report.ControlAgrees {
		registration.Summary += " Control: " + fitted.Summary
	}
	return nil
}
