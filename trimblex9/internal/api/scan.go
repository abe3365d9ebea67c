package api

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Mode is a density at which the scanner can scan.
type Mode struct {
	Mode            string  `json:"mode"`
	RangeM          float64 `json:"range_m"`
	AngularStepRad  float64 `json:"angular_step_rad"`
	PointsFullDome  int64   `json:"points_full_dome"`
	FixedSeconds    float64 `json:"fixed_seconds"`
	FullDomeSeconds float64 `json:"full_dome_seconds"`
}

// Project is a project on the scanner.
type Project struct {
	ProjectID string `json:"project_id"`
	Name      string `json:"name"`
	ScanCount int    `json:"scan_count"` // full domes only
}

// ProjectRequest is the body of POST /projects.
type ProjectRequest struct {
	Name string `json:"name"`
}

// ScanKind says what a scan was asked to cover.
type ScanKind string

// The kinds of scan.
const (
	FullDome ScanKind = "full_dome"
	Area     ScanKind = "area"
)

// Scan is a scan on the scanner. Only one that this bridge ran has CreatedAt, Window and Timings.
type Scan struct {
	ScanID       string     `json:"scan_id"`
	ProjectID    string     `json:"project_id"`
	Kind         ScanKind   `json:"kind"`
	Station      int        `json:"station"`
	ParentScanID *string    `json:"parent_scan_id"`
	Mode         string     `json:"mode"`
	Color        bool       `json:"color"`
	PointCount   int64      `json:"point_count"`
	TZFBytes     int64      `json:"tzf_bytes"`
	CreatedAt    *time.Time `json:"created_at,omitempty"`
	Window       *Window    `json:"window,omitempty"`
	Timings      *Timings   `json:"timings,omitempty"`
	Sweep
}

// Sweep says how much of the angles asked for a scan's file covers. It is zero until the bridge has read the file.
type Sweep struct {
	Partial    bool     `json:"partial,omitempty"`
	SweptShare *float64 `json:"swept_share,omitempty"` // 0 to 1
}

// Percent words the share of a sweep that has been read.
func (s Sweep) Percent() string { return fmt.Sprintf("%.0f%%", 100**s.SweptShare) }

// Window is the part of the sphere that an area scan covers.
type Window struct {
	StartHA float64 `json:"start_ha"`
	DeltaHA float64 `json:"delta_ha"`
	StartVA float64 `json:"start_va"`
	DeltaVA float64 `json:"delta_va"`
}

// Timings count from the launch, except SweepS, which is the sweep's own length.
type Timings struct {
	LevelingS      float64 `json:"leveling_s"`
	SweepS         float64 `json:"sweep_s"`
	GeometryReadyS float64 `json:"geometry_ready_s"`
	DoneS          float64 `json:"done_s"`
}

// ScanRequest is the body of POST /scans and of POST /scans/check.
type ScanRequest struct {
	ProjectID string   `json:"project_id"`
	Kind      ScanKind `json:"kind"`
	Mode      string   `json:"mode"`
	Color     bool     `json:"color"`
	Window    *Window  `json:"window,omitempty"`
	Note      string   `json:"note,omitempty"`
}

// Check refuses a request whose shape or angles are wrong.
func (r ScanRequest) Check() error {
	if err := cmp.Or(
		CheckText("project_id", r.ProjectID, 1, 64),
		CheckChoice("kind", r.Kind, FullDome, Area),
		CheckText("note", r.Note, 0, 1000),
	); err != nil {
		return err
	}
	switch w := r.Window; {
	case (w != nil) != (r.Kind == Area):
		return InvalidRequest.Errorf("an area scan needs a window, and a full dome must have none")
	case w == nil:
	case !(0 <= w.StartHA && w.StartHA < 2*math.Pi):
		return InvalidRequest.Errorf("start_ha is %g; it must be in [0, 2π) radians", w.StartHA)
	case !(0 < w.DeltaHA && w.DeltaHA <= 2*math.Pi):
		return InvalidRequest.Errorf("delta_ha is %g; it must be in (0, 2π] radians", w.DeltaHA)
	case !(0 <= w.StartVA && 0 < w.DeltaVA && w.StartVA+w.DeltaVA <= math.Pi+1e-9):
		return InvalidRequest.Errorf("need 0 <= start_va and 0 < delta_va with start_va + delta_va <= π")
	}
	return nil
}

// Box is a rectangle in the pixels of a preview file. X1 < X0 crosses a dome's seam.
type Box struct {
	X0 int `json:"x0"`
	Y0 int `json:"y0"`
	X1 int `json:"x1"`
	Y1 int `json:"y1"`
}

// AimRequest is the body of POST /aim.
type AimRequest struct {
	ReferenceScanID string   `json:"reference_scan_id"`
	Box             Box      `json:"box"`
	MarginRad       *float64 `json:"margin_rad,omitempty"` // 0.009 if absent
}

// Aim is the window that a box of a preview shows.
type Aim struct {
	Window        Window     `json:"window"`
	PreviewSize   [2]int     `json:"preview_size"`
	CellsPerPixel [2]float64 `json:"cells_per_pixel"`
}

// Frame names the coordinates that points are given in.
type Frame string

// The frames of an export.
const (
	ScannerFrame Frame = "scanner"
	ProjectFrame Frame = "project"
	ControlFrame Frame = "control" // east, north and height, as the project's control points have them
)

// ExportRequest is the body of POST /scans/{id}/exports. The first value of each field is its default.
type ExportRequest struct {
	Format    string `json:"format"`          // ply, or another that is written
	Intensity string `json:"intensity"`       // auto, scan, preview or none
	Frame     Frame  `json:"frame,omitempty"` // scanner, project or control
}

// Export describes a point-cloud file.
type Export struct {
	ExportID   string         `json:"export_id"`
	ScanID     string         `json:"scan_id"`
	Format     string         `json:"format"`
	Frame      Frame          `json:"frame"`
	PointCount int64          `json:"point_count"`
	Bytes      int64          `json:"bytes"`
	CRS        string         `json:"crs,omitempty"`
	Pose       *report.Matrix `json:"pose,omitempty"` // that took the points from the scanner's frame to Frame
	BoundsM    Bounds         `json:"bounds_m"`
	Checks     []report.Check `json:"checks"`
}

// Bounds are the corners of the box round a cloud.
type Bounds struct {
	Min [3]float64 `json:"min"`
	Max [3]float64 `json:"max"`
}

// MeasureRequest is the body of POST /scans/{id}/measurements.
type MeasureRequest struct {
	Kind      string   `json:"kind"` // opening
	Box       *Box     `json:"box,omitempty"`
	MarginRad *float64 `json:"margin_rad,omitempty"` // round Box; 0.017 if absent
}

// Measurement is the size of an opening.
type Measurement struct {
	MeasurementID string `json:"measurement_id"`
	ScanID        string `json:"scan_id"`
	Kind          string `json:"kind"`
	report.Opening
	EvidenceURL string `json:"evidence_url"`
	Crop        *Crop  `json:"crop,omitempty"`
	// Corrections are the sizes that a person gave in place of the measured ones, which stay as they were.
	Corrections []Correction `json:"corrections,omitempty"`
}

// Crop describes the part of a scan that was measured.
type Crop struct {
	Box           Box     `json:"box"`
	MarginRad     float64 `json:"margin_rad"`
	Rows          int     `json:"rows"`
	Cols          int     `json:"cols"`
	Points        int     `json:"points"`
	AngleStepMrad float64 `json:"angle_step_mrad"`
}

// NextStation is a proposal of where the tripod goes next.
type NextStation struct {
	report.Proposal
	ScanID      string    `json:"scan_id"`
	ProjectID   string    `json:"project_id"`
	Station     int       `json:"station"`
	ProposedBy  string    `json:"proposed_by"`
	At          time.Time `json:"at"`
	PreviewSize [2]int    `json:"preview_size"`
	ImageURL    string    `json:"image_url"`
	// Spot is the ground at the marker, in the scan's frame. It is absent if the scan saw none there.
	Spot *geom.XY `json:"spot_m,omitempty"`
}

// Coverage says how densely a scan saw its surroundings.
type Coverage struct {
	report.Coverage
	Sweep
}

// SiteMeasurement is a measurement across a project's stations. The body that asks for one is a gauge.Request.
type SiteMeasurement struct {
	MeasurementID string        `json:"measurement_id"`
	ProjectID     string        `json:"project_id"`
	By            string        `json:"by"`
	At            time.Time     `json:"at"`
	Request       gauge.Request `json:"request"`
	report.Gauging
	EvidenceURL string `json:"evidence_url"`
	DXFURL      string `json:"dxf_url,omitempty"`
}
