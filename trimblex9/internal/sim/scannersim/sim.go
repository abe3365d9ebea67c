// Package scannersim is a Trimble X9 in software: its REST API with the quirks
// seen on a real one, its timeline, and a world to scan.
//
// The quirks:
//
//  1. A scan request that cannot be parsed starts a default colour dome.
//  2. Unless a project's name and UUID both match, the scan lands in the last project used.
//  3. Ids are list positions, and a scan's file id is not its id.
//  4. A cancelled task stays listed for 13 s.
//  5. A sweep that is cancelled midway is filed, when its task clears.
//  6. A finished sweep is filed before its task ends.
//  7. Progress starts again for the colour photos.
//  8. A short task follows a colour scan, after a gap.
//  9. An area scan is filed under the project's latest station.
//  10. An area may cross the seam.
//  11. "Moved" is relative to the last scan only.
package scannersim

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/google/uuid"

	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// Options describe a simulator. Zero values take the defaults.
type Options struct {
	World   *world.World // the furnished room
	Speed   float64      // 10: how many times faster than the real scanner
	Density float64      // 0.25: beams along each axis, as a share of the real scanner's
	Empty   bool         // start with no project, instead of one that holds a dome
}

// Conditions are what can be changed while the simulator runs.
type Conditions struct {
	Speed float64 `json:"speed"` // 0 stops the clock
	// HoldAt stops a scan in the middle of that phase until it is changed, or the scan is cancelled.
	HoldAt Phase `json:"hold_at"`

	Battery      float64 `json:"battery"` // percent
	PluggedIn    bool    `json:"plugged_in"`
	NoCard       bool    `json:"no_card"`
	FreeBytes    int64   `json:"free_bytes"`
	CannotLevel  bool    `json:"cannot_level"`
	Offline      bool    `json:"offline"`       // every connection is dropped
	IgnoreScan   bool    `json:"ignore_scan"`   // quirk 1, whatever the request
	LoseLaunch   bool    `json:"lose_launch"`   // a launch starts, and its reply is dropped
	RefuseCancel bool    `json:"refuse_cancel"` // with status 500
	IgnoreDelete bool    `json:"ignore_delete"` // status 200, and nothing goes
	CutDownload  bool    `json:"cut_download"`  // the connection drops halfway
	ShortFile    bool    `json:"short_file"`    // half a file is served as if it were all
}

// Sim is one simulated scanner. It is an http.Handler for the API below Prefix.
type Sim struct {
	options Options
	routes  *http.ServeMux
	prepare sync.Once
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	conditions Conditions
	changed    chan struct{} // closed and replaced when the conditions change
	tripod     world.Tripod
	moved      bool
	projects   []*project
	current    *project // the one last used
	scans      []*scan
	task       *task
	tasks      int // how many there have been
	launches   int
}

type project struct {
	scanner.Project
	areas map[int]int // how many, by station
}

type scan struct {
	uuid, name string
	project    *project
	request    scanner.Request
	tripod     world.Tripod
	recording
}

// New returns an idle scanner at its world's first spot.
func New(options Options) *Sim {
	if options.World == nil {
		options.World = world.Room()
	}
	options.Density = cmp.Or(options.Density, 0.25)
	s := &Sim{options: options, changed: make(chan struct{}), tripod: firstTripod(options.World)}
	s.conditions = Conditions{Speed: cmp.Or(options.Speed, 10), Battery: 87, FreeBytes: 18_200_000_000}
	s.life, s.end = context.WithCancel(context.Background())
	s.routes = s.newRoutes()
	return s
}

// fill makes the first dome. It waits for the first request, so that start-up is quick.
func (s *Sim) fill() {
	if s.options.Empty {
		return
	}
	p := s.addProject("example", uuid.NewString())
	request := scanner.NewRequest(p.Project, modes[0].Name, false, nil)
	tripod := firstTripod(s.options.World)
	s.file(p, request, tripod, s.record(request, tripod, 1, 0))
}

// Close stops the scan in progress.
func (s *Sim) Close() {
	s.end()
	s.running.Wait()
}

// Set changes the conditions.
func (s *Sim) Set(change func(*Conditions)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.conditions)
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Sim) now() (Conditions, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conditions, s.changed
}

// World returns what the scanner stands in.
func (s *Sim) World() *world.World { return s.options.World }

// MoveTripod carries the scanner somewhere else.
func (s *Sim) MoveTripod(to world.Tripod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tripod = to
	s.moved = true
}

// TripodOf returns where a scan was truly taken.
func (s *Sim) TripodOf(scanUUID string) (tripod world.Tripod, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sc := range s.scans {
		if sc.uuid == scanUUID {
			return sc.tripod, true
		}
	}
	return tripod, false
}

// Launches counts the scans that were ever started.
func (s *Sim) Launches() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.launches
}

// Phase returns what the scanner is doing, or "" if it is idle.
func (s *Sim) Phase() Phase {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.task == nil {
		return ""
	}
	return s.task.phase
}
