package bridge_test

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

func TestDamagedCopiesAreFetchedAgain(t *testing.T) {
	r := newRig(t)
	id := r.scan(r.area())
	damages := map[string]func(whole []byte) []byte{
		"cut":     func(whole []byte) []byte { return whole[:len(whole)/2] },
		"emptied": func([]byte) []byte { return nil },
		"zeroed":  func(whole []byte) []byte { return append(whole[:200:200], make([]byte, len(whole)-200)...) },
	}
	for part, ending := range map[string]string{"tzf": ".tzf", "preview": ".jpg"} {
		route := "GET /scans/" + id + "/" + part
		whole := r.viewer.ok(route, nil)
		for name, damage := range damages {
			require.NoError(t, os.WriteFile(r.cached(id + ending)[0], damage(whole), 0o600))
			if name == "zeroed" { // within one tick of the file system's clock, it would keep its stamp
				r.restart()
			}
			assert.True(t, bytes.Equal(whole, r.viewer.ok(route, nil)), "%s, %s", part, name)
		}
	}
	exported := r.agent.job("POST /scans/"+id+"/exports", nil).ExportID
	require.NoError(t, os.Truncate(r.cached(exported)[0], 100))
	r.viewer.refused("GET /exports/"+exported+"/file", nil, api.NotFound, "Export the scan again")
}

func TestScannerThatHangs(t *testing.T) {
	r := newRig(t)
	id := r.scan(r.area())
	release := make(chan struct{})
	defer close(release)
	r.scanner.on("GET /", func(http.ResponseWriter, *http.Request) { <-release })

	// The link's own limit would give another text, after 15 s.
	status := until(r.viewer, "/status", func(s api.Status) bool { return !s.Scanner.Connected })
	assert.Equal(t, "the scanner has not answered within 1.5s", status.Scanner.Detail)
	assert.Equal(t, id, get[[]api.Scan](r.viewer, "/scans")[0].ScanID)
}

func TestHalfSentRequestsAreClosed(t *testing.T) {
	r := prepareRig(t, world.Room(), 0.03)
	r.config.RequestPatience = time.Second
	b, err := bridge.Open(r.config)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- b.Serve(ctx, listener) }()
	send := func(text string) net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		require.NoError(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
		_, err = io.WriteString(conn, text)
		require.NoError(t, err)
		return conn
	}
	const head = " HTTP/1.1\r\nHost: bridge\r\n"
	const halfBody = "Content-Length: 100\r\n\r\n{"
	token := "Authorization: Bearer " + r.agent.token + "\r\n"
	events := bufio.NewReader(send("GET /v1/events" + head + token + "\r\n"))
	var stalled []net.Conn
	for range 25 {
		stalled = append(stalled,
			send("POST /v1/log"+head),
			send("POST /v1/log"+head+halfBody),
			send("POST /ui/"+head+halfBody),
			send("POST /v1/log"+head+token+halfBody))
	}
	for _, conn := range stalled {
		_, err := io.Copy(io.Discard, conn)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	}

	r.url.Store(new("http://" + listener.Addr().String()))
	r.agent.ok("POST /log", api.NoteRequest{Text: "still listening?"})
	for line := ""; !strings.Contains(line, "still listening?"); {
		line, err = events.ReadString('\n')
		require.NoError(t, err, "a stream of events outlasts the limit")
	}
	stop()
	assert.NoError(t, errors.Join(<-served, b.Close()))
}

func TestNothingStaleStartsOnAClockInDoubt(t *testing.T) {
	for why, happen := range map[string]func(*rig){
		"clock has gone back": (*rig).dateLogTomorrow,
		"has no clock":        func(r *rig) { r.config.BootID = "second" },
	} {
		t.Run(why, func(t *testing.T) {
			r := newRig(t, func(c *bridge.Config) { c.BootID = "first" })
			r.scanner.freeze()
			inFlight := r.launch(r.area())
			r.grant(nil)
			waiting := []api.Job{r.request(r.person, r.area()), r.request(r.agent, r.area())}
			r.restart()
			require.Equal(t, api.Queued, get[api.Job](r.viewer, "/jobs/"+waiting[0].JobID).State, "a restart alone")

			r.stop()
			happen(r)
			r.start()
			r.scanner.thaw()
			r.viewer.ended(inFlight, api.Succeeded)
			for _, j := range append(waiting, r.request(r.agent, r.area())) {
				require.Equal(t, api.AwaitingApproval, get[api.Job](r.viewer, "/jobs/"+j.JobID).State)
			}
			assert.Contains(t, r.viewer.log(), why)
			r.person.job("POST /jobs/"+waiting[1].JobID+"/approve", nil)
			assert.EqualValues(t, 2, r.scanner.launches.Load())
		})
	}
}

// dateLogTomorrow leaves a stopped bridge's database as a clock that is a day behind would find it.
func (r *rig) dateLogTomorrow() {
	db, err := sql.Open("sqlite", filepath.Join(string(r.config.Settings.Data), "bridge.db"))
	require.NoError(r.t, err)
	defer db.Close()
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339)
	_, err = db.Exec(`UPDATE log SET record = json_set(record, '$.at', ?1);
		UPDATE jobs SET record = json_set(record, '$.waiting_since', ?1)`, tomorrow)
	require.NoError(r.t, err)
}
