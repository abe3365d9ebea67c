package registrar

import (
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Describe returns a project's registration as the API gives it.
func Describe(r store.Reader, projectID string) (report.Registration, error) {
	// The job is read first, so that a reply without one never shows the registration from before it.
	running, jobErr := registering(r, projectID)
	latest, err := Latest(r, projectID)
	registration := latest.registration()
	registration.ProjectID = projectID
	registration.PlanURL = "/v1/projects/" + projectID + "/registration/plan"
	domes, listErr := catalogue.Domes(r, projectID)
	notePartial(&registration, domes)
	if running != nil {
		registration.RegisteringJobID = &running.JobID
	} else {
		noteUnregistered(&registration, domes)
	}
	controlErr := noteControl(r, &registration)
	return registration, errors.Join(jobErr, err, listErr, controlErr)
}

// notePartial marks the stations whose sweep was cut short. Their poses may be good, but they saw less.
func notePartial(r *report.Registration, domes []api.Scan) {
	for _, dome := range domes {
		i := slices.IndexFunc(r.Stations, func(s report.Station) bool { return s.ScanID == dome.ScanID })
		if i < 0 || !dome.Partial {
			continue
		}
		what := "a partial scan, with " + dome.Percent() + " of its sweep"
		r.Stations[i].Reasons = append(r.Stations[i].Reasons, "it is "+what)
		r.Summary += fmt.Sprintf(" Station %d is %s.", dome.Station, what)
	}
}

// noteUnregistered owns up to domes that were taken without the bridge, as nothing
// registers those unasked.
func noteUnregistered(r *report.Registration, domes []api.Scan) {
	left := slices.DeleteFunc(domes, func(dome api.Scan) bool {
		return slices.ContainsFunc(r.Stations, func(s report.Station) bool { return s.ScanID == dome.ScanID })
	})
	if len(left) == 0 {
		return
	}
	if len(r.Stations) == 0 {
		r.Summary = "Not registered yet."
	}
	r.Summary += fmt.Sprintf(
		" Full domes on the scanner that are left out: %d. Register the project to add them.",
		len(left),
	)
}
