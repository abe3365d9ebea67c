package consent

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsYes(t *testing.T) {
	for _, words := range []string{"yes", "OK, go ahead!", "Sure, no problem", "why not", "I don’t mind", "Ja, bitte",
		"好的", "👍", "Looks good, I know the notch is there"} {
		assert.True(t, IsYes(words), words)
	}
	for _, words := range []string{
		"no", "NO!", "No.", "nope", "not now", "Don't", "don’t scan", "yes… wait, no", "hold on", "maybe later",
		"Is it safe?",
		"no problem, but not today", "Nein", "non merci", "нет", "不要", "👎", "...", "0",
	} {
		assert.False(t, IsYes(words), words)
	}
}
