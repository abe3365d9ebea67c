package scanner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// minBattery is the least charge at which a scan starts off mains, in percent.
const minBattery = 15

// Check refuses angles that the scanner cannot sweep.
func (w Window) Check() error {
	if !(w.DeltaHA > 0 && w.DeltaHA <= 2*math.Pi) {
		return errors.New("delta_ha must be in (0, 2π]")
	}
	if !(w.StartVA >= 0 && w.DeltaVA > 0 && w.StartVA+w.DeltaVA <= math.Pi) {
		return errors.New("need 0 <= start_va and 0 < delta_va with start_va + delta_va <= π")
	}
	return nil
}

// admit makes every check that comes before a launch.
func (c *Client) admit(ctx context.Context, r Request) error {
	if r.Window != nil {
		if err := r.Check(); err != nil {
			return err
		}
	}
	if err := c.requireIdle(ctx); err != nil {
		return err
	}
	if err := checkUUID(r.ProjectUUID); err != nil {
		return err
	}
	projects, err := c.Projects(ctx)
	if err != nil {
		return err
	}
	// With only one of the two right, the scan would land in the last project used.
	if !slices.ContainsFunc(projects, func(p Project) bool { return p.Name == r.ProjectName && p.UUID == r.ProjectUUID }) {
		return errors.New(
			"no project with that project_name AND project_uuid; see scanner_projects or create one with scanner_create_project",
		)
	}
	mode, err := c.mode(ctx, r.Mode)
	if err != nil {
		return err
	}
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	return status.Ready(mode, r.Type)
}

func checkUUID(text string) error {
	if uuid.Validate(text) != nil {
		return fmt.Errorf("project_uuid '%.80s' is not a UUID", text)
	}
	return nil
}

func (c *Client) requireIdle(ctx context.Context) error {
	tasks, err := c.Tasks(ctx)
	if err != nil || len(tasks) == 0 {
		return err
	}
	names := make([]string, len(tasks))
	for i, t := range tasks {
		names[i] = t.String()
	}
	return &BusyError{tasks, strings.Join(names, ", ")}
}

// BusyError refuses an action while the scanner has tasks.
type BusyError struct {
	Tasks []Task
	names string
}

func (e *BusyError) Error() string {
	return "instrument is busy: " + e.names +
		". Wait with scanner_wait_for_scan, or stop it with scanner_cancel_task if it is yours"
}

func (c *Client) mode(ctx context.Context, name string) (Mode, error) {
	modes, err := c.Modes(ctx)
	if err != nil {
		return Mode{}, err
	}
	var names []string
	for _, m := range modes {
		if m.Name == name {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return Mode{}, fmt.Errorf("unknown scan_mode '%.80s'; valid: %s", name, strings.Join(names, ", "))
}

// Ready refuses a scan that the readings say would be lost or misplaced.
// A reading that the firmware leaves out refuses nothing.
func (s Status) Ready(mode Mode, scanType string) error {
	card := s.Storage
	if card == nil {
		card = new(Storage)
	}
	switch {
	case s.BatteryLevel != nil && *s.BatteryLevel < minBattery && !s.PluggedToAC:
		return fmt.Errorf(
			"the battery is at %g%%, and a scan needs %d%%; change it or plug the scanner in",
			*s.BatteryLevel,
			minBattery,
		)
	case card.IsPresent != nil && !*card.IsPresent, card.IsReadOnly:
		return errors.New("the scanner's card is missing or read-only; put in one that can be written")
	case card.AvailableSize != nil && *card.AvailableSize < 2*mode.FileSize:
		return fmt.Errorf(
			"the scanner's card has %d MB free, and this scan may need %d MB; download scans and delete them",
			*card.AvailableSize/1e6,
			2*mode.FileSize/1e6,
		)
	case s.Leveling.LevelingStatus == "error":
		return errors.New("the scanner cannot level itself; set the tripod more upright")
	case s.Moved && scanType == AreaScan:
		return errors.New(
			"the scanner has been moved since its last scan, so angles from that scan point elsewhere; " +
				"take a full dome here and aim from it",
		)
	}
	return nil
}
