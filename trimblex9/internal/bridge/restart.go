package bridge

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/pairing"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/queue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/rest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// resume takes up what was under way when the bridge last stopped.
// On a full disk that waits for room, except that a scan in flight is followed, and can be stopped.
func (b *Bridge) resume(c Config, s *rest.Server) error {
	boot := cmp.Or(c.BootID, clocklessBootID())
	doubt, err := clockDoubt(b.db, boot)
	if err != nil {
		return err
	}
	if err := s.Jobs.Resume(); err != nil {
		return err
	}
	begin := func(tx *store.Tx) error {
		fieldlog.Entry{Kind: fieldlog.Note}.Write(tx, "The bridge started (version %s)", c.Version)
		starts.Put(tx, start{BootID: boot})
		return errors.Join(s.Queue.Recover(tx, doubt), s.Runs.Recover(tx, doubt != ""))
	}
	err = b.db.Update(begin)
	s.Queue.Start()
	if !store.IsDiskFault(err) {
		return err
	}
	b.workers.Go(func(ctx context.Context) {
		if err := b.db.Insist(ctx, begin); err != nil {
			slog.Error("could not take up the queue", "error", err)
		}
	})
	return nil
}

// start is what the bridge remembers of its last start.
type start struct {
	BootID string `json:"boot_id"`
}

const lastStart = "last"

var starts = store.Table[start]{Name: "starts", Key: func(*start) store.Key { return store.Key{ID: lastStart} }}

// clocklessBootID names this boot of a Linux computer that has no battery clock, such as a Raspberry Pi 4.
// Such a computer comes up believing that no time has passed. On any other it returns "".
func clocklessBootID() string {
	if _, err := os.Stat("/sys/class/rtc/rtc0"); err == nil {
		return ""
	}
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // other systems have none
	return strings.TrimSpace(string(id))
}

// clockDoubt says why the clock cannot tell how long the bridge was down, or returns "".
func clockDoubt(db *store.DB, bootID string) (string, error) {
	const slack = 5 * time.Second // more than a time server steps a clock that was about right
	last, err := starts.Find(db, lastStart)
	if err != nil {
		return "", err
	}
	newest, err := fieldlog.List(db, "", time.Time{}, 1)
	switch {
	case len(newest) > 0 && time.Until(newest[0].At) > slack:
		return "the computer's clock has gone back", nil
	case last != nil && bootID != "" && last.BootID != bootID:
		return "the computer was off, and has no clock that runs meanwhile", nil
	}
	return "", err
}

// stopWriter returns how a stop is recorded, which the prefix of its id decides.
func stopWriter(s *rest.Server) func(*store.Tx, store.Stop) error {
	return func(tx *store.Tx, stop store.Stop) error {
		switch prefix, _, _ := strings.Cut(stop.ID, "_"); prefix {
		case "grant":
			return s.Queue.WriteRevoke(tx, stop)
		case queue.EveryGrant:
			return grant.PauseAll(tx, stop.By)
		case "phone":
			return pairing.WriteUnpair(tx, stop)
		case "run":
			return s.Runs.WriteCancel(tx, stop)
		default:
			return s.Queue.WriteCancel(tx, stop)
		}
	}
}

// writeOwedStops records the stops that were made on a full disk, soon after it has room.
func (b *Bridge) writeOwedStops(ctx context.Context) {
	for clock.Sleep(ctx, time.Second) == nil {
		_ = b.db.WriteOwedStops() // tried again
	}
}
