package mdns_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/mdns"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

// isolated reports whether the test is in a network namespace of its own. If
// not, it runs the test again in one, so that no multicast reaches a real network.
func isolated(t *testing.T) bool {
	const marker = "MDNS_TEST_ISOLATED"
	ip := testenv.Program(t, "ip")
	if os.Getenv(marker) != "" {
		for _, args := range []string{"link set lo up multicast on", "address add 192.0.2.7/24 dev lo"} {
			out, err := exec.Command(ip, strings.Fields(args)...).CombinedOutput()
			require.NoError(t, err, "%s", out)
		}
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = append(os.Environ(), marker+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		testenv.Missing(t, "a network namespace (%v)", err)
	}
	require.NoError(t, err, "%s", out)
	return false
}

// respond answers for one arm, to the group or to the asker, after ignoring the first question.
func respond(t *testing.T, name string, addr [4]byte, toGroup bool) {
	group := &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}
	lo, err := net.InterfaceByName("lo")
	require.NoError(t, err)
	conn, err := net.ListenMulticastUDP("udp4", lo, group)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	record := func(name string, body dnsmessage.ResourceBody) dnsmessage.Resource {
		const flushCache = 0x8000
		return dnsmessage.Resource{Body: body, Header: dnsmessage.ResourceHeader{
			Name: dnsmessage.MustNewName(name), Class: dnsmessage.ClassINET | flushCache, TTL: 120,
		}}
	}
	const service = "_lineus._tcp.local."
	host, instance := name+".local.", name+"."+service
	a := record(host, &dnsmessage.AResource{A: addr})
	answers := map[string][]dnsmessage.Resource{strings.ToLower(host): {a}, service: {
		record(service, &dnsmessage.PTRResource{PTR: dnsmessage.MustNewName(instance)}),
		record(instance, &dnsmessage.SRVResource{Target: dnsmessage.MustNewName(host), Port: 1337}), a,
	}}
	go func() {
		data := make([]byte, 1500)
		for first := true; ; first = false {
			n, to, err := conn.ReadFromUDP(data)
			if err != nil {
				return
			}
			var m dnsmessage.Message
			if first || m.Unpack(data[:n]) != nil || m.Response {
				continue
			}
			if toGroup {
				to = group
			}
			found := answers[m.Questions[0].Name.String()]
			reply, _ := (&dnsmessage.Message{Header: dnsmessage.Header{Response: true}, Answers: found}).Pack()
			_, _ = conn.WriteToUDP([]byte("noise"), to)
			_, _ = conn.WriteToUDP(reply, to)
		}
	}()
}

func TestFindingArms(t *testing.T) {
	if !isolated(t) {
		return
	}
	respond(t, "Line-us", [4]byte{192, 0, 2, 7}, true)
	respond(t, "studio", [4]byte{192, 0, 2, 8}, false)
	within := func(d time.Duration) context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), d)
		t.Cleanup(cancel)
		return ctx
	}

	for host, want := range map[string]string{"line-us.local": "192.0.2.7", "STUDIO.local.": "192.0.2.8"} {
		addr, err := mdns.Resolve(within(20*time.Second), host)
		require.NoError(t, err)
		assert.Equal(t, want, addr.String())
	}
	_, err := mdns.Resolve(within(200*time.Millisecond), "nobody.local")
	assert.ErrorContains(t, err, "nobody.local")

	found, err := mdns.Browse(within(2*time.Second), "_lineus._tcp.local")
	require.NoError(t, err)
	assert.Equal(t, []mdns.Service{
		{Host: "line-us.local", Addr: netip.MustParseAddrPort("192.0.2.7:1337")},
		{Host: "studio.local", Addr: netip.MustParseAddrPort("192.0.2.8:1337")},
	}, found)

	sim, err := simulator.Start("192.0.2.7:0", simulator.Options{})
	require.NoError(t, err)
	defer sim.Close()
	c := driver.Config{Host: "line-us.local", Port: sim.Addr().Port, TimeoutS: 60, StateDir: config.Path(t.TempDir())}
	_, err = driver.New(c, motion.Default()).Home(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{motion.Lift, "G28"}, sim.Commands())
}
