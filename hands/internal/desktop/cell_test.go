package desktop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func TestParseCell(t *testing.T) {
	for name, want := range map[string]desktop.Cell{
		"A1": {}, "$z$10": {Row: 9, Column: 25}, "AA2": {Row: 1, Column: 26}, "XFD1048576": {Row: 1048575, Column: 16383},
	} {
		got, ok := desktop.ParseCell(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, got, name)
	}
	for _, name := range []string{"", "A0", "1A", "Name1", "A1:B2"} {
		_, ok := desktop.ParseCell(name)
		assert.False(t, ok, name)
	}
}

func FuzzCell(f *testing.F) {
	f.Add("zz99")
	f.Fuzz(func(t *testing.T, name string) {
		if cell, ok := desktop.ParseCell(name); ok {
			again, _ := desktop.ParseCell(cell.String())
			assert.Equal(t, cell, again)
		}
	})
}
