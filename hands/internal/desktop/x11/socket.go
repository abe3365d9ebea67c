//go:build unix

package x11

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// socket carries xgb's traffic, and does the two things that xgb cannot: it
// greets the server with a session's cookie, where xgb knows only the process's,
// and it takes out the events of variable length, which would derail xgb.
type socket struct {
	net.Conn
	in       *bufio.Reader
	greeting []byte // sent in place of xgb's, and then nil
	generic  func(event []byte)
	accepted bool // the answer to the greeting has begun
	left     int  // bytes of the current packet that xgb has yet to read
}

// displayName is [protocol/][host]:number[.screen].
var displayName = regexp.MustCompile(`^(?:\w+/)?(.*):(\d+)(?:\.(\d+))?$`)

// connect opens the session's display. generic is given each generic event, before
// any reply that follows it, and must not block.
func connect(session desktop.Session, generic func(event []byte)) (*xgb.Conn, error) {
	const firstPort, dialTime = 6000, 5 * time.Second
	parts := displayName.FindStringSubmatch(session.Display())
	if parts == nil {
		return nil, errors.New("that is not the name of a display, such as :0")
	}
	host, number := parts[1], parts[2]
	network, address := "unix", "/tmp/.X11-unix/X"+number
	if strings.HasPrefix(host, "/") {
		address = host + ":" + number
	} else if host != "" && host != "unix" {
		offset, _ := strconv.Atoi(number)
		network, address = "tcp", net.JoinHostPort(host, strconv.Itoa(firstPort+offset))
	}
	link, err := net.DialTimeout(network, address, dialTime)
	// A server that is ending can delete the file of the next one with its number. On
	// Linux a server also listens at an abstract address, which Xlib tries too.
	if errors.Is(err, fs.ErrNotExist) {
		if abstract, again := net.DialTimeout(network, "@"+address, dialTime); again == nil {
			link, err = abstract, nil
		}
	}
	if err != nil {
		return nil, err
	}
	hello := greeting(cookieOf(session, number))
	x, err := xgb.NewConnNet(&socket{Conn: link, in: bufio.NewReader(link), greeting: hello, generic: generic})
	if err != nil {
		_ = link.Close()
		return nil, err
	}
	x.DefaultScreen, _ = strconv.Atoi(parts[3])
	return x, nil
}

// greeting opens a little-endian connection of protocol 11.0.
func greeting(cookie []byte) []byte {
	scheme := ""
	if cookie != nil {
		scheme = cookieScheme
	}
	packet := make([]byte, 12+xgb.Pad(len(scheme))+xgb.Pad(len(cookie)))
	packet[0] = 'l'
	xgb.Put16(packet[2:], 11)
	xgb.Put16(packet[6:], uint16(len(scheme)))
	xgb.Put16(packet[8:], uint16(len(cookie)))
	copy(packet[12:], scheme)
	copy(packet[12+xgb.Pad(len(scheme)):], cookie)
	return packet
}

func (s *socket) Write(p []byte) (int, error) {
	if s.greeting == nil {
		return s.Conn.Write(p)
	}
	_, err := s.Conn.Write(s.greeting)
	s.greeting = nil
	return len(p), err
}

func (s *socket) Read(p []byte) (int, error) {
	for s.left == 0 {
		if err := s.nextPacket(); err != nil {
			return 0, err
		}
	}
	n, err := s.in.Read(p[:min(len(p), s.left)])
	s.left -= n
	return n, err
}

// nextPacket measures the next packet, or consumes it if it is a generic event.
func (s *socket) nextPacket() error {
	const headSize, packetSize, reply, genericEvent = 8, 32, 1, 35
	head, err := s.in.Peek(headSize)
	if err != nil {
		return err
	}
	longSize := packetSize + 4*int(xgb.Get32(head[4:]))
	switch {
	case !s.accepted:
		s.accepted = true
		s.left = headSize + 4*int(xgb.Get16(head[6:]))
	case head[0] == reply:
		s.left = longSize
	case head[0] == genericEvent:
		event := make([]byte, longSize)
		if _, err := io.ReadFull(s.in, event); err != nil {
			return err
		}
		s.generic(event)
	default:
		s.left = packetSize
	}
	return nil
}

const cookieScheme = "MIT-MAGIC-COOKIE-1"

// The address families of an authority file that name this machine.
const (
	familyLocal = 256
	familyWild  = 65535
)

// cookieOf returns the session's key to a display. Without one, it is nil, and
// the server decides whether that will do.
func cookieOf(session desktop.Session, number string) []byte {
	file, _ := os.ReadFile(cmp.Or(session.Getenv("XAUTHORITY"), filepath.Join(session.Getenv("HOME"), ".Xauthority")))
	host, _ := os.Hostname()
	return findCookie(file, host, number)
}

// findCookie reads an authority file. Each entry is a family and then an address,
// a display number, a scheme and a key, each after its length; all numbers are of
// 16 bits, big-endian.
func findCookie(file []byte, host, number string) []byte {
	take := func(n int) []byte {
		n = min(n, len(file))
		taken := file[:n]
		file = file[n:]
		return taken
	}
	short := func() (n int) {
		for _, b := range take(2) {
			n = n<<8 | int(b)
		}
		return n
	}
	for len(file) > 0 {
		family := short()
		address := string(take(short()))
		display := string(take(short()))
		scheme := string(take(short()))
		key := take(short())
		here := family == familyWild || family == familyLocal && address == host
		if here && (display == "" || display == number) && scheme == cookieScheme {
			return key
		}
	}
	return nil
}

// Authority returns an authority file that opens any display with cookie.
func Authority(cookie []byte) []byte {
	file := binary.BigEndian.AppendUint16(nil, familyWild)
	for _, field := range [][]byte{nil, nil, []byte(cookieScheme), cookie} {
		file = binary.BigEndian.AppendUint16(file, uint16(len(field)))
		file = append(file, field...)
	}
	return file
}
