//go:build unix

package wayland

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// laggard lists a window in its new place some hits before it is drawn there.
type laggard struct {
	Compositor
	stale int
}

func (*laggard) Lost() bool { return false }

func (*laggard) Scene(context.Context) (Scene, error) {
	frame := desktop.Region{Width: 400, Height: 300}
	return Scene{Windows: []Window{{ID: 2, Class: "KeePassXC", Frame: frame}, {ID: 1, Class: "foot", Frame: frame}}}, nil
}

func (l *laggard) Hit(context.Context, desktop.Point) (Hit, error) {
	l.stale--
	if l.stale >= 0 {
		return Hit{Window: 1}, nil
	}
	return Hit{Window: 2}, nil
}

func TestAWindowThatHasJustMovedOwnsItsNewPlace(t *testing.T) {
	d := &driver{}
	d.link.Store(new(Compositor(&laggard{stale: 3})))
	owner, err := d.OwnerAt(t.Context(), desktop.Point{X: 100, Y: 100})
	require.NoError(t, err)
	assert.Equal(t, "KeePassXC", owner.Name)
}
