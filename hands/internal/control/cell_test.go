package control

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatACellMayShow(t *testing.T) {
	for typed, shown := range map[string]string{"12.5": "$12.50", "'007": "007", "=1<2": "TRUE", "": "", "-": "-"} {
		assert.True(t, standsFor(shown, typed), typed)
	}
	for typed, shown := range map[string]string{"1/2": "½", "acme": "Acme", "--": "–", "=A1": "", "": "left"} {
		assert.False(t, standsFor(shown, typed), typed)
	}
}
