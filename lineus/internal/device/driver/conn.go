package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

const maxMessage = 16 << 10

// errSilent means that the link is open but nothing came in time.
var errSilent = errors.New("no reply in time")

// conn is one connection to the arm. It is for one goroutine at a time.
type conn struct {
	socket   net.Conn
	timeout  time.Duration
	messages chan string
	failure  error // why messages was closed
	closed   context.Context
	close    context.CancelFunc
	unread   int // messages that the arm owes
}

func newConn(socket net.Conn, timeout time.Duration) *conn {
	c := &conn{socket: socket, timeout: timeout, messages: make(chan string), unread: 1}
	var cancel context.CancelFunc
	c.closed, cancel = context.WithCancel(context.Background())
	c.close = func() { cancel(); socket.Close() }
	rescue.Go(c.read)
	return c
}

func (c *conn) read() {
	defer close(c.messages)
	scanner := bufio.NewScanner(c.socket)
	scanner.Buffer(nil, maxMessage)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, 0); i >= 0 {
			return i + 1, data[:i], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		if text := printable(scanner.Text()); text != "" {
			select {
			case c.messages <- text:
			case <-c.closed.Done():
			}
		}
	}
	c.failure = cmp.Or(scanner.Err(), errors.New("the arm closed the connection"))
}

// printable makes the arm's text safe to show.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
}

func (c *conn) send(command string) error {
	c.unread++
	_, err := io.WriteString(c.socket, command+"\n") // too short to block
	return err
}

// receive returns the next message. If ctx ends first, it is still owed.
func (c *conn) receive(ctx context.Context, within time.Duration) (string, error) {
	timer := time.NewTimer(within)
	defer timer.Stop()
	select {
	case text, open := <-c.messages:
		if !open {
			return "", c.failure
		}
		c.unread--
		return text, nil
	case <-timer.C:
		return "", errSilent
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// do sends a command and returns its reply, which is an "ok".
func (c *conn) do(ctx context.Context, command string) (reply, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err := c.send(command); err != nil {
		return "", err
	}
	return c.await(ctx, command)
}

// step sends a step, even if ctx has ended, and returns its reply. The arm is free to refuse some steps.
func (c *conn) step(ctx context.Context, step motion.Step) (reply, error) {
	if err := c.send(step.Code); err != nil {
		return "", err
	}
	answer, err := c.await(ctx, step.Code)
	if _, refused := errors.AsType[*FirmwareError](err); refused && step.Optional {
		return "ok", nil
	}
	return answer, err
}

// await reads all that is owed, and returns the last as the reply to command.
func (c *conn) await(ctx context.Context, command string) (reply, error) {
	var text string
	for c.unread > 0 {
		var err error
		text, err = c.receive(ctx, c.timeout)
		if err != nil {
			return "", err
		}
	}
	if !reply(text).ok() {
		return "", &FirmwareError{command, fmt.Sprintf("answered %.200q", text)}
	}
	return reply(text), nil
}

// FirmwareError is a command that the arm refused or did not follow. Sending
// it again would not help.
type FirmwareError struct{ Command, What string }

func (e *FirmwareError) Error() string { return fmt.Sprintf("to %q the arm %s", e.Command, e.What) }

// reply is a message from the arm: a word, then KEY:value fields.
type reply string

var field = regexp.MustCompile(` (\w+):(?:"([^"]*)"|(\S*))`)

func (r reply) ok() bool { return r == "ok" || strings.HasPrefix(string(r), "ok ") }

func (r reply) field(key string) string {
	for _, match := range field.FindAllStringSubmatch(string(r), -1) {
		if match[1] == key {
			return match[2] + match[3]
		}
	}
	return ""
}

// position returns the place that the reply names, if it names one.
func (r reply) position() (motion.Pos, bool) {
	var n [3]int
	for i, key := range []string{"X", "Y", "Z"} {
		value, err := strconv.ParseFloat(r.field(key), 64)
		if inRange := value > -1e6 && value < 1e6; err != nil || !inRange {
			return motion.Pos{}, false
		}
		n[i] = int(value)
	}
	return motion.Pos{X: n[0], Y: n[1], Z: n[2]}, true
}
