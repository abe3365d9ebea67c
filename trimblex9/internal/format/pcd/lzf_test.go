package pcd

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReferencesReachBackAWholeWindowAnywhereInALongStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var packed, want []byte
	for len(want) < 40*lzfWindow {
		plain := 1 + random.IntN(32)
		packed = append(packed, byte(plain-1))
		for range plain {
			want = append(want, byte(random.Uint32()))
		}
		packed = append(packed, want[len(want)-plain:]...)

		back := min(len(want), []int{1, 1 + random.IntN(lzfWindow), lzfWindow}[random.IntN(3)])
		length := 3 + random.IntN(30)
		packed = append(packed, byte(min(length-2, 7)<<5|(back-1)>>8))
		if length-2 >= 7 {
			packed = append(packed, byte(length-2-7))
		}
		packed = append(packed, byte(back-1))
		for range length {
			want = append(want, want[len(want)-back])
		}
	}
	got, err := io.ReadAll(newExpander(bytes.NewReader(packed)))
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
}
