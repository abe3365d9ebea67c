//go:build unix

package seat

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const twoGroups = `xkb_keycodes "x" { <AD01> = 24; <AD06> = 29; <RTRN> = 36; <KPMU> = 63; <LVL3> = 92; <I443> = 443; };
xkb_symbols "x" {
	key <AD01> {
		type[Group2]= "FOUR_LEVEL",
		symbols[Group1]= [ q, Q ],
		symbols[Group2]= [ q, Q, at, Greek_OMEGA ]
	};
	key <AD06> { symbols[1]= [ 0x79, 0x59 ], symbols[2]= [ z, Z ] };
	key <RTRN> { [ Return ] };
	key <KPMU> { [ asterisk ] };
	key <LVL3> { [ ISO_Level3_Shift ] };
	key <I443> { [ dollar ] };
};`

func TestALayoutHasOneGroupsReachableKeys(t *testing.T) {
	const enter, q, y, altGr = 28, 16, 21, 84
	assert.Equal(t, Layout{
		'q': {q, 0}, 'Q': {q, 1}, 'y': {y, 0}, 'Y': {y, 1}, 0xff0d: {enter, 0}, AltGr: {altGr, 0},
	}, ParseLayout(twoGroups, 0))
	german := Keyboard{Layout: ParseLayout(twoGroups, 1)}
	assert.Equal(t, []uint32{y}, german.chord('z'))
	assert.Equal(t, []uint32{altGr, q}, german.chord('@'))
	assert.Nil(t, german.chord('y'))
	assert.Nil(t, german.chord('Q'), "without a Shift key")
}

func FuzzParseLayout(f *testing.F) {
	f.Add(twoGroups, uint8(1))
	f.Fuzz(func(t *testing.T, keymap string, group uint8) {
		for _, place := range ParseLayout(keymap, int(group)) {
			assert.Less(t, place.Level, len(levelModifiers))
			assert.NotZero(t, place.Code)
		}
	})
}
