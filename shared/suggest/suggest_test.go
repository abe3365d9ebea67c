package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	valid := []string{"timeout_ms", "PageDown", "PageUp", "speed", "x"}
	for name, want := range map[string][]string{
		"sped": {"speed"}, "pageupp": {"PageUp", "PageDown"}, "time": {"timeout_ms"}, "y": nil, "banana": nil,
	} {
		assert.Equal(t, want, Nearest(name, valid, 2), name)
	}
	assert.Equal(t, ` (did you mean "speed"?)`, Hint("SPEED", valid))
	assert.Empty(t, Hint("banana", valid))
}
