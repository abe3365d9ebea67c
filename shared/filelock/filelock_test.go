package filelock_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filelock"
)

func TestTwoQueuesOnOneFileTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "turn.lock")
	synctest.Test(t, func(t *testing.T) {
		first, second := filelock.NewQueue(path), filelock.NewQueue(path)
		leave, err := first.Enter(t.Context())
		require.NoError(t, err)
		_, err = filelock.Peek(path)
		assert.ErrorIs(t, err, filelock.ErrHeld)

		errLate := errors.New("late")
		for _, q := range []*filelock.Queue{first, second} {
			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errLate)
			_, err := q.Enter(ctx)
			cancel()
			assert.ErrorIs(t, err, errLate)
		}

		time.AfterFunc(time.Second, leave)
		leave, err = second.Enter(t.Context())
		require.NoError(t, err, "giving up did not cost the queue its turn")
		leave()
	})
}
