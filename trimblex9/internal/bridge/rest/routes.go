package rest

import (
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Who may use a route. A nil list needs no token.
var (
	tokens  = []api.Role{api.Viewer, api.Agent, api.Worker, api.Operator, api.Admin}
	readers = []api.Role{api.Viewer, api.Agent, api.Operator, api.Admin}
	writers = []api.Role{api.Agent, api.Operator, api.Admin}
	people  = []api.Role{api.Operator, api.Admin}
	workers = []api.Role{api.Worker}
)

type route struct {
	pattern string
	who     []api.Role
	action  string // completes "Your role can't"
	handle  handler
}

const (
	ok       = http.StatusOK
	created  = http.StatusCreated
	accepted = http.StatusAccepted
	binary   = "application/octet-stream"
	read     = "read this"
	keep     = "change missions"
	work     = "do a worker's job"
)

func (s *Server) routes() []route {
	return []route{
		{"GET /health", nil, "", get(s.health)},
		{"GET /whoami", tokens, read, get(s.whoami)},
		{"GET /rules", readers, read, get(s.rules)},
		{"GET /status", readers, read, get(s.status)},
		{"GET /events", readers, read, s.events},
		{"GET /log", readers, read, get(s.log)},
		{"POST /log", writers, "write notes", post(created, s.addNote)},

		{"GET /scan-modes", readers, read, get(s.modes)},
		{"GET /projects", readers, read, get(s.projects)},
		{"POST /projects", writers, "create projects", post(created, s.createProject)},
		{"GET /scans", readers, read, get(s.scans)},
		{"POST /scans", writers, "request scans", post(accepted, s.requestScan)},
		{"POST /scans/check", writers, "request scans", take(s.checkScan)},
		{"GET /scans/{id}", readers, read, get(s.scan)},
		{"DELETE /scans/{id}", people, "delete scans", act(s.deleteScan)},
		{"GET /scans/{id}/preview", readers, read, file("image/jpeg", s.preview)},
		{"GET /scans/{id}/tzf", tokens, read, file(binary, s.tzf)},
		{"GET /scans/{id}/view", readers, read, blob(binary, s.view)},
		{"GET /scans/{id}/coverage", readers, read, get(s.coverage)},
		{"GET /scans/{id}/coverage/image", readers, read, png(s.coverageImage)},
		{"POST /aim", readers, "aim", post(ok, s.aim)},

		{"POST /scans/{id}/exports", writers, "export", post(accepted, s.startExport)},
		{"GET /exports/{id}", readers, read, get(s.export)},
		{"GET /exports/{id}/file", readers, read, file(binary, s.exportFile)},
		{"POST /scans/{id}/measurements", writers, "measure", post(accepted, s.startMeasurement)},
		{"GET /measurements/{id}", readers, read, get(s.measurement)},
		{"GET /measurements/{id}/evidence", readers, read, png(s.evidence)},

		{"GET /jobs", readers, read, get(s.jobs)},
		{"GET /jobs/{id}", readers, read, get(s.job)},
		{"POST /jobs/{id}/cancel", writers, "cancel jobs", get(s.cancelJob)},
		{"POST /jobs/{id}/approve", people, "approve scans", post(ok, s.approve)},
		{"GET /grants", readers, read, get(s.grants)},
		{"POST /grants", people, "grant permission", post(created, s.grant)},
		{"DELETE /grants/{id}", people, "revoke permission", act(s.revoke)},

		{"GET /scans/{id}/next-station/plan", readers, read, get(s.planStation)},
		{"PUT /scans/{id}/next-station", writers, "propose stations", post(ok, s.proposeStation)},
		{"GET /scans/{id}/next-station", readers, read, get(s.nextStation)},
		{"GET /scans/{id}/next-station/image", readers, read, png(s.nextStationImage)},
		{"GET /next-stations", readers, read, get(s.nextStations)},

		{"GET /missions", readers, read, get(s.missions)},
		{"GET /projects/{id}/mission", readers, read, get(s.mission)},
		{"PUT /projects/{id}/mission", writers, keep, post(ok, s.setMission)},
		{"POST /projects/{id}/mission/targets", writers, keep, post(ok, s.updateTargets)},
		{"POST /projects/{id}/mission/targets/{target}/ask", writers, keep, get(s.ask)},
		{"GET /projects/{id}/mission/targets/{target}/ask/image", readers, read, png(s.askImage)},
		{"POST /projects/{id}/mission/ready", writers, keep, post(ok, s.ready)},
		{"POST /projects/{id}/mission/sign-off", people, "sign off missions", post(ok, s.signOff)},

		{"GET /projects/{id}/registration", readers, read, get(s.registration)},
		{"POST /projects/{id}/registration", writers, "register", post(accepted, s.register)},
		{"GET /projects/{id}/registration/plan", readers, read, png(s.plan)},
		{"POST /projects/{id}/registration/face", readers, "judge faces", post(ok, s.face)},
		{"GET /projects/{id}/minimap", readers, read, s.minimap},

		{"GET /recipes", readers, read, get(s.recipes)},
		{"GET /recipes/{id}", readers, read, get(s.recipe)},
		{"GET /runs", readers, read, get(s.runs)},
		{"POST /runs", writers, "start runs", post(created, s.startRun)},
		{"POST /runs/check", writers, "start runs", take(s.checkRun)},
		{"GET /runs/{id}", readers, read, get(s.run)},
		{"GET /runs/{id}/recipe", readers, read, get(s.runRecipe)},
		{"POST /runs/{id}/advance", writers, "steer runs", post(ok, s.advance)},
		{"POST /runs/{id}/propose", writers, "steer runs", post(ok, s.propose)},
		{"POST /runs/{id}/cancel", writers, "steer runs", get(s.cancelRun)},

		{"GET /workers", tokens, read, get(s.workers)},
		{"POST /work/claim", workers, work, s.claim},
		{"POST /work/{id}/progress", workers, work, take(s.workProgress)},
		{"GET /work/{id}/merged", workers, work, blob(binary, s.workStation)},
		{"PUT /work/{id}/merged", workers, work, take(s.putWorkStation)},
		{"POST /work/{id}/result", workers, work, take(s.workResult)},
		{"POST /work/{id}/fail", workers, work, take(s.workFailed)},
	}
}
