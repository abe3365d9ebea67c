package proc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzParse(f *testing.F) {
	f.Add("a) R (b")
	f.Fuzz(func(t *testing.T, name string) {
		parse([]byte(name))
		p, ok := parse([]byte("7 (" + name + ") S 1 2 3 34816 5 0 0"))
		assert.True(t, ok)
		want := process{pid: 7, name: name, state: 'S', parent: 1, group: 2, session: 3, terminal: 34816, foreground: 5}
		assert.Equal(t, want, p)
	})
}

func TestReadsPassword(t *testing.T) {
	shell, sudo := process{name: "bash"}, process{name: "sudo"}
	assert.True(t, readsPassword(shell, mode{lines: true, signals: true}), "read -s")
	assert.True(t, readsPassword(sudo, mode{signals: true}), "pwfeedback")
	assert.False(t, readsPassword(shell, mode{signals: true}), "a shell's prompt")
	assert.False(t, readsPassword(sudo, mode{}), "sudo relaying to its command")
	assert.False(t, readsPassword(shell, mode{echo: true, lines: true, signals: true}), "cat")
}
