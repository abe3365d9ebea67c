package rest

import (
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
)

// Who may use a route. A nil list needs no token.
var (
	tokens  = []api.Role{api.Viewer, api.Agent, api.Worker, api.Operator, api.Admin}
	readers = []api.Role{api.Viewer, api.Agent, api.Operator, api.Admin}
	writers = []api.Role{api.Agent, api.Operator, api.Admin}
	people  = []api.Role{api.Operator, api.Admin}
	workers = []api.Role{api.Worker}
)

// endpoint is a route, with who may use it and what it does.
type endpoint struct {
	pattern route.Pattern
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
	steer    = "steer the registration"
	work     = "do a worker's job"
)

func (s *Server) endpoints() []endpoint {
	return []endpoint{
		{route.Health, nil, "", get(s.health)},
		{route.WhoAmI, tokens, read, get(s.whoami)},
		{route.Rules, readers, read, get(s.rules)},
		{route.Status, readers, read, get(s.status)},
		{route.Events, readers, read, s.events},
		{route.Log, readers, read, get(s.log)},
		{route.AddNote, writers, "write notes", post(created, s.addNote)},

		{route.OfferPairing, people, "pair phones", post(created, s.offerPairing)},
		{route.Pair, nil, "", post(created, s.pair)},
		{route.Phones, people, "list phones", get(s.phones)},
		{route.Unpair, readers, "unpair phones", act(s.unpair)},

		{route.Modes, readers, read, get(s.modes)},
		{route.Projects, readers, read, get(s.projects)},
		{route.CreateProject, writers, "create projects", post(created, s.createProject)},
		{route.Scans, readers, read, get(s.scans)},
		{route.StartScan, writers, "request scans", post(accepted, s.requestScan)},
		{route.CheckScan, writers, "request scans", take(s.checkScan)},
		{route.Scan, readers, read, get(s.scan)},
		{route.DeleteScan, people, "delete scans", act(s.deleteScan)},
		{route.Preview, readers, read, file("image/jpeg", s.preview)},
		{route.ScanFile, tokens, read, file(binary, s.tzf)},
		{route.View, readers, read, blob(binary, s.view)},
		{route.Coverage, readers, read, get(s.coverage)},
		{route.CoverageImage, readers, read, png(s.coverageImage)},
		{route.Aim, readers, "aim", post(ok, s.aim)},

		{route.StartExport, writers, "export", post(accepted, s.startExport)},
		{route.Export, readers, read, get(s.export)},
		{route.ExportFile, readers, read, file(binary, s.exportFile)},
		{route.StartMeasurement, writers, "measure", post(accepted, s.startMeasurement)},
		{route.Measurement, readers, read, get(s.measurement)},
		{route.Evidence, readers, read, png(s.evidence)},
		{route.MeasureSite, writers, "measure", post(created, s.measureSite)},
		{route.SiteMeasurements, readers, read, get(s.siteMeasurements)},
		{route.SiteEvidence, readers, read, png(s.siteEvidence)},
		{route.SiteDrawing, readers, read, blob("image/vnd.dxf", s.siteDrawing)},

		{route.Jobs, readers, read, get(s.jobs)},
		{route.Job, readers, read, get(s.job)},
		{route.CancelJob, writers, "cancel jobs", get(s.cancelJob)},
		{route.StopScans, people, "stop every scan", get(s.stopScans)},
		{route.Approve, people, "approve scans", post(ok, s.approve)},
		{route.Grants, readers, read, get(s.grants)},
		{route.Grant, people, "grant permission", post(created, s.grant)},
		{route.Revoke, people, "revoke permission", act(s.revoke)},

		{route.PlanStation, readers, read, get(s.planStation)},
		{route.ProposeStation, writers, "propose stations", post(ok, s.proposeStation)},
		{route.NextStation, readers, read, get(s.nextStation)},
		{route.NextStationImage, readers, read, png(s.nextStationImage)},
		{route.NextStations, readers, read, get(s.nextStations)},

		{route.Missions, readers, read, get(s.missions)},
		{route.Mission, readers, read, get(s.mission)},
		{route.SetMission, writers, keep, post(ok, s.setMission)},
		{route.UpdateTargets, writers, keep, post(ok, s.updateTargets)},
		{route.Ask, writers, keep, get(s.ask)},
		{route.AskImage, readers, read, png(s.askImage)},
		{route.Ready, writers, keep, post(ok, s.ready)},
		{route.SignOff, people, "sign off missions", post(ok, s.signOff)},

		{route.Registration, readers, read, get(s.registration)},
		{route.Register, writers, "register", post(accepted, s.register)},
		{route.SitePlan, readers, read, png(s.plan)},
		{route.Face, readers, "judge faces", post(ok, s.face)},
		{route.Minimap, readers, read, s.minimap},

		{route.Choices, readers, read, get(s.choices)},
		{route.Choose, writers, steer, post(accepted, s.choose)},
		{route.Unchoose, writers, steer, post(accepted, s.unchoose)},
		{route.Places, readers, read, png(s.places)},
		{route.Control, readers, read, get(s.control)},
		{route.SetControl, writers, "set control", post(ok, s.setControl)},
		{route.RemoveControl, writers, "set control", act(s.removeControl)},

		{route.ProjectView, readers, read, file("text/plain", s.projectView)},
		{route.StartHandover, writers, "hand over", post(accepted, s.startHandover)},
		{route.Handover, readers, read, get(s.handover)},
		{route.HandoverFile, readers, read, file(binary, s.handoverFile)},

		{route.Recipes, readers, read, get(s.recipes)},
		{route.Recipe, readers, read, get(s.recipe)},
		{route.Runs, readers, read, get(s.runs)},
		{route.StartRun, writers, "start runs", post(created, s.startRun)},
		{route.CheckRun, writers, "start runs", take(s.checkRun)},
		{route.Run, readers, read, get(s.run)},
		{route.RunRecipe, readers, read, get(s.runRecipe)},
		{route.Advance, writers, "steer runs", post(ok, s.advance)},
		{route.Propose, writers, "steer runs", post(ok, s.propose)},
		{route.CancelRun, writers, "steer runs", get(s.cancelRun)},

		{route.Workers, tokens, read, get(s.workers)},
		{route.ClaimWork, workers, work, s.claim},
		{route.WorkProgress, workers, work, take(s.workProgress)},
		{route.WorkStation, workers, work, blob(binary, s.workStation)},
		{route.PutWorkStation, workers, work, take(s.putWorkStation)},
		{route.WorkResult, workers, work, take(s.workResult)},
		{route.WorkFailed, workers, work, take(s.workFailed)},
	}
}
