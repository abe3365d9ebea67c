package scanner

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// Status is the part of the scanner's status that we act on. Firmware may omit any field.
type Status struct {
	BatteryLevel *float64 `json:"batteryLevel"` // percent
	PluggedToAC  bool     `json:"pluggedToAC"`
	// Moved is relative to the last scan only.
	Moved     bool        `json:"instrumentMovedSinceLastScan"`
	ErrorList []ErrorItem `json:"errorList"`
	Leveling  Leveling    `json:"leveling"`
	Storage   *Storage    `json:"storage"`
}

// Leveling has the two tilt readings in radians.
type Leveling struct {
	CompensatorStatus string  `json:"compensatorStatus"`
	LevelingStatus    string  `json:"levelingStatus"`
	Sighting          float64 `json:"sighting"`
	Trunnion          float64 `json:"trunnion"`
}

// Storage is the scanner's card. Sizes are bytes.
type Storage struct {
	IsPresent     *bool  `json:"isPresent"`
	IsReadOnly    bool   `json:"isReadOnly"`
	FileSystem    string `json:"fileSystem"`
	TotalSize     int64  `json:"totalSize"`
	AvailableSize *int64 `json:"availableSize"`
}

// ErrorItem is one of the scanner's errors. A healthy scanner lists one of type NoError.
type ErrorItem struct {
	Type        string `json:"type"`
	ErrorLevel  string `json:"errorLevel"`
	Description string `json:"description"`
}

// NoError is the type of the item that says that all is well.
const NoError = "NoError"

// Project is a folder of scans. Its ID is a list position, which each delete shifts.
type Project struct {
	ID          *int   `json:"id"`
	Name        string `json:"projectName"`
	UUID        string `json:"projectUUID"`
	NextStation int    `json:"nextProjectScanID"`
}

// Scan is a filed scan. ID and FileID are list positions, and need not be equal.
type Scan struct {
	ID             *int   `json:"id"`
	UUID           string `json:"scanUUID"`
	Mode           string `json:"scanMode"`
	LevelingStatus string `json:"levelingStatus"`
	FileID         *int   `json:"tzfId"`
	File           File   `json:"tzf"`
	Image          Image  `json:"image"`
}

// File is a scan's .tzf.
type File struct {
	ID         int    `json:"id"`
	Name       string `json:"file"` // "barn/2.tzf" for station 2, "barn/2_1.tzf" for its first area scan
	Size       int64  `json:"fileSize"`
	Points     *int64 `json:"nbPoints"`
	Downloaded *bool  `json:"downloaded"`
}

// Project returns the name of the project that the file is in, or "".
func (f File) Project() string {
	if project, _, found := strings.Cut(f.Name, "/"); found {
		return project
	}
	return ""
}

// Place reads the file's name: "2.tzf" is station 2's FullDome, and "2_1.tzf" its first AreaScan.
func (f File) Place() (station int, scanType string) {
	number, _, isArea := strings.Cut(strings.TrimSuffix(path.Base(f.Name), ".tzf"), "_")
	station, err := strconv.Atoi(number)
	if isArea || err != nil {
		return station, AreaScan
	}
	return station, FullDome
}

// Image describes a scan's colour photos.
type Image struct {
	ColorMode string `json:"colorMode"`
	Count     int    `json:"nbImages"`
}

// Mode is a scan density.
type Mode struct {
	Name         string  `json:"scanMode"`
	Range        float64 `json:"range"` // metres
	Points       int64   `json:"nbPoints"`
	FileSize     int64   `json:"fileSize"`
	ScanTime     float64 `json:"scanTime"` // seconds
	Spacing      float64 `json:"spacing"`  // radians
	EDMFrequency float64 `json:"edmFrequency"`
	AreaScanTime struct {
		AcquisitionTime float64 `json:"acquisitionTime"`
		ConstantTime    float64 `json:"constantTime"`
	} `json:"areaScanTime"`
}

// Values of a Request.
const (
	FullDome = "FullDome"
	AreaScan = "AreaScan"
	ColorOn  = "ON"
	ColorOff = "OFF"
)

// Request asks for a scan.
type Request struct {
	Mode        string `json:"scanMode"`
	ProjectName string `json:"projectName"`
	ProjectUUID string `json:"projectUUID"`
	Type        string `json:"scanType"`
	FastMode    bool   `json:"fastMode"`
	ColorMode   string `json:"colorMode"`
	*Window            // of an area scan
}

// Window is the angles of an area scan, in radians.
type Window struct {
	StartHA float64 `json:"startHA"`
	DeltaHA float64 `json:"deltaHA"`
	StartVA float64 `json:"startVA"`
	DeltaVA float64 `json:"deltaVA"`
}

// NewRequest asks for a full dome, or for an area if there is a window.
func NewRequest(project Project, mode string, color bool, window *Window) Request {
	r := Request{
		Mode:        mode,
		ProjectName: project.Name,
		ProjectUUID: project.UUID,
		Type:        FullDome,
		ColorMode:   ColorOff,
		Window:      window,
	}
	if color {
		r.ColorMode = ColorOn
	}
	if window != nil {
		r.Type = AreaScan
	}
	return r
}

// Task is something that the scanner is doing. A finished one leaves the list.
type Task struct {
	ID   *int   `json:"id"`
	UUID string `json:"taskUUID"`
	Type string `json:"type"`
	// State is "running" once the scanner has levelled itself.
	State string `json:"state"`
	// Share runs from 0 to 1, and does so again for the colour photos.
	Share      *float64 `json:"percentage"`
	ExitResult string   `json:"exitResult"`
	File       string   `json:"file"` // the bare name, once the scan is filed
	ScanID     *int     `json:"scanID"`
	// Echo is the request that the scanner really adopted.
	Echo json.RawMessage `json:"scanRequest,omitempty"`
}

func (t Task) String() string { return fmt.Sprintf("%s %s (%s)", t.Type, t.UUID, t.State) }

// Done returns Share within 0 to 1, and 0 if it is absent.
func (t Task) Done() float64 {
	if t.Share == nil {
		return 0
	}
	return min(max(*t.Share, 0), 1)
}

// Adopted returns as much of the echo as can be read.
func (t Task) Adopted() (r Request) {
	_ = json.Unmarshal(t.Echo, &r)
	return r
}
