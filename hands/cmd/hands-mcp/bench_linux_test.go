package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// office is an ordinary 1920x1080 screen: an editor with a page of prose, and a
// dialog in front of it.
func office(b *testing.B) *session {
	s := attach(b, xtest.Start(b), "HANDS_MOUSE__CLICK_DELAY_MS=0")
	licence, err := os.ReadFile("../../../LICENSE")
	require.NoError(b, err)
	s.write("notes.txt", string(licence))
	s.write(".config/gtk-3.0/settings.ini", "[Settings]\ngtk-cursor-blink=false\n")
	s.x.Spawn(b, "mousepad", "--disable-server", s.path("notes.txt"))
	s.x.AwaitWindow(b, "notes.txt")
	editor := s.windows()[0]
	for _, action := range []string{"resize", "move"} {
		s.do(
			"window_manage",
			`{"window_ref": %q, "action": %q, "bounds": {"x": 40, "y": 40, "width": 1100, "height": 900}}`,
			editor.Ref,
			action,
		)
	}
	s.zenity("Export", "--entry", "--text=Name of the exported document")
	s.do("wait", `{"condition": {"type": "screen_stable"}}`)
	return s
}

// measure reports the median and the 95th percentile of run, after prepare.
func measure(b *testing.B, name string, prepare func(i int), run func()) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			if prepare != nil {
				prepare(len(times))
			}
			start := time.Now()
			run()
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
	})
}

// BenchmarkTools times whole MCP calls to the built server, audit log included,
// beside the programs that a script would use.
func BenchmarkTools(b *testing.B) {
	s := office(b)
	tool := func(name, args string) func() {
		return func() {
			result, err := s.Call(b.Context(), name, args)
			require.NoError(b, err)
			require.False(b, result.IsError, result.Text())
		}
	}
	peer := func(line string) func() {
		words := strings.Fields(line)
		return func() { require.NoError(b, s.x.Command(b, words[0], words[1:]...).Run()) }
	}
	measure(b, "screenshot/hands", nil, tool("screenshot", `{"fresh": true}`))
	measure(b, "screenshot/import", nil, peer("import -window root -resize 1568x png:-"))
	measure(b, "screenshot/import-unscaled", nil, peer("import -window root png:-"))
	measure(b, "click/hands", nil, tool("mouse_click", `{"x": 300, "y": 900}`))
	measure(b, "click/xdotool", nil, peer("xdotool mousemove 300 900 click --delay 0 1"))
	measure(b, "get_state/hands", nil, tool("get_state", `{}`))
	measure(b, "get_state/xdotool", nil, peer("xdotool getmouselocation getdisplaygeometry"))

	find := tool("find_text", `{"text": "merchantability"}`)
	changes := 0
	measure(b, "find_text/changed", func(int) {
		changes++
		s.x.Run(b, "xsetroot", "-solid", fmt.Sprintf("#3040%02x", changes%256))
	}, find)
	measure(b, "find_text/unchanged", nil, find)
}

// BenchmarkObserved times actions of several kinds that say what they did.
func BenchmarkObserved(b *testing.B) {
	s := attach(b, xtest.StartSize(b, 1280, 800), "HANDS_OBSERVE__AFTER_ACTIONS=true")
	s.x.Spawn(b, "mousepad", "--disable-server")
	s.x.AwaitWindow(b, "Mousepad")
	actions := [][2]string{
		{"keyboard_type", `{"text": "word "}`},
		{"mouse_click", `{"ref": "` + s.element("menu", "Edit").Ref + `"}`},
		{"key_press", `{"chord": "Escape"}`},
		{"key_press", `{"chord": "cmd+f"}`},
		{"key_press", `{"chord": "Escape"}`},
		{"mouse_move", `{"x": 1, "y": 1}`},
	}
	var next [2]string
	var sizes []int
	measure(b, "mousepad", func(i int) { next = actions[i%len(actions)] }, func() {
		var reply struct{ Observed json.RawMessage }
		require.NoError(b, s.OK(next[0], next[1]).Decode(&reply))
		sizes = append(sizes, len(reply.Observed))
	})
	slices.Sort(sizes)
	fmt.Printf("observed: median %d bytes, at most %d\n", sizes[len(sizes)/2], sizes[len(sizes)-1])
}

// BenchmarkKillSwitch times a drag from the kill file's appearing to the X
// server's seeing the button up.
func BenchmarkKillSwitch(b *testing.B) {
	s := attach(b, xtest.Start(b))
	w := s.witness()
	var dragging <-chan string
	measure(b, "drag", func(i int) {
		if i > 0 {
			require.Contains(b, <-dragging, "KILL_SWITCH")
		}
		require.NoError(b, os.RemoveAll(s.path(".hands/KILL")))
		dragging = s.start("mouse_drag", longDrag)
		xtest.Await(b, "the drag to begin", w.buttonDown)
		time.Sleep(time.Duration(i%10) * time.Millisecond) // every phase of the poll
	}, func() {
		s.write(".hands/KILL", "")
		for w.buttonDown() {
			time.Sleep(200 * time.Microsecond)
		}
	})
}
