// Package api holds the shapes of the bridge's HTTP API, which is served below /v1.
// Lengths are metres, angles radians and times UTC, unless a name says otherwise.
package api

import (
	"crypto/rand"
	"encoding/hex"
	"time"
)

// Role says what a token may do.
type Role string

// The roles. A worker can only fetch scan files and register them.
const (
	Viewer   Role = "viewer"
	Agent    Role = "agent"
	Worker   Role = "worker"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Caller is the holder of a token.
type Caller struct {
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	PhoneID string `json:"phone_id,omitempty"` // of a paired phone
}

// Self is the name under which the bridge itself acts. No token may have it.
const Self = "bridge"

// IsPerson reports whether the caller may approve, grant, sign and delete.
func (c Caller) IsPerson() bool { return c.Role == Operator || c.Role == Admin }

// Steers reports whether the caller may cancel or steer work that owner started.
func (c Caller) Steers(owner string) bool { return c.IsPerson() || c.Name == owner }

// Health is the one reply that needs no token.
type Health struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
}

// Rules decide whether a scan is admitted.
type Rules struct {
	MinBatteryPct      float64 `json:"min_battery_pct_to_scan"`
	MinStorageBytes    int64   `json:"min_storage_free_bytes"`
	RequireApproval    bool    `json:"require_approval_for_scans"`
	RefuseAimAfterMove bool    `json:"refuse_aim_after_move"`
	MaxQueueLength     int     `json:"max_queue_length"`
	ApprovalTimeoutS   float64 `json:"approval_timeout_s"`
}

// Status describes the bridge and its scanner.
type Status struct {
	Bridge  BridgeStatus  `json:"bridge"`
	Scanner ScannerStatus `json:"scanner"`
}

// BridgeStatus describes the service.
type BridgeStatus struct {
	Version     string    `json:"version"`
	StartedAt   time.Time `json:"started_at"`
	QueueLength int       `json:"queue_length"` // scans queued or awaiting approval
	WorkerReady bool      `json:"worker_ready"`
	Simulated   bool      `json:"simulated,omitempty"`
}

// ScannerStatus has Readings only while the scanner is connected.
type ScannerStatus struct {
	Connected bool   `json:"connected"`
	Detail    string `json:"detail,omitempty"` // says so if the scanner hangs, rather than refuses
	*Readings
}

// Readings are what the scanner reports of itself; null where it says nothing.
type Readings struct {
	Busy               bool     `json:"busy"`
	CurrentJobID       *string  `json:"current_job_id"`
	BatteryPct         *float64 `json:"battery_pct"`
	OnACPower          bool     `json:"on_ac_power"`
	StorageFreeBytes   *int64   `json:"storage_free_bytes"`
	NoCard             bool     `json:"no_card,omitempty"`
	MovedSinceLastScan bool     `json:"moved_since_last_scan"`
	Leveling           Leveling `json:"leveling"`
}

// Leveling is the state of the tilt compensator.
type Leveling struct {
	State         string     `json:"state"` // ok, none, error or in_progress
	CompensatorOn bool       `json:"compensator_on"`
	TiltRad       [2]float64 `json:"tilt_rad"` // sighting, trunnion
}

// NewID returns the prefix, an underscore and 12 random hex digits.
func NewID(prefix string) string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // never fails
	return prefix + "_" + hex.EncodeToString(id[:])
}

// Now returns the time as the API gives it: UTC, to the millisecond.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Views returns how the API shows each record: a list that is never null.
func Views[T, V any](records []T, view func(T) V) []V {
	views := make([]V, len(records))
	for i, record := range records {
		views[i] = view(record)
	}
	return views
}
