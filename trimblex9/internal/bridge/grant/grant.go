// Package grant keeps the permissions that let agents scan without approval.
package grant

import (
	"fmt"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// record outlives its grant, so that a run can still say who allowed its scans.
type record struct {
	api.Grant
	Revoked bool `json:"revoked,omitempty"`
}

var table = store.Table[record]{Name: "grants", Thing: "grant", Key: func(g *record) store.Key {
	return store.Key{ID: g.GrantID, Owner: g.ProjectID, Live: !g.Revoked, At: g.ExpiresAt}
}}

// Give makes a grant.
func Give(tx *store.Tx, by api.Caller, request api.GrantRequest) (api.Grant, error) {
	switch {
	case !request.ExpiresAt.After(time.Now()):
		return api.Grant{}, api.InvalidRequest.Errorf("expires_at must be a time in the future")
	case request.MaxScans != nil && *request.MaxScans < 1:
		return api.Grant{}, api.InvalidRequest.Errorf(
			"max_scans is %d; it must be 1 or more, or null for no limit",
			*request.MaxScans,
		)
	}
	if err := api.CheckText("note", request.Note, 0, 1000); err != nil {
		return api.Grant{}, err
	}
	request.ExpiresAt = request.ExpiresAt.UTC()
	request.AllowedModes = append([]string{}, request.AllowedModes...)
	g := api.Grant{GrantID: api.NewID("grant"), GrantRequest: request, GrantedBy: by.Name}
	table.Put(tx, record{Grant: g})
	entry(g, by.Name).Write(tx, "%s", describe(g))
	return g, nil
}

func describe(g api.Grant) string {
	text := "Allowed scanning until " + g.ExpiresAt.Format(time.RFC3339)
	if g.MaxScans != nil {
		text += fmt.Sprintf(", up to %d scans", *g.MaxScans)
	}
	if g.AllowColor {
		text += ", with colour"
	}
	if g.Note != "" {
		text += " (" + g.Note + ")"
	}
	return text
}

func entry(g api.Grant, by string) fieldlog.Entry {
	return fieldlog.Entry{
		Kind:      fieldlog.Approval,
		Author:    by,
		ProjectID: g.ProjectID,
		Refs:      api.Refs{GrantID: g.GrantID},
	}
}

// CheckUnrevoked returns the problem not_found for a grant that never was, or is revoked.
func CheckUnrevoked(r store.Reader, id string) error {
	g, err := table.Get(r, id)
	if g.Revoked {
		return api.NoSuch("grant", id)
	}
	return err
}

// Revoke ends a grant, if it has not been ended.
func Revoke(tx *store.Tx, by, id string) error {
	g, err := table.Get(tx, id)
	if err != nil || g.Revoked {
		return err
	}
	table.Put(tx, record{Grant: g.Grant, Revoked: true})
	entry(g.Grant, by).Write(tx, "Revoked the permission that %s gave", g.GrantedBy)
	return nil
}

// EndAll revokes every grant that seems to hold, in the bridge's own name.
func EndAll(tx *store.Tx, why string) error {
	grants, err := List(tx)
	for _, g := range grants {
		table.Put(tx, record{Grant: g, Revoked: true})
		entry(g, "").Write(tx, "Ended the permission that %s gave: %s", g.GrantedBy, why)
	}
	return err
}

// PauseAll makes every grant cover nothing until Resume.
func PauseAll(tx *store.Tx, by string) error {
	grants, err := List(tx)
	for _, g := range grants {
		if g.PausedBy == "" {
			g.PausedBy = by
			table.Put(tx, record{Grant: g})
			entry(g, by).Write(tx, "Paused the permission that %s gave: the next scan needs approval", g.GrantedBy)
		}
	}
	return err
}

// Resume ends the pause of a project's grants.
func Resume(tx *store.Tx, by, projectID string) error {
	grants, err := List(tx)
	for _, g := range grants {
		if g.PausedBy != "" && g.ProjectID == projectID {
			g.PausedBy = ""
			table.Put(tx, record{Grant: g})
			entry(g, by).Write(tx, "Resumed the permission that %s gave", g.GrantedBy)
		}
	}
	return err
}

// List returns the grants that are neither expired nor revoked, oldest first.
func List(r store.Reader) ([]api.Grant, error) {
	records, err := table.List(r, store.Filter{Live: true, Since: time.Now()})
	return api.Views(records, func(g record) api.Grant { return g.Grant }), err
}

// Get returns any grant that was ever made, and whether it still holds.
func Get(r store.Reader, id string) (g api.Grant, holds bool, err error) {
	found, err := table.Get(r, id)
	return found.Grant, !found.Revoked && found.ExpiresAt.After(time.Now()), err
}

// Charge takes one scan from the oldest grant that covers it, and returns its id, or "" if none does.
func Charge(tx *store.Tx, scan api.ScanRequest, runID string) (string, error) {
	grants, err := List(tx)
	i := slices.IndexFunc(grants, func(g api.Grant) bool { return covers(g, scan, runID) })
	if i < 0 {
		return "", err
	}
	grants[i].ScansUsed++
	table.Put(tx, record{Grant: grants[i]})
	return grants[i].GrantID, nil
}

func covers(g api.Grant, scan api.ScanRequest, runID string) bool {
	return g.ProjectID == scan.ProjectID &&
		g.PausedBy == "" &&
		(g.MaxScans == nil || g.ScansUsed < *g.MaxScans) &&
		(len(g.AllowedModes) == 0 || slices.Contains(g.AllowedModes, scan.Mode)) &&
		(g.AllowColor || !scan.Color) &&
		(g.RunID == nil || runID != "" && *g.RunID == runID)
}

// Refund gives back a scan that never reached the scanner.
func Refund(tx *store.Tx, id string) error {
	g, err := table.Get(tx, id)
	if err == nil {
		g.ScansUsed--
		table.Put(tx, g)
	}
	return err
}
