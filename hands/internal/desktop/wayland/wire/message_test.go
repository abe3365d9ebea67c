//go:build unix

package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgumentsComeBackOnceTheMessageIsWhole(t *testing.T) {
	for _, text := range []string{"", "a", "abc", "abcd", "text/plain;é"} {
		data := Bytes(To(7, 3, -5, text, Fixed(-1.25), true))
		e, _, err := cut(data[:len(data)-1])
		require.NoError(t, err)
		require.Nil(t, e)

		e, rest, err := cut(append(data, 9))
		require.NoError(t, err)
		assert.Equal(t, []byte{9}, rest)
		assert.Equal(t, []any{uint32(7), uint16(3)}, []any{e.Object, e.Opcode})
		assert.Equal(t, []any{-5, text, -1.25, 1, 0}, []any{e.Int(), e.Text(), e.Fixed(), e.Int(), e.Int()})
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(Bytes(To(1, 0, "text", 3)))
	f.Add(Bytes(To(1, 0, -1, 3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, rest, _ := cut(data)
		if e != nil {
			assert.LessOrEqual(t, len(e.Text())+len(e.Text())+len(rest)+headerSize, len(data))
		}
	})
}
