//go:build unix

package kwin

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

//go:embed agent.js
var agent string

const scripting = "org.kde.kwin.Scripting"

// script is agent.js, loaded into KWin.
type script struct {
	bus      *dbus.Conn
	kwin     string // its unique name on the bus
	pid      uint32 // KWin's
	name     string
	requests chan *request
	current  chan *request // holds the one whose reply is due
}

type request struct {
	Method string `json:"method"`
	Args   []any  `json:"args"`
	reply  chan string
}

func loadScript(ctx context.Context, session desktop.Session) (*script, error) {
	bus, err := dbus.Connect(session.Bus())
	if err != nil {
		return nil, errNoKWin
	}
	s := &script{bus: bus, requests: make(chan *request), current: make(chan *request, 1)}
	s.name = "hands-mcp" + bus.Names()[0]
	if err := s.load(ctx, session); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

var errNoKWin = desktop.Errorf(desktop.ErrUnavailable, "KWin does not answer on the session bus").
	WithFix("Pass this server DBUS_SESSION_BUS_ADDRESS as a terminal on the desktop shows it.")

func (s *script) load(ctx context.Context, session desktop.Session) error {
	ask := func(method string, into any) error {
		return s.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus."+method, 0, "org.kde.KWin").Store(into)
	}
	if ask("GetNameOwner", &s.kwin) != nil || ask("GetConnectionUnixProcessID", &s.pid) != nil {
		return errNoKWin
	}
	if err := s.bus.ExportMethodTable(map[string]any{"Next": s.next}, "/hands", "devicemcp.Hands"); err != nil {
		return err
	}
	file, err := os.CreateTemp(session.RuntimeDir(), "hands-mcp-*.js")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "%s\nserve(%q, \"\");\n", agent, s.bus.Names()[0])
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	loader := s.object("/Scripting")
	if err := loader.CallWithContext(ctx, scripting+".loadScript", 0, file.Name(), s.name).Err; err != nil {
		return err
	}
	if err := loader.CallWithContext(ctx, scripting+".start", 0).Err; err != nil {
		return err
	}
	return s.call(ctx, nil, "idle")
}

func (s *script) object(path dbus.ObjectPath) dbus.BusObject { return s.bus.Object(s.kwin, path) }

// next takes the script's reply, and gives it the next request.
func (s *script) next(sender dbus.Sender, reply string) (string, *dbus.Error) {
	const keepAlive = 10 * time.Second // KWin gives a call up after 25
	if string(sender) != s.kwin {
		return "", dbus.MakeFailedError(errors.New("only KWin is answered"))
	}
	select {
	case answered := <-s.current:
		answered.reply <- reply
	default:
	}
	r := &request{Method: "idle", Args: []any{}}
	select {
	case r = <-s.requests:
		s.current <- r
	case <-time.After(keepAlive):
	}
	text, _ := json.Marshal(r) // plain values always encode
	return string(text), nil
}

// call stores the result in into, unless that is nil. A script that stays silent is given up.
func (s *script) call(ctx context.Context, into any, method string, args ...any) error {
	const patience = 8 * time.Second
	r := &request{method, append([]any{}, args...), make(chan string, 1)}
	silence := time.After(patience)
	for outbox := s.requests; ; outbox = nil {
		select {
		case outbox <- r:
		case text := <-r.reply:
			return decode(text, into)
		case <-ctx.Done():
			return ctx.Err()
		case <-s.bus.Context().Done():
			return errNoKWin
		case <-silence:
			s.close()
			return errors.New("KWin does not answer")
		}
	}
}

func decode(text string, into any) error {
	reply := struct {
		Result any
		Error  string
	}{Result: into}
	if err := json.Unmarshal([]byte(text), &reply); err != nil || reply.Error == "" {
		return err
	}
	return errors.New("KWin: " + reply.Error)
}

func (s *script) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.kwin != "" {
		s.object("/Scripting").CallWithContext(ctx, scripting+".unloadScript", 0, s.name)
	}
	_ = s.bus.Close()
}
