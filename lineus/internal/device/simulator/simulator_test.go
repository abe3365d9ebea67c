package simulator_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
)

func connect(t *testing.T) (*simulator.Sim, net.Conn, func(command string) string) {
	sim, err := simulator.Start("127.0.0.1:0", simulator.Options{})
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	conn, err := net.Dial("tcp", sim.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	in := bufio.NewReader(conn)
	say := func(command string) string {
		_, err := io.WriteString(conn, command)
		require.NoError(t, err)
		reply, err := in.ReadString(0)
		require.NoError(t, err)
		require.True(t, strings.HasSuffix(reply, "\r\n\x00"))
		return strings.TrimSuffix(reply, "\r\n\x00")
	}
	require.Equal(t, simulator.Banner, say(""))
	return sim, conn, say
}

func TestWire(t *testing.T) {
	_, _, say := connect(t)
	assert.Equal(t, "ok X:1000.00 Y:0.00 Z:1000.00", say("G01 Y0\x00"))
	assert.Equal(t, "ok", say("G54 X100 Y0 S0.5\r\n"))
	assert.Equal(t, "ok X:900.00 Y:0.00 Z:1000.00", say("G01 X1600\n"))
	for _, bad := range []string{"G4\n", "G94 S31\n", "G01 Xten\n", "G01 Z-1\n"} {
		assert.True(t, strings.HasPrefix(say(bad), "error"), bad)
	}
}

func TestQuirksThatSpoilADrawing(t *testing.T) {
	sim, _, say := connect(t)
	say("G01 X1000 Y300\n")
	say("G01 Z300\n")
	say("G28\n")
	assert.Equal(
		t,
		[][]motion.Pos{{{X: 1000, Y: 300, Z: 300}, {X: 1000, Y: 500, Z: 500}}},
		sim.Ink(),
		"homing drags a lowered pen",
	)

	assert.Equal(t, "ok X:1950.00 Y:0.00 Z:1000.00", say("G01 X3900 Y0 Z300\n"))
	assert.Zero(t, sim.Strikes())
	say("G01 X660 Y-300\n")
	assert.Equal(t, 1, sim.Strikes())
}

func TestStepSizeOneHangs(t *testing.T) {
	_, conn, say := connect(t)
	say("G94 P1\n")
	_, err := io.WriteString(conn, "G01 Y-800\n")
	require.NoError(t, err)
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
	_, err = conn.Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
}
