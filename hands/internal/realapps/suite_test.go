//go:build desktop && linux

package realapps_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
)

var (
	all   = flag.Bool("all", false, "does every task in every way")
	shift = flag.Int("shift", 0, "moves the tasks on to other ways and desktops")
)

// way is how an agent goes about a task.
type way string

const (
	byName      way = "named"     // with one call for each action
	inSequences way = "sequenced" // by name, with the actions between two looks in one call
	theOldWay   way = "classic"   // without the tools that work by name, or what actions observe
)

var ways = []way{byName, inSequences, theOldWay}

// do does the task, and returns what that cost.
func (k task) do(t testing.TB, on setting, how way) cost {
	var env []string
	if k.unchecked {
		env = append(env, "HANDS_SECURITY__PROFILE=trusted")
	}
	if how == theOldWay {
		env = append(env, "HANDS_OBSERVE__AFTER_ACTIONS=false")
	}
	s := attach(t, on.start(t), env...)
	s.sequences = how == inSequences
	s.wayland = on.manager == gnome
	if how == theOldWay {
		k.run(s, classic{s})
	} else {
		k.run(s, named{s})
	}
	t.Logf("cost: %d calls, %d bytes", s.cost.calls, s.cost.bytes)
	return s.cost
}

// doTasks does the chosen tasks in one of the two ways by name, and every third in the
// old way too; with -all, it does every task in every way. The desktops take turns.
func doTasks(t *testing.T, desktops []setting, chosen func(task) bool) {
	for i, k := range tasks() {
		turn := i + *shift
		for j, how := range ways {
			due := j == turn%2 || how == theOldWay && turn%3 == 0
			if !*all && (!chosen(k) || !due) {
				continue
			}
			on := desktops[(turn/2+j)%len(desktops)]
			t.Run(fmt.Sprintf("%s/%s/%s", k.name, how, on), func(t *testing.T) {
				t.Parallel()
				k.do(t, on, how)
			})
		}
	}
}

func among(names ...string) func(task) bool {
	return func(k task) bool { return slices.Contains(names, k.name) }
}

func TestTasks(t *testing.T) { doTasks(t, onX11, func(task) bool { return true }) }

func TestTasksOnALoadedMachine(t *testing.T) {
	loadMachine(t)
	others := slices.Concat(onX11[1:], onX11[:1])
	doTasks(t, others, among("chromium-signup", "calc-formula", "gtk4-editor", "qt6-form", "thunar-rename"))
}

func TestTasksOnGNOME(t *testing.T) {
	doTasks(t, onGNOME, among(
		"chromium-signup", "chromium-upload", "firefox-signup", "firefox-offscreen", "gtk3-form", "gtk4-form", "qt6-form",
		"calc-sort", "writer-submenu", "qt6-focuswriter", "gtk4-editor", "mousepad-open", "thunar-rename",
		"terminal-scrollback"))
}

// BenchmarkTasks counts what each task costs a conversation in each way, and the sums.
func BenchmarkTasks(b *testing.B) {
	report := func(b *testing.B, c cost) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(c.calls), "calls")
		b.ReportMetric(float64(c.bytes), "reply-B")
	}
	for _, how := range ways {
		var sum cost
		for _, k := range tasks() {
			var c cost
			b.Run(fmt.Sprintf("%s/%s", how, k.name), func(b *testing.B) {
				c = k.do(b, onX11[0], how)
				report(b, c)
			})
			sum.calls += c.calls
			sum.bytes += c.bytes
		}
		b.Run(fmt.Sprintf("%s/sum", how), func(b *testing.B) { report(b, sum) })
	}
}
