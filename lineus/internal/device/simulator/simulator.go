// Package simulator is a Line-us on a TCP port. It follows the maker's
// programming guide and keeps the ink that reaches its paper.
//
// Like the arm, it greets first, serves one client at a time, answers a move
// when the one before has ended, lifts while it travels, pulls a target that
// is out of reach in with the pen raised, and hangs on a long move at step
// size 1. Two things are assumed: that homing on connection lifts first, and
// that a second client waits in silence.
package simulator

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Banner is the simulator's greeting.
const Banner = `hello VERSION:"mock" NAME:line-us SERIAL:0`

// Fault is something that goes wrong with one command.
type Fault int

// The faults.
const (
	None       Fault = iota
	DropBefore       // the link drops and the command is lost
	DropAfter        // the command runs and the link drops before the reply
	Restart          // power fails: the command, the move under way and the step sizes are lost
	Refuse           // the reply is an error
	Freeze           // no reply, and no greeting again until PowerCycle
)

// Options describe a simulator. The zero value is instant and faultless.
type Options struct {
	Speed    float64 // times faster than the arm; 0 takes no time
	StaysPut bool    // do not home when a client connects
	Reach    float64 // machine units; 0 is 1950
	// OldFirmware refuses G94 P, as versions before 3.2.0 do.
	OldFirmware bool
	// Fault is asked about each command, numbered from 0 over the simulator's life.
	Fault func(n int, command string) Fault
	// OnIdle is called when a client has left.
	OnIdle func(*Sim)
}

// Sim is a running simulator.
type Sim struct {
	options  Options
	listener net.Listener
	closed   chan struct{}
	stopped  chan struct{}
	once     sync.Once

	mu       sync.Mutex
	client   net.Conn
	machine  machine
	commands []string
	banner   string
}

// Start listens on address, such as "127.0.0.1:0".
func Start(address string, options Options) (*Sim, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Sim{
		options: options, listener: listener, machine: newMachine(options.Reach), banner: Banner,
		closed: make(chan struct{}), stopped: make(chan struct{}),
	}
	rescue.Go(s.accept)
	return s, nil
}

// Addr returns where the simulator listens.
func (s *Sim) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Close stops the simulator. Its paper can still be read.
func (s *Sim) Close() {
	s.once.Do(func() {
		close(s.closed)
		s.listener.Close()
		s.PowerCycle()
	})
	<-s.stopped
}

// PowerCycle drops the client and cures a hang.
func (s *Sim) PowerCycle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.machine.hung = false
	if s.client != nil {
		s.client.Close()
	}
}

// Greet changes the greeting, as if another arm had taken this one's address.
func (s *Sim) Greet(banner string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.banner = banner
}

// ChangePaper returns the strokes on the paper, and puts in a blank sheet.
func (s *Sim) ChangePaper() [][]motion.Pos {
	s.mu.Lock()
	defer s.mu.Unlock()
	strokes := s.machine.strokes()
	s.machine.ink = nil
	s.machine.finished = 0
	if s.machine.pen.Z < paperZ {
		s.machine.ink = []mark{{s.machine.pen, true}}
		s.machine.finished = 1
	}
	return strokes
}

// Ink returns the strokes on the paper.
func (s *Sim) Ink() [][]motion.Pos {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.machine.strokes()
}

// Pen returns where the pen is.
func (s *Sim) Pen() motion.Pos {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.machine.pen
}

// Strikes counts the moves that entered the maker's keep-out zone.
func (s *Sim) Strikes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.machine.strikes
}

// Commands returns every command received.
func (s *Sim) Commands() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.commands)
}

func (s *Sim) accept() {
	defer close(s.stopped)
	for {
		client, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.serve(client)
		if s.options.OnIdle != nil {
			s.options.OnIdle(s)
		}
	}
}

func (s *Sim) serve(client net.Conn) {
	defer client.Close()
	s.mu.Lock()
	s.client = client
	s.machine.connect(!s.options.StaysPut)
	hung := s.machine.hung
	banner := s.banner
	s.mu.Unlock()
	if !s.pause(time.Now()) {
		return
	}
	send := func(text string) { _, _ = io.WriteString(client, text+"\r\n\x00") } // a failure shows at the next read
	if !hung {
		send(banner)
	}

	var moveEnds time.Time
	lines := bufio.NewScanner(client)
	lines.Split(scanCommand)
	for lines.Scan() {
		command := strings.TrimSpace(lines.Text())
		if command == "" || hung {
			continue
		}
		reply, takes, fault := s.execute(command)
		switch fault {
		case DropBefore, DropAfter, Restart:
			return
		case Freeze:
			hung = true
			continue
		}
		answerAt := time.Now().Add(s.scaled(roundTrip))
		if takes > 0 {
			if moveEnds.After(answerAt) {
				answerAt = moveEnds
			}
			moveEnds = answerAt.Add(s.scaled(takes))
		}
		if !s.pause(answerAt) {
			return
		}
		send(reply)
	}
}

func (s *Sim) execute(command string) (reply string, takes time.Duration, fault Fault) {
	s.mu.Lock()
	n := len(s.commands)
	s.commands = append(s.commands, command)
	s.mu.Unlock()
	if s.options.Fault != nil {
		fault = s.options.Fault(n, command)
	}
	if fault == None && s.options.OldFirmware && strings.HasPrefix(command, "G94 P") {
		fault = Refuse
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	switch fault {
	case None, DropAfter:
		reply, takes = s.machine.run(command)
	case Restart:
		s.machine.restart()
	case Refuse:
		reply = `error INFO:"simulated fault"`
	case Freeze:
		s.machine.hung = true
	}
	if s.machine.hung {
		fault = Freeze
	}
	return reply, takes, fault
}

func (s *Sim) scaled(d time.Duration) time.Duration {
	if s.options.Speed == 0 {
		return 0
	}
	return time.Duration(float64(d) / s.options.Speed)
}

// pause waits until a time, and reports whether the simulator is still open.
func (s *Sim) pause(until time.Time) bool {
	if d := time.Until(until); d > 0 {
		select {
		case <-time.After(d):
		case <-s.closed:
		}
	}
	select {
	case <-s.closed:
		return false
	default:
		return true
	}
}

// scanCommand splits at CR, LF or NUL. An unended command never runs.
func scanCommand(data []byte, _ bool) (advance int, token []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n\x00"); i >= 0 {
		return i + 1, data[:i], nil
	}
	return 0, nil, nil
}
