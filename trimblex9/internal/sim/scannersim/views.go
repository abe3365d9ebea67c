package scannersim

import (
	"encoding/json"

	"github.com/google/uuid"

	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Passphrase is the simulated scanner's Wi-Fi key, which nothing may pass on.
const Passphrase = "simulated-passphrase"

// firstFileID keeps file ids apart from scan ids.
const firstFileID = 1

var noErrors = []scanner.ErrorItem{{Type: scanner.NoError, ErrorLevel: "Information"}}

// status has the fields that we act on, and those that a real scanner adds.
type status struct {
	scanner.Status
	CurrentTaskID     int             `json:"currentTaskID"`
	CurrentParentUUID string          `json:"currentParentUUID"`
	IMU               json.RawMessage `json:"imuData"`
	Laser             json.RawMessage `json:"laserPointerState"`
	WiFi              json.RawMessage `json:"wifiConfiguration"`
}

func (s *Sim) status(request) reply {
	c := s.conditions
	out := status{
		Status: scanner.Status{
			BatteryLevel: &c.Battery,
			PluggedToAC:  c.PluggedIn,
			Moved:        s.moved,
			ErrorList:    noErrors,
			Leveling:     scanner.Leveling{CompensatorStatus: "on", LevelingStatus: "ok"},
			Storage: &scanner.Storage{
				IsPresent:     new(!c.NoCard),
				FileSystem:    "FAT32",
				TotalSize:     31_900_000_000,
				AvailableSize: &c.FreeBytes,
			},
		},
		CurrentTaskID:     -1,
		CurrentParentUUID: uuid.Nil.String(),
		IMU:               json.RawMessage(`{"confidence":1,"firmwareVersion":"","orientation":0,"timestamp":0}`),
		Laser:             json.RawMessage(`{"laserEnabled":false}`),
		WiFi: json.RawMessage(
			`{"SSID":"SIMULATED-X9","key":"` + Passphrase + `","isFactoryKey":true,` +
				`"securityMode":"wpa2_psk","regionCode":"US","wifiBand":"both"}`,
		),
	}
	level := levelOf(s.tripod)
	out.Leveling.Sighting, out.Leveling.Trunnion = level[0][2], level[1][2]
	if c.CannotLevel {
		out.Leveling.LevelingStatus = "error"
	}
	if s.task != nil {
		out.CurrentTaskID = *s.task.ID
	}
	return ok(out)
}

func (s *Sim) listProjects(request) reply {
	list := make([]scanner.Project, len(s.projects))
	for i, p := range s.projects {
		list[i] = p.Project
		list[i].ID = new(i)
	}
	return ok(list)
}

func (s *Sim) listScans(request) reply {
	list := make([]scanner.Scan, len(s.scans))
	for i := range list {
		list[i] = s.describe(i)
	}
	return ok(list)
}

func (s *Sim) getScan(r request) reply {
	if r.id < 0 || r.id >= len(s.scans) {
		return notFound
	}
	return ok(s.describe(r.id))
}

func (s *Sim) byFile(view func(i int) any) func(request) reply {
	return func(r request) reply {
		if i := r.id - firstFileID; i >= 0 && i < len(s.scans) {
			return ok(view(i))
		}
		return notFound
	}
}

func (s *Sim) describe(i int) scanner.Scan {
	sc := s.scans[i]
	out := scanner.Scan{
		ID:             new(i),
		UUID:           sc.uuid,
		Mode:           sc.request.Mode,
		LevelingStatus: "ok",
		FileID:         new(i + firstFileID),
		File: scanner.File{
			ID:         i + firstFileID,
			Name:       sc.name,
			Size:       int64(len(sc.tzf)),
			Points:     &sc.points,
			Downloaded: new(false),
		},
		Image: scanner.Image{ColorMode: sc.request.ColorMode},
	}
	if sc.request.ColorMode == scanner.ColorOn {
		out.Image.Count = 30
	}
	return out
}

func (s *Sim) listTasks(request) reply {
	if s.task == nil {
		return ok([]scanner.Task{})
	}
	return ok([]scanner.Task{s.task.Task})
}

// echo adds the defaults that the scanner does.
func echo(r scanner.Request) json.RawMessage {
	if r.Window == nil {
		r.Window = &scanner.Window{StartHA: -1, StartVA: -1}
	}
	text, _ := json.Marshal(struct { // it came from JSON
		scanner.Request
		AutoLeveling bool `json:"autoLeveling"`
	}{r, true})
	return text
}
