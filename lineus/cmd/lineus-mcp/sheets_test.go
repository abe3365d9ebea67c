//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

func typeInto(t *testing.T, keys string, env []string, args ...string) (output string, err error) {
	cmd := mcptest.Build(t, command).Command(t, env, args...)
	cmd.Stdin = strings.NewReader(keys)
	cmd.Stderr = nil
	said, err := cmd.CombinedOutput()
	return string(said), err
}

func TestEnterGoesOnAndTheEndOfInputLeavesTheJobWaiting(t *testing.T) {
	sim, env := startArm(t, simulator.Options{})
	card := write(t, "card.json", `{"shapes": [{"text": "{mark}", "box": [5, 5, 70, 35]}]}`)
	said, err := typeInto(t, "\n", env, "plot", card, "--rows", write(t, "rows.csv", "mark\nI\n/\n-\n"))
	require.Error(t, err)
	assert.Contains(t, said, "fresh paper for row 3 (-)")
	assert.Len(t, sim.Ink(), 2)

	succeed(t, env, "plot", "--resume", regexp.MustCompile(`--resume (\w+)`).FindStringSubmatch(said)[1])
	assert.Len(t, sim.Ink(), 3)
}

func TestFittingAPenEndsWithTheHolderUp(t *testing.T) {
	for keys, dots := range map[string]int{"": 0, "\n": 1, "\n\n": 1} {
		sim, env := startArm(t, simulator.Options{StaysPut: true})
		said, err := typeInto(t, keys, env, "fit-pen")
		require.NoError(t, err, said)
		assert.Equal(t, motion.Pos{X: 1250, Z: motion.Up}, sim.Pen())
		assert.Len(t, sim.Ink(), dots)
	}
}

// brake holds the simulator at a command until it is released.
type brake struct {
	mu       sync.Mutex
	after    int // commands until it holds; negative is never
	holding  chan struct{}
	released chan struct{}
}

func (b *brake) set(after int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.after = after
	b.holding = make(chan struct{})
	b.released = make(chan struct{})
}

func (b *brake) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.after = -1
	close(b.released)
}

func (b *brake) fault(int, string) simulator.Fault {
	b.mu.Lock()
	b.after--
	holds, holding, released := b.after == -1, b.holding, b.released
	b.mu.Unlock()
	if holds {
		close(holding)
		<-released
	}
	return simulator.None
}

// session is a person and an agent at one arm, with a server that may be killed.
type session struct {
	*testing.T
	random *rand.Rand
	sim    *simulator.Sim
	brake  *brake
	env    []string
	server *exec.Cmd
	client *mcpclient.Client
	record *jobs.Queue // reads the files that get_sheet does
	log    []string
}

func (s *session) start() {
	s.server = mcptest.Build(s.T, command).Command(s.T, s.env)
	client, err := mcpclient.Start(s.Context(), s.server, mcpclient.Options{})
	require.NoError(s, err)
	s.client = client
}

func (s *session) call(tool, args string) mcpclient.Result {
	result, err := s.client.Call(s.Context(), tool, args)
	require.NoError(s, err)
	s.log = append(s.log, fmt.Sprintf("%s %.200s: %.200s", tool, args, result.Text()))
	return result
}

func (s *session) sheetOption() string {
	return []string{"", "", `"sheet": "new",`, `"sheet": "same",`}[s.random.IntN(4)]
}

func (s *session) draw() {
	var shapes []string
	for range 1 + s.random.IntN(3) {
		var points []string
		for range 2 + s.random.IntN(3) {
			points = append(points, fmt.Sprintf("[%.1f,%.1f]", 80*s.random.Float64(), 45*s.random.Float64()))
		}
		shapes = append(shapes, fmt.Sprintf(`{"pen": %d, "path": [%s]}`, s.random.IntN(2), strings.Join(points, ",")))
	}
	tool, rows := "draw_scene", ""
	if s.random.IntN(4) == 0 {
		tool, rows = "draw_batch", `"rows": ["L", "V"],`
		shapes = append(shapes, `{"text": "{n}", "box": [30, 10, 20, 20]}`)
	}
	s.call(tool, fmt.Sprintf(`{%s %s "pens": "layer", "scene": {"shapes": [%s]}}`,
		s.sheetOption(), rows, strings.Join(shapes, ",")))
}

// resume goes on with some unfinished job. The person changes the paper if that is what the job goes on from.
func (s *session) resume() {
	open := slices.DeleteFunc(s.record.List(), func(job jobs.Job) bool { return job.State == jobs.Done })
	if len(open) == 0 {
		return
	}
	job := open[s.random.IntN(len(open))]
	option := s.sheetOption()
	_, refusal := s.record.Resumable(s.Context(), job.ID, jobs.NewPaper)
	if refusal == nil && job.Wait.Paper && !strings.Contains(option, "same") {
		s.sim.ChangePaper()
	}
	s.call("resume_job", fmt.Sprintf(`{%s "job_id": %q}`, option, job.ID))
}

func (s *session) live() bool {
	return slices.ContainsFunc(s.record.List(), func(job jobs.Job) bool { return job.State.Live() })
}

// step starts the arm, and then lets it be, aborts it or kills the server at some command.
func (s *session) step() {
	s.brake.set(s.random.IntN(14))
	if s.random.IntN(3) == 0 {
		s.draw()
	} else {
		s.resume()
	}
	held := false
	require.Eventually(s, func() bool {
		select {
		case <-s.brake.holding:
			held = true
		default:
		}
		return held || !s.live()
	}, time.Minute, time.Millisecond)
	if held && s.random.IntN(3) == 0 {
		s.draw()
	}
	switch way := s.random.IntN(5); {
	case way == 0 && held:
		s.call("abort", "{}")
	case way == 1:
		s.log = append(s.log, "kill")
		require.NoError(s, s.server.Process.Kill())
		_ = s.client.Close() // it reports the kill
		s.start()
	}
	s.brake.release()
	require.Eventually(s, func() bool { return !s.live() }, time.Minute, time.Millisecond)
	require.False(s, s.call("home", "{}").IsError) // once it answers, the simulator has run all that it was sent
}

// lines lists every line once, however often it was drawn.
func lines(strokes [][]motion.Pos) (all []string) {
	for _, s := range strokes {
		for i := 1; i < len(s); i++ {
			all = append(all, fmt.Sprint(s[i-1], s[i]))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *session) check() {
	inks, warnings := s.record.Sheet()
	require.Empty(s, warnings)
	var recorded [][]motion.Pos
	inkMM := 0.0
	for _, ink := range inks {
		inkMM += geom.Ink(plot.Strokes(motion.Default(), ink.Drawn))
		for _, pass := range ink.Drawn {
			recorded = append(recorded, pass.Program.Strokes...)
		}
	}
	require.Equal(s, lines(s.sim.Ink()), lines(recorded), strings.Join(s.log, "\n"))
	var said struct {
		Jobs []struct {
			InkMM float64 `json:"ink_mm"`
		}
	}
	require.NoError(s, s.call("get_sheet", "{}").Decode(&said))
	for _, job := range said.Jobs {
		inkMM -= job.InkMM
	}
	require.InDelta(s, 0, inkMM, 0.05*float64(len(said.Jobs))+1e-9)
}

func TestWhateverHappensTheSheetIsWhatGetSheetSays(t *testing.T) {
	const seeds, steps = 3, 25
	for seed := range uint64(seeds) {
		s := &session{T: t, random: rand.New(rand.NewPCG(seed, 22)), brake: &brake{after: -1}}
		s.sim, s.env = startArm(t, simulator.Options{StaysPut: seed%2 == 0, Fault: s.brake.fault})
		_, state, _ := strings.Cut(s.env[len(s.env)-1], "=")
		s.record = jobs.New(filepath.Join(state, "jobs"), s.sim.Addr().String(), motion.Default(), nil)
		s.start()
		for range steps {
			s.step()
			s.check()
			if s.random.IntN(6) == 0 {
				require.False(t, s.call("new_sheet", "{}").IsError)
				s.sim.ChangePaper()
			}
		}
		require.NoError(t, s.client.Close())
	}
}
