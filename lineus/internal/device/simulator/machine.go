package simulator

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

const (
	roundTrip = 50 * time.Millisecond
	stepTime  = 3 * time.Millisecond
	liftTime  = 190 * time.Millisecond

	paperZ    = 500  // the nib marks below this
	hangSteps = 1000 // a move this long at step size 1 hangs the firmware
)

// mark is a point of ink: where the nib landed, or was dragged to.
type mark struct {
	motion.Pos
	landed bool
}

// machine is the firmware and the paper.
type machine struct {
	reach                   float64
	pen                     motion.Pos
	downStep, upStep        int
	scale, offsetX, offsetY float64
	hung                    bool

	ink      []mark
	finished int // ink from before the move that is under way
	strikes  int
}

func newMachine(reach float64) machine {
	m := machine{reach: cmp.Or(reach, 1950)}
	m.restart()
	return m
}

func (m *machine) restart() {
	m.ink = m.ink[:m.finished]
	m.pen, m.downStep, m.upStep = motion.HomePos, 5, 15
}

func (m *machine) connect(home bool) {
	m.finished = len(m.ink)
	m.scale, m.offsetX, m.offsetY = 1, 0, 0
	if home {
		m.pen = motion.HomePos
	}
}

// run carries out a command. takes is above zero for a move.
func (m *machine) run(command string) (reply string, takes time.Duration) {
	words := strings.Fields(command)
	params := map[byte]float64{}
	for _, word := range words[1:] {
		value, err := strconv.ParseFloat(word[1:], 64)
		if err != nil || math.IsNaN(value) || math.Abs(value) > 1e6 {
			return `error INFO:"bad parameter"`, 0
		}
		params[word[0]] = value
	}
	switch words[0] {
	case "G01", "G1":
		return m.g01(params)
	case "G28":
		takes = m.move(motion.HomePos)
		return m.position(), takes
	case "G94":
		return m.g94(params), 0
	case "G54":
		m.offsetX, m.offsetY, m.scale = params['X'], params['Y'], cmp.Or(params['S'], 1)
		return "ok", 0
	case "M114":
		return m.position(), 0
	case "M115":
		return "ok CONNECTMODE:ST MACHINENAME:line-us", 0
	case "M122":
		return `ok ChipID:0 name:line-us mac:00:00:00:00:00:00 ResetReason:"Power on" Serial:0`, 0
	}
	return `error INFO:"unknown command"`, 0
}

func (m *machine) position() string {
	return fmt.Sprintf("ok X:%d.00 Y:%d.00 Z:%d.00", m.pen.X, m.pen.Y, m.pen.Z)
}

func (m *machine) g94(params map[byte]float64) string {
	for letter, step := range map[byte]*int{'S': &m.downStep, 'P': &m.upStep} {
		if size, given := params[letter]; given {
			if size < 1 || size > 30 {
				return `error INFO:"bad step size"`
			}
			*step = int(size)
		}
	}
	return "ok"
}

func (m *machine) g01(params map[byte]float64) (string, time.Duration) {
	to := m.pen
	if x, given := params['X']; given {
		to.X = int(math.Round(x*m.scale + m.offsetX))
	}
	if y, given := params['Y']; given {
		to.Y = int(math.Round(y*m.scale + m.offsetY))
	}
	if z, given := params['Z']; given {
		to.Z = min(int(z), motion.Up)
	}
	if to.Z < 0 {
		m.pen.Z = motion.Up
		return `error INFO:"bad Z"`, 0
	}
	if pull := m.reach / math.Hypot(float64(to.X), float64(to.Y)); pull < 1 {
		m.pen.Z = motion.Up
		to = motion.Pos{X: int(float64(to.X) * pull), Y: int(float64(to.Y) * pull), Z: motion.Up}
	}
	takes := m.move(to)
	return m.position(), takes
}

// move takes all three axes straight to a place, inking what lies below paperZ.
func (m *machine) move(to motion.Pos) time.Duration {
	from := m.pen
	m.pen, m.finished = to, len(m.ink)
	at := func(t float64) motion.Pos {
		mix := func(a, b int) int { return a + int(math.Round(t*float64(b-a))) }
		return motion.Pos{X: mix(from.X, to.X), Y: mix(from.Y, to.Y), Z: mix(from.Z, to.Z)}
	}
	step, takes := m.upStep, time.Duration(0)
	if to.Z < paperZ {
		step = m.downStep
	}
	switch {
	case from.Z < paperZ && to.Z < paperZ:
		m.ink = append(m.ink, mark{Pos: to})
	case from.Z < paperZ || to.Z < paperZ:
		takes = liftTime
		touch := at(float64(paperZ-from.Z) / float64(to.Z-from.Z))
		m.ink = append(m.ink, mark{touch, to.Z < paperZ})
		if to.Z < paperZ {
			m.ink = append(m.ink, mark{Pos: to})
		}
	}

	steps := (max(to.X-from.X, from.X-to.X, to.Y-from.Y, from.Y-to.Y) + step - 1) / step
	for i := 1; i <= steps; i++ {
		// Whole units put a line along the zone's edge up to two inside it.
		if p := at(float64(i) / float64(steps)); p.X < 698 && p.Y < -2 {
			m.strikes++
			break
		}
	}
	m.hung = step == 1 && steps >= hangSteps
	return takes + time.Duration(max(steps, 1))*stepTime
}

func (m *machine) strokes() [][]motion.Pos {
	var strokes [][]motion.Pos
	for _, mark := range m.ink {
		if mark.landed {
			strokes = append(strokes, []motion.Pos{mark.Pos})
			continue
		}
		s := &strokes[len(strokes)-1]
		if last := &(*s)[len(*s)-1]; last.X != mark.X || last.Y != mark.Y {
			*s = append(*s, mark.Pos)
		} else {
			last.Z = min(last.Z, mark.Z)
		}
	}
	return strokes
}
