package job

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

func TestPanicWhileConcludingFailsTheJob(t *testing.T) {
	fine := func(*store.Tx, Record) error { return nil }
	panics := func(*store.Tx, Record) error { panic("a bug") }
	for name, c := range map[string]struct{ outcome, finished Outcome }{
		"in the outcome": {panics, fine},
		"in the handler": {fine, panics},
	} {
		db, err := store.Open(t.TempDir())
		require.NoError(t, err)
		defer db.Close()
		runner := NewRunner(db, lifetime.New())
		runner.Handle(api.ScanJob, Handler{
			Work:     func(context.Context, *Task) (Outcome, error) { return c.outcome, nil },
			Finished: c.finished,
		})
		r, err := store.Change(db, func(tx *store.Tx) (Record, error) {
			return Origin{}.Add(tx, Record{Job: api.Job{Kind: api.ScanJob, State: api.Running}})
		})
		require.NoError(t, err)

		runner.Run(r.JobID) // which the queue's loop calls, and so must return
		r, err = Get(db, r.JobID)
		require.NoError(t, err)
		require.Equal(t, api.Failed, r.State, name)
		assert.Equal(t, api.InternalError, r.Problem.Code, name)
	}
}
