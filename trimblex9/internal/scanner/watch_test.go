package scanner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// spell is a time for which the scanner shows the same thing.
type spell struct {
	seconds int
	share   float64 // of the task; gone if it is not listed, unseen if nobody looks
	filed   bool
}

const (
	gone   = -1
	unseen = -2
)

// watched looks once a second through some spells.
func watched(colour bool, spells ...spell) *Watch {
	request := NewRequest(Project{Name: "barn"}, "STD_L0", colour, nil)
	w := &Watch{Request: request, TaskUUID: "ours", Before: []string{"old"}, Second: time.Second}
	now := time.Unix(1e9, 0)
	for _, s := range spells {
		for range s.seconds {
			now = now.Add(time.Second)
			look := Look{Began: now, Ended: now, Scans: []Scan{
				{UUID: "old", File: File{Name: "barn/1.tzf"}},
				{UUID: "another project's", File: File{Name: "shed/1.tzf"}},
				{UUID: "an area", File: File{Name: "barn/1_1.tzf"}},
			}}
			if s.share >= 0 {
				look.Tasks = []Task{{UUID: "ours", State: "running", Share: &s.share}}
			}
			if s.filed {
				look.Scans = append(look.Scans, Scan{UUID: "new", File: File{Name: "barn/2.tzf"}})
			}
			if s.share != unseen {
				w.Observe(look)
			}
		}
	}
	return w
}

func TestWatchJudgesHowASweepEnded(t *testing.T) {
	left := spell{1, gone, true}
	for name, c := range map[string]struct {
		want   Outcome
		spells []spell
	}{
		"seen to reach the end":          {Whole, []spell{{2, 0.5, false}, {6, 1, false}, left}},
		"filed while listed":             {Whole, []spell{{20, 0.9, false}, {1, 0.9, true}, left}},
		"stopped at the scanner":         {Partial, []spell{{2, 0.4, false}, {13, 0.5, false}, left}},
		"over between two looks":         {Unconfirmed, []spell{{2, 0.5, false}, left}},
		"slow, and then lost from sight": {Unconfirmed, []spell{{13, 0.5, false}, {30, unseen, false}, left}},
		"never seen":                     {Unconfirmed, []spell{left}},
		"stopped while levelling":        {NothingFiled, []spell{{13, 0, false}, {1, gone, false}}},
	} {
		w := watched(false, c.spells...)
		assert.Equal(t, Over, w.Stage(), name)
		assert.Equal(t, c.want, w.Outcome(), name)
	}
}

func TestWatchAwaitsTheFollowUpOfAColourScan(t *testing.T) {
	photos := spell{5, 0.5, true}
	assert.Equal(t, Imaging, watched(true, photos).Stage())
	assert.InDelta(t, 0.7, watched(true, photos).Share(), 1e-9)
	assert.Equal(t, Ending, watched(true, photos, spell{2, gone, true}).Stage())
	assert.Equal(t, Over, watched(true, photos, spell{3, gone, true}).Stage())
}
