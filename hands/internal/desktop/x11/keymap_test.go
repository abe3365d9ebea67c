//go:build unix

package x11

import "testing"

func FuzzKeymap(f *testing.F) {
	header := make([]byte, 40)
	header[17], header[20] = 38, 1
	f.Add(append(header, 0, 0, 0, 0, 1, 2, 2, 0, 'a', 0, 0, 0, 'A', 0, 0, 0), byte(3))
	f.Fuzz(func(t *testing.T, reply []byte, group byte) {
		k := keymap{keyState: keyState{group: group}}
		if k.parse(reply) == nil && len(k.active)+len(k.spare) > 2*int(reply[20]) {
			t.Error("more symbols than the keys can hold")
		}
	})
}
