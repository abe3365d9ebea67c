//go:build desktop && linux

package realapps_test

import (
	"flag"
	"fmt"
	"testing"
)

var (
	shift = flag.Int("shift", 0, "moves each task on by this many kinds of desktop")
	load  = flag.Bool("load", true, "keeps every core busy where a desktop is to be loaded")
)

// start gives the classic way its actions without what they observe.
func (k task) start(t testing.TB, on setting, way string) *session {
	var env []string
	if k.unchecked {
		env = append(env, "HANDS_SECURITY__PROFILE=trusted")
	}
	if way == "classic" {
		env = append(env, "HANDS_OBSERVE__AFTER_ACTIONS=false")
	}
	return attach(t, on.start(t), env...)
}

// TestTasks does each task in both ways, on two kinds of desktop that differ in
// window manager and in scale or load.
func TestTasks(t *testing.T) {
	for i, k := range tasks() {
		for j, way := range []string{"named", "classic"} {
			on := settings[(i+i/len(settings)+j+*shift)%len(settings)]
			t.Run(fmt.Sprintf("%s/%s/%s", k.name, way, on), func(t *testing.T) {
				t.Parallel()
				s := k.start(t, on, way)
				k.run(s, agents[way](s))
			})
		}
	}
}

// BenchmarkTasks counts what each task costs a conversation, in both ways.
func BenchmarkTasks(b *testing.B) {
	for _, k := range tasks() {
		for _, way := range []string{"named", "classic"} {
			b.Run(k.name+"/"+way, func(b *testing.B) {
				var total cost
				for range b.N {
					s := k.start(b, settings[0], way)
					k.run(s, agents[way](s))
					total.calls += s.cost.calls
					total.bytes += s.cost.bytes
				}
				b.ReportMetric(float64(total.calls)/float64(b.N), "calls/op")
				b.ReportMetric(float64(total.bytes)/float64(b.N), "reply-B/op")
			})
		}
	}
}
