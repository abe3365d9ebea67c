// Package driver drives a Line-us over TCP, and keeps a plot whole when the
// link drops.
//
// The protocol is that of the maker's programming guide
// (github.com/Line-us/Line-us-Programming). That a hung arm accepts a
// connection but never greets was reported by github.com/BenTeoNeb/lineus-mcp.
// The driver has only been run against our simulator.
package driver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/mdns"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/filelock"
	"github.com/devicemcp/devicemcp/shared/lan"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Config says where the arm is.
type Config struct {
	Host      string      `env:"LINEUS_HOST" envDefault:"line-us.local" desc:"The arm's name or IP address. A .local name is resolved by multicast DNS."`
	Port      int         `env:"LINEUS_PORT" envDefault:"1337" min:"1" max:"65535" desc:"The arm's TCP port."`
	TimeoutS  float64     `env:"LINEUS_TIMEOUT" envDefault:"180" min:"0.1" max:"3600" desc:"Seconds to wait for each reply. Connecting and the greeting get at most 15 of them each."`
	Mock      bool        `env:"LINEUS_MOCK" envDefault:"0" desc:"Draw on the built-in simulator instead of an arm."`
	MockSpeed float64     `env:"LINEUS_MOCK_SPEED" envDefault:"25" min:"0" max:"10000" desc:"How many times faster than an arm the simulator runs; 0 takes no time."`
	StateDir  config.Path `env:"LINEUS_STATE_DIR" desc:"Where jobs are saved and servers take turns at an arm. The default is lineus-mcp in the user's state directory."`
}

// Address returns the host and port as configured.
func (c Config) Address() string { return net.JoinHostPort(c.Host, strconv.Itoa(c.Port)) }

const (
	connectTime = 15 * time.Second
	resolveTime = 2 * time.Second
)

// The ways in which an arm is not to be had.
var (
	ErrAbsent = errors.New("the arm cannot be reached")
	ErrHung   = errors.New("the arm accepts a connection but does not answer")
	ErrBusy   = errors.New("another lineus-mcp is using the arm")
)

const hungAdvice = "close any other app that is connected to it, or else switch it off and on"

// Driver is one arm. It holds a connection only while it has work.
type Driver struct {
	// Backoff is the pause before the first reconnection; each later one is twice as long.
	Backoff time.Duration

	config  Config
	arm     motion.Arm
	turns   *filelock.Queue // of this process's goroutines
	waiting atomic.Bool     // a plot is waiting for another process

	mu      sync.Mutex
	session *session // the plot under way
	probe   *probe
}

// New returns a driver without touching the arm. config.StateDir must be set.
func New(config Config, a motion.Arm) *Driver {
	return &Driver{Backoff: time.Second, config: config, arm: a, turns: filelock.NewQueue("")}
}

func (r *Driver) timeout() time.Duration {
	return time.Duration(r.config.TimeoutS * float64(time.Second))
}

// resolve finds the arm's address. For a .local name it races multicast DNS
// with the system, which may know the name from a hosts file or a router.
func (r *Driver) resolve(ctx context.Context) (netip.AddrPort, error) {
	type answer struct {
		addr netip.Addr
		err  error
	}
	host := r.config.Host
	lookups := []func(context.Context, string) (netip.Addr, error){systemLookup}
	within := connectTime
	if mdns.IsLocal(host) {
		lookups, within = append(lookups, mdns.Resolve), resolveTime
	}
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	answers := make(chan answer, len(lookups))
	for _, lookup := range lookups {
		go func() {
			var a answer
			a.err = rescue.Call(func() (err error) { a.addr, err = lookup(ctx, host); return err })
			answers <- a
		}()
	}
	var a answer
	for range lookups {
		a = <-answers
		if a.err == nil {
			return netip.AddrPortFrom(a.addr, uint16(r.config.Port)), nil
		}
	}
	return netip.AddrPort{}, r.absent(a.err)
}

// systemLookup prefers IPv4, which is all that the arm speaks.
func systemLookup(ctx context.Context, host string) (netip.Addr, error) {
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.Addr{}, err
	}
	for _, addr := range addrs {
		if addr.Unmap().Is4() {
			return addr.Unmap(), nil
		}
	}
	return addrs[0], nil
}

func (r *Driver) absent(cause error) error {
	return fmt.Errorf("%w at %s (%w); check that it is on and on this network, or set LINEUS_HOST to its IP address%s",
		ErrAbsent, r.config.Address(), cause, lan.Hint(cause))
}

// dial connects to the arm, which has yet to greet.
func (r *Driver) dial(ctx context.Context, addr netip.AddrPort) (*conn, error) {
	// Keep-alives notice an arm that lost power long before a reply is overdue.
	dialer := net.Dialer{
		Timeout:         min(r.timeout(), connectTime),
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 4},
	}
	socket, err := dialer.DialContext(ctx, "tcp", addr.String())
	if err != nil {
		return nil, r.absent(err)
	}
	return newConn(socket, r.timeout()), nil
}

// greet reads the greeting, and closes c if there is none.
func (r *Driver) greet(ctx context.Context, c *conn) (reply, error) {
	banner, err := c.receive(ctx, min(r.timeout(), connectTime))
	switch {
	case errors.Is(err, errSilent):
		err = fmt.Errorf("%w; %s", ErrHung, hungAdvice)
	case err == nil && !strings.HasPrefix(banner, "hello"):
		err = r.absent(fmt.Errorf("what answers there is no Line-us: it said %.60q", banner))
	}
	if err != nil {
		c.close()
	}
	return reply(banner), err
}
