// Package route names the routes of the bridge's HTTP API, for its server and its clients alike.
package route

import "strings"

// Pattern is a method and a path below /v1, in which each {name} stands for one id.
type Pattern string

// Split returns the method and the path.
func (p Pattern) Split() (method, path string) {
	method, path, _ = strings.Cut(string(p), " ")
	return method, path
}

// The bridge itself.
const (
	Health  Pattern = "GET /health"
	WhoAmI  Pattern = "GET /whoami"
	Rules   Pattern = "GET /rules"
	Status  Pattern = "GET /status"
	Events  Pattern = "GET /events"
	Log     Pattern = "GET /log"
	AddNote Pattern = "POST /log"
)

// Paired phones.
const (
	OfferPairing Pattern = "POST /pairings"
	Pair         Pattern = "POST /phones"
	Phones       Pattern = "GET /phones"
	Unpair       Pattern = "DELETE /phones/{id}"
)

// Projects and scans.
const (
	Modes         Pattern = "GET /scan-modes"
	Projects      Pattern = "GET /projects"
	CreateProject Pattern = "POST /projects"
	Scans         Pattern = "GET /scans"
	StartScan     Pattern = "POST /scans"
	CheckScan     Pattern = "POST /scans/check"
	Scan          Pattern = "GET /scans/{id}"
	DeleteScan    Pattern = "DELETE /scans/{id}"
	Preview       Pattern = "GET /scans/{id}/preview"
	ScanFile      Pattern = "GET /scans/{id}/tzf"
	View          Pattern = "GET /scans/{id}/view"
	Coverage      Pattern = "GET /scans/{id}/coverage"
	CoverageImage Pattern = "GET /scans/{id}/coverage/image"
	Aim           Pattern = "POST /aim"
)

// Exports and measurements.
const (
	StartExport      Pattern = "POST /scans/{id}/exports"
	Export           Pattern = "GET /exports/{id}"
	ExportFile       Pattern = "GET /exports/{id}/file"
	StartMeasurement Pattern = "POST /scans/{id}/measurements"
	Measurement      Pattern = "GET /measurements/{id}"
	Evidence         Pattern = "GET /measurements/{id}/evidence"
)

// Measurements of a registered site.
const (
	MeasureSite      Pattern = "POST /projects/{id}/measurements"
	SiteMeasurements Pattern = "GET /projects/{id}/measurements"
	SiteEvidence     Pattern = "GET /site-measurements/{id}/evidence"
	SiteDrawing      Pattern = "GET /site-measurements/{id}/dxf"
)

// Jobs, and the permission to scan.
const (
	Jobs      Pattern = "GET /jobs"
	Job       Pattern = "GET /jobs/{id}"
	CancelJob Pattern = "POST /jobs/{id}/cancel"
	StopScans Pattern = "POST /scans/stop"
	Approve   Pattern = "POST /jobs/{id}/approve"
	Grants    Pattern = "GET /grants"
	Grant     Pattern = "POST /grants"
	Revoke    Pattern = "DELETE /grants/{id}"
)

// Where the tripod goes next.
const (
	PlanStation      Pattern = "GET /scans/{id}/next-station/plan"
	ProposeStation   Pattern = "PUT /scans/{id}/next-station"
	NextStation      Pattern = "GET /scans/{id}/next-station"
	NextStationImage Pattern = "GET /scans/{id}/next-station/image"
	NextStations     Pattern = "GET /next-stations"
)

// Missions.
const (
	Missions      Pattern = "GET /missions"
	Mission       Pattern = "GET /projects/{id}/mission"
	SetMission    Pattern = "PUT /projects/{id}/mission"
	UpdateTargets Pattern = "POST /projects/{id}/mission/targets"
	Ask           Pattern = "POST /projects/{id}/mission/targets/{target}/ask"
	AskImage      Pattern = "GET /projects/{id}/mission/targets/{target}/ask/image"
	Ready         Pattern = "POST /projects/{id}/mission/ready"
	SignOff       Pattern = "POST /projects/{id}/mission/sign-off"
)

// The registration.
const (
	Registration Pattern = "GET /projects/{id}/registration"
	Register     Pattern = "POST /projects/{id}/registration"
	SitePlan     Pattern = "GET /projects/{id}/registration/plan"
	Face         Pattern = "POST /projects/{id}/registration/face"
	Minimap      Pattern = "GET /projects/{id}/minimap"
)

// Steering the registration, and fitting it to control points.
const (
	Choices       Pattern = "GET /projects/{id}/registration/choices"
	Choose        Pattern = "POST /projects/{id}/registration/choices"
	Unchoose      Pattern = "DELETE /projects/{id}/registration/choices/{choice}"
	Places        Pattern = "GET /projects/{id}/registration/stations/{station}/places"
	Control       Pattern = "GET /projects/{id}/control"
	SetControl    Pattern = "PUT /projects/{id}/control"
	RemoveControl Pattern = "DELETE /projects/{id}/control"
)

// What the client is given.
const (
	ProjectView   Pattern = "GET /projects/{id}/view"
	StartHandover Pattern = "POST /projects/{id}/handover"
	Handover      Pattern = "GET /projects/{id}/handover"
	HandoverFile  Pattern = "GET /projects/{id}/handover/{handover}/{name}"
)

// Recipes and their runs.
const (
	Recipes   Pattern = "GET /recipes"
	Recipe    Pattern = "GET /recipes/{id}"
	Runs      Pattern = "GET /runs"
	StartRun  Pattern = "POST /runs"
	CheckRun  Pattern = "POST /runs/check"
	Run       Pattern = "GET /runs/{id}"
	RunRecipe Pattern = "GET /runs/{id}/recipe"
	Advance   Pattern = "POST /runs/{id}/advance"
	Propose   Pattern = "POST /runs/{id}/propose"
	CancelRun Pattern = "POST /runs/{id}/cancel"
)

// Workers.
const (
	Workers        Pattern = "GET /workers"
	ClaimWork      Pattern = "POST /work/claim"
	WorkProgress   Pattern = "POST /work/{id}/progress"
	WorkStation    Pattern = "GET /work/{id}/merged"
	PutWorkStation Pattern = "PUT /work/{id}/merged"
	WorkResult     Pattern = "POST /work/{id}/result"
	WorkFailed     Pattern = "POST /work/{id}/fail"
)
