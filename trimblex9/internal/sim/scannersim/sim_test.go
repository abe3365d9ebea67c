package scannersim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// wire speaks to a simulator that runs at the real scanner's speed, on a fake clock.
type wire struct {
	*scannersim.Sim
	t *testing.T
}

func simulate(t *testing.T, test func(w wire)) {
	synctest.Test(t, func(t *testing.T) {
		sim := scannersim.New(scannersim.Options{Speed: 1, Density: 0.03})
		defer sim.Close()
		test(wire{sim, t})
	})
}

func (w wire) send(method, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	if !strings.HasPrefix(path, "/sim") {
		path = scannersim.Prefix + path
	}
	w.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	return reply
}

func get[T any](w wire, path string) (v T) {
	require.NoError(w.t, json.Unmarshal(w.send("GET", path, "").Body.Bytes(), &v))
	return v
}

func (w wire) launch(body string) (task scanner.Task) {
	reply := w.send("POST", "/scans", body)
	require.Equal(w.t, http.StatusAccepted, reply.Code)
	require.NoError(w.t, json.Unmarshal(reply.Body.Bytes(), &task))
	return task
}

// after lets seconds pass, and describes the tasks and the files.
func (w wire) after(seconds float64) string {
	time.Sleep(time.Duration(seconds * float64(time.Second)))
	synctest.Wait()
	var words []string
	for _, task := range get[[]scanner.Task](w, "/tasks") {
		words = append(words, fmt.Sprintf("%s %s %.2f;", task.Type, task.State, *task.Share))
	}
	for _, scan := range get[[]scanner.Scan](w, "/scans") {
		words = append(words, scan.File.Name)
	}
	return strings.Join(words, " ")
}

func TestGarbageStartsAColourDomeThatFollowsTheTimeline(t *testing.T) {
	simulate(t, func(w wire) {
		adopted := w.launch("not json").Adopted()
		assert.Equal(t, []string{"STD_L0", "FullDome", "ON"}, []string{adopted.Mode, adopted.Type, adopted.ColorMode})
		assert.Equal(t, scanner.Window{StartHA: -1, StartVA: -1}, *adopted.Window)
		assert.Equal(t, http.StatusConflict, w.send("POST", "/scans", "{}").Code)

		assert.Equal(t, "scan initializing 0.00; example/1.tzf", w.after(17.5))
		assert.Equal(t, "scan running 0.50; example/1.tzf", w.after(12))
		assert.Equal(t, "scan running 1.00; example/1.tzf", w.after(16))
		assert.Equal(
			t,
			"scan running 0.03; example/1.tzf example/2.tzf",
			w.after(6),
			"filed before the photos, whose progress starts again",
		)
		assert.Equal(t, "example/1.tzf example/2.tzf", w.after(147), "the gap")
		assert.Equal(t, "imageProcessing initializing 0.00; example/1.tzf example/2.tzf", w.after(1))
		assert.Equal(t, "example/1.tzf example/2.tzf", w.after(2))
	})
}

func TestCancelLingersAndFilesThePartialSweep(t *testing.T) {
	simulate(t, func(w wire) {
		cancel := fmt.Sprint("/tasks/", *w.launch(`{"colorMode":"OFF"}`).ID)
		w.after(30)
		for range 2 {
			assert.Equal(t, http.StatusOK, w.send("DELETE", cancel, "").Code)
		}
		assert.Equal(t, http.StatusNotFound, w.send("DELETE", "/tasks/99", "").Code)
		assert.Equal(t, "scan running 0.50; example/1.tzf", w.after(12.5))
		assert.Equal(t, "example/1.tzf example/2.tzf", w.after(1))
		scans := get[[]scanner.Scan](w, "/scans")
		assert.InDelta(t, 0.55, float64(*scans[1].File.Points)/float64(*scans[0].File.Points), 0.03)
	})
}

func TestProjectsAreasAndShiftingIDs(t *testing.T) {
	simulate(t, func(w wire) {
		example := get[[]scanner.Project](w, "/projects")[0]
		w.send("POST", "/projects", `{"projectName":"barn","projectUUID":"b"}`)
		w.launch(
			`{"projectUUID":"` + example.UUID + `","colorMode":"OFF","scanType":"AreaScan",` +
				`"startHA":6,"deltaHA":1,"startVA":1,"deltaVA":1}`,
		)
		assert.Equal(t, "example/1.tzf barn/1_1.tzf", w.after(60), "a UUID alone selects nothing")
		assert.Equal(t, 1, get[[]scanner.Project](w, "/projects")[1].NextStation)

		w.send("DELETE", "/projects/0", "")
		left := get[scanner.Scan](w, "/scans/0")
		assert.Equal(t, "barn/1_1.tzf", left.File.Name)
		assert.NotEqual(t, left.ID, left.FileID)
		assert.Equal(t, http.StatusNotFound, w.send("GET", "/scans/1", "").Code)
	})
}

func TestScanFromAMovedTripodShowsTheTrueRoom(t *testing.T) {
	simulate(t, func(w wire) {
		require.Equal(t, http.StatusOK, w.send("POST", "/sim/tripod", `{"x":2,"y":0.5,"height_m":1.5,"heading_deg":30}`).Code)
		assert.True(t, get[scanner.Status](w, "/status").Moved)
		w.launch(`{"colorMode":"OFF"}`)
		w.after(60)
		assert.False(t, get[scanner.Status](w, "/status").Moved)

		data := w.send("GET", "/tzfs/2/file", "").Body.Bytes()
		file, err := tzf.Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		assert.Greater(t, math.Hypot(file.Level[0][2], file.Level[1][2]), 1e-4, "the tripod is tilted")
		toRoom := geom.Pose{Turn: 30 * geom.Degree, Shift: geom.Vec{X: 2, Y: 0.5, Z: 1.5}}.Motion()
		var room cloud.Extent
		require.NoError(t, file.Scan(nil).Points(t.Context(), func(batch []cloud.Point) error {
			for _, p := range batch {
				v := toRoom.Point(geom.Vec{X: p.X, Y: p.Y, Z: p.Z})
				room.Add([]cloud.Point{{X: v.X, Y: v.Y, Z: v.Z}})
			}
			return nil
		}))
		const behindTheWindow = 0.13
		assert.InDeltaSlice(t, []float64{-4.5, -3, 0}, room.Min[:], 0.007)
		assert.InDeltaSlice(t, []float64{4.5, 3 + behindTheWindow, 3}, room.Max[:], 0.007)
		assert.Equal(t, file.Declared, room.Points)
		assert.Less(t, room.Points, int64(file.Rows*file.Cols), "some beams are missed")
	})
}

func TestConditionsRoute(t *testing.T) {
	simulate(t, func(w wire) {
		assert.Equal(t, http.StatusBadRequest, w.send("POST", "/sim/conditions", `{"batery":5}`).Code)
		w.send("POST", "/sim/conditions", `{"battery":5}`)
		assert.Equal(t, 5.0, *get[scanner.Status](w, "/status").BatteryLevel)
	})
}
