package bridgemode

import (
	"bytes"
	"image"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

const agentToken, personToken = "the-agent's-token", "the-person's-token"

// stub is a bridge that has only the routes given, as "METHOD /path", and none of our own bridge's additions.
type stub struct {
	*chat
	mu       sync.Mutex
	requests []string
}

func newStub(t *testing.T, routes map[string]any) *stub {
	s := &stub{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		route := r.Method + " " + strings.TrimPrefix(r.RequestURI, "/v1")
		who := map[string]string{"Bearer " + agentToken: "",
			"Bearer " + personToken: "person: "}[r.Header.Get("Authorization")]
		s.mu.Lock()
		s.requests = append(s.requests, strings.TrimSpace(who+route+" "+string(body)))
		s.mu.Unlock()
		switch reply := routes[route].(type) {
		case string:
			_, _ = io.WriteString(w, reply)
		case func(http.ResponseWriter):
			reply(w)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	s.chat = &chat{t: t, config: configFor(t, server.URL+"/v1/", agentToken, personToken), answer: mcpclient.Agree}
	s.connect(mcpclient.Options{Answer: s.ask})
	return s
}

// sent returns the requests since it was last called.
func (s *stub) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func status(code int, body string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Location", "/v1/status")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func TestToolList(t *testing.T) {
	c := newStub(t, nil).Client
	mcptest.Sweep(t, c)
	mcptest.Snapshot(t, c, "testdata/tools")
	for _, tool := range c.List() {
		assert.NotRegexp(t, "approve|grant|delete", tool.Name)
	}
	t.Run("contract", func(t *testing.T) {
		mcptest.Contract(t, c, "trimblex9-bridge.tools.json", "scanner_wait_for_job.timeout_s")
	})
}

func TestRequests(t *testing.T) {
	s := newStub(t, nil)
	for _, c := range [][3]string{
		{"scanner_scan", `{"scan_id": "../status?x#y"}`, "GET /scans/..%2Fstatus%3Fx%23y"},
		{"scanner_export_info", `{"export_id": "exp/1:2 {}"}`, "GET /exports/exp%2F1%3A2%20%7B%7D"},
		{"scanner_scans", `{"project_id": "a&b"}`, "GET /scans?project_id=a%26b"},
		{"scanner_scans", `{"project_id": null}`, "GET /scans"},
		{"scanner_permissions", `{"project_id": "p"}`, "GET /grants"},
		{"scanner_log", `{"project_id": "p", "since": "2030-01-01T00:00:00+01:00"}`,
			"GET /log?project_id=p&since=2030-01-01T00%3A00%3A00%2B01%3A00"},
		{"scanner_add_note", `{"text": "dry"}`, `POST /log {"text":"dry"}`},
		{"scanner_cancel_job", `{"job_id": "j"}`, "POST /jobs/j/cancel"},
		{"scanner_export", `{"scan_id": "s"}`, `POST /scans/s/exports {"format":"ply","intensity":"auto"}`},
		{"scanner_measure", `{"scan_id": "s"}`, `POST /scans/s/measurements {"kind":"opening"}`},
		{"scanner_aim", `{"reference_scan_id": "s", "x0": 1, "y0": 2, "x1": 3, "y1": 4, "margin_deg": -1}`,
			`POST /aim {"reference_scan_id":"s","box":{"x0":1,"y0":2,"x1":3,"y1":4},"margin_rad":0}`},
		{"scanner_plan_station", `{"scan_id": "s", "subject_x0": 0, "subject_x1": 9}`,
			"GET /scans/s/next-station/plan?subject=0%2C9"},
		{"scanner_propose_station", `{"scan_id": "s", "note": "n", "marker_x": 1, "marker_y": 2}`,
			`PUT /scans/s/next-station {"marker":{"x":1,"y":2,"label":""},"note":"n","labels":[],"boxes":[]}`},
		{"scanner_set_mission", `{"project_id": "p", "goal": "g", "kind": "room", "done_when": "d"}`,
			`PUT /projects/p/mission {"goal":"g","kind":"room","done_when":"d","targets":[]}`},
		{"scanner_update_targets", `{"project_id": "p", "targets": [{"target_id": "t", "question": "", "tolerance": null}]}`,
			`POST /projects/p/mission/targets {"targets":[{"target_id":"t","question":"","tolerance":null}]}`},
		{"scanner_ask", `{"project_id": "p", "target_id": "t"}`, "POST /projects/p/mission/targets/t/ask"},
		{"scanner_wall_face", `{"project_id": "p", "from_xy": [0, 0], "to_xy": [1, 2]}`,
			`POST /projects/p/registration/face {"from":[0,0],"to":[1,2]}`},
	} {
		assert.Equal(t, "HTTP 404: ", s.Fails(c[0], c[1]), c[0])
		sent := s.sent()
		assert.Equal(t, c[2], sent[len(sent)-1])
	}
	assert.Equal(t, "invalid id '..'", s.Fails("scanner_job", args{"job_id": ".."}))
	assert.Contains(t, s.Fails("scanner_plan_station", args{"scan_id": "s", "subject_x0": 1}), "or neither")
	assert.Empty(t, s.sent())
}

func TestReplies(t *testing.T) {
	s := newStub(t, map[string]any{
		"GET /jobs/later":       `{"job_id":"later","new_field":{"n":12345678901234567890}}`,
		"GET /jobs/empty":       "",
		"GET /jobs/html":        "<html>",
		"GET /jobs/plain":       status(400, `{"title": "Bad request"}`),
		"GET /jobs/moved":       status(302, ""),
		"GET /jobs/echo":        status(500, "you sent "+agentToken),
		"GET /scans/s/coverage": `{"point_count":5}`,
		"GET /projects/p/registration": `{"summary": "3 stations", "stations": [{"station": 1, "verdict": ` +
			`"confirmed"}, {"station": 2, "verdict": "single", "reasons": ["one tie"]}, {"station": 3}]}`,
	})
	assert.Equal(
		t,
		`{"job_id":"later","new_field":{"n":12345678901234567890}}`,
		s.OK("scanner_job", args{"job_id": "later"}).Text(),
	)
	assert.Equal(t, "null", s.OK("scanner_job", args{"job_id": "empty"}).Text())
	for id, want := range map[string]string{"html": "^bridge sent a response that is not JSON",
		"plain": "^400: Bad request$", "moved": "^HTTP 302", "echo": `^HTTP 500: you sent \*\*\*$`} {
		assert.Regexp(t, want, s.Fails("scanner_job", args{"job_id": id}))
	}
	assert.Equal(
		t,
		[]string{`{"point_count":5}`, "(no picture: HTTP 404: )"},
		s.OK("scanner_coverage", args{"scan_id": "s"}).Texts,
	)
	assert.Equal(
		t,
		"3 stations\nStation 2: single (one tie)\nStation 3: not placed\n(no map: 404)",
		s.OK("scanner_minimap", args{"project_id": "p"}).Text(),
	)
}

func TestDownloads(t *testing.T) {
	s := newStub(t, map[string]any{
		"GET /scans/..%2Fscan%209/tzf": "whole", "GET /exports/e": `{"format": "copc"}`, "GET /exports/e/file": "LASF",
		"GET /scans/cut/tzf": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "half")
		},
	})
	file := get[saved](s.chat, "scanner_download_scanfile", args{"scan_id": "../scan 9"})
	assert.Regexp(t, `scan_9\.tzf$`, file.Path)
	assert.Regexp(t, `e\.copc\.laz$`, get[saved](s.chat, "scanner_download_export", args{"export_id": "e"}).Path)
	assert.Contains(t, s.Fails("scanner_download_scanfile", args{"scan_id": "../scan 9"}), "already exists")
	assert.Contains(
		t,
		s.Fails("scanner_download_scanfile", args{"scan_id": "cut", "filename": "../x"}),
		"invalid filename",
	)
	assert.Contains(
		t,
		s.Fails("scanner_download_scanfile", args{"scan_id": "cut", "filename": "scan_9.tzf", "overwrite": true}),
		"bridge unreachable",
	)
	kept, err := os.ReadFile(file.Path)
	require.NoError(t, err)
	assert.Equal(t, "whole", string(kept))
}

func TestEveryToolUsesTheShownPixels(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 2500, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var preview bytes.Buffer
	require.NoError(t, jpeg.Encode(&preview, noise, nil))
	s := newStub(t, map[string]any{
		"GET /scans/s/preview": preview.String(),
		"POST /aim":            `{"preview_size": [2500, 1000], "cells_per_pixel": [2, 2]}`,
		"GET /scans/s/next-station/plan?subject=125%2C2500": `{"subject_px": [125, 2500], "candidates": ` +
			`[{"preview_px": [500, 750], "landmark": {"preview_px": null}}]}`,
		"GET /scans/s": `{"partial": true}`,
		"POST /projects/p/mission/targets/t/ask": `{"unseen": [{"subject": {"scan_id": "s", "x0": 2499, ` +
			`"x1": 250, "query": "2499,250"}}]}`,
	})
	shown := s.OK("scanner_preview", args{"scan_id": "s"})
	assert.True(t, strings.HasPrefix(shown.Texts[0], "Preview of scan s: 2000 x 800 px."))
	assert.Equal(t, []int{2000, 800}, []int{shown.Pictures[0].Width, shown.Pictures[0].Height})
	assert.Contains(t, shown.Texts[0], "The scan is partial")
	s.sent()
	assert.JSONEq(t, `{"preview_size": [2000, 800], "cells_per_pixel": [2.5, 2.5]}`,
		s.OK("scanner_aim", args{"reference_scan_id": "s", "x0": 100, "y0": 200, "x1": 2000, "y1": 800}).Text())
	assert.Contains(t, s.sent()[0], `"box":{"x0":125,"y0":250,"x1":2500,"y1":1000}`)
	assert.JSONEq(
		t,
		`{"subject_px": [100, 2000], "candidates": [{"preview_px": [400, 600], "landmark": {"preview_px": null}}]}`,
		s.OK("scanner_plan_station", args{"scan_id": "s", "subject_x0": 100, "subject_x1": 2000}).Text(),
	)
	assert.JSONEq(t, `{"unseen": [{"subject": {"scan_id": "s", "x0": 1999, "x1": 200, "query": "1999,200"}}]}`,
		s.OK("scanner_ask", args{"project_id": "p", "target_id": "t"}).Text())

	for _, width := range []int{2001, 2082, 4165} {
		scale := scaleOf(width, 815)
		for x := -1; x <= 2001; x++ {
			require.Equal(t, x, scale.x(scale.back().x(x)), "a shown pixel comes back as it went")
		}
	}
}

const waitingRun = `{"run_id": "r", "recipe_id": "w", "project_id": "p", "state": "waiting_for_person",
		"waiting_for": "input", "current_step_id": "confirm",
	"steps": [{"step_id": "confirm", "proposal": {"input": {"width_mm": 1180, "height_mm": 900.5},
		"note": "Seen clearly."}}]}`

const stubRecipe = `{"title": "Window", "version": 3, "summary": "Measures one.",
		"inputs": [{"name": "purpose", "prompt": "What for?", "choices": ["blinds", "trim"]}], "steps": [
	{"step_id": "dome", "kind": "action", "operation_id": "startScan", "arguments": {"mode": "STD_L0", "color": true}},
	{"step_id": "box", "kind": "person", "title": "Mark the window", "instructions": "Draw a box.", "needs": ["box"],
		"review": "final"},
	{"step_id": "confirm", "kind": "person", "title": "Confirm", "needs": ["width_mm", "height_mm"],
		"propose_from": "dome"}]}`

func runStub(t *testing.T) *stub {
	return newStub(t, map[string]any{
		"GET /runs/r":          waitingRun,
		"GET /recipes/w":       stubRecipe,
		"POST /runs/r/advance": "{}",
		"GET /runs/over":       `{"recipe_id": "w", "state": "failed"}`,
		"GET /grants":          `[{"project_id": "p", "max_scans": null}]`,
		"GET /projects":        `[{"project_id": "p", "name": "Barn"}]`,
		"POST /grants":         "{}",
		"POST /runs":           "{}",
	})
}

func TestOnlyConsentUsesThePersonsToken(t *testing.T) {
	s := runStub(t)
	last := func() string { sent := s.sent(); return sent[len(sent)-1] }
	s.OK("scanner_start_run", args{"recipe_id": "w", "project_id": "p", "inputs": args{"purpose": "trim"}})
	sent := s.sent()
	assert.Regexp(
		t,
		`^person: POST /grants {"project_id":"p","expires_at":"[-\d]+T[:\d]{8}Z"`+
			`,"max_scans":20,"allow_color":true,"note":"asked in the chat"}$`,
		sent[len(sent)-2],
	)
	assert.Equal(t, `POST /runs {"recipe_id":"w","project_id":"p","inputs":{"purpose":"trim"}}`, sent[len(sent)-1])

	assert.Contains(
		t,
		s.Fails("scanner_advance_run", args{"run_id": "r", "step_id": "confirm", "input": args{"width_mm": 1}}),
		"is the person's",
	)
	assert.Equal(
		t,
		"run over is not waiting for a person (state failed, waiting for nothing)",
		s.Fails("scanner_sign_off", args{"run_id": "over"}),
	)
	assert.Equal(
		t,
		"corrections can only change width_mm, height_mm; not depth",
		s.Fails("scanner_sign_off", args{"run_id": "r", "corrections": args{"depth": 1}}),
	)
	s.person(submitAsIs)
	assert.False(
		t,
		get[signing](s.chat, "scanner_sign_off", args{"run_id": "r", "summary": "All checks passed."}).SignedOff,
	)
	assert.Equal(t, "Confirm: width mm 1180, height mm 900.5. Seen clearly. All checks passed.", s.asked()[1].Message)
	assert.NotContains(t, strings.Join(s.sent(), "\n"), "POST")

	corrects := func(ticked bool) func(mcpclient.Form) mcpclient.Reply {
		return func(mcpclient.Form) mcpclient.Reply {
			return mcpclient.Reply{Action: "accept", Values: args{"confirm": ticked, "width_mm": 1190.0, "height_mm": 900.5}}
		}
	}
	s.person(corrects(false))
	assert.False(
		t,
		get[signing](s.chat, "scanner_sign_off", args{"run_id": "r"}).SignedOff,
		"a changed number is no yes without the tick",
	)
	s.person(corrects(true))
	assert.JSONEq(
		t,
		`{"signed_off": true, "corrected": {"width_mm": 1190}, "run": {}}`,
		s.OK("scanner_sign_off", args{"run_id": "r", "corrections": args{"height_mm": 5}}).
			Text(),
		"the agent's corrections count only with a relay",
	)
	assert.Equal(
		t,
		`person: POST /runs/r/advance {"step_id":"confirm","input":{"confirmed_via":"asked in the chat"`+
			`,"height_mm":900.5,"width_mm":1190}}`,
		last(),
	)

	s.connect(mcpclient.Options{})
	unasked := get[signing](s.chat, "scanner_sign_off", args{"run_id": "r"})
	assert.Regexp(t, "width mm 1180.*person_said", unasked.Message)
	assert.JSONEq(
		t,
		`{"signed_off": true, "relayed": true, "corrected": {"height_mm": 905}, "run": {}}`,
		s.OK("scanner_sign_off", args{"run_id": "r", "person_said": "Yes, but make it 905",
			"corrections": args{"height_mm": 905, "width_mm": 1180}}).
			Text(),
	)
	assert.Contains(t, last(), "relayed by the agent: “Yes, but make it 905”")
}

func TestWordsDoNotOverruleAFormThatThePersonClosed(t *testing.T) {
	t.Parallel()
	s := runStub(t)
	s.person(func(mcpclient.Form) mcpclient.Reply {
		time.Sleep(1100 * time.Millisecond)
		return mcpclient.Reply{Action: "cancel"}
	})
	closed := get[signing](s.chat, "scanner_sign_off", args{"run_id": "r", "person_said": "yes"})
	assert.Equal(t, []any{false, "cancel"}, []any{closed.SignedOff, string(closed.Action)})
	assert.True(t, get[signing](s.chat, "scanner_sign_off", args{"run_id": "r", "person_said": "yes"}).Relayed)
}

func TestPrompts(t *testing.T) {
	s := runStub(t)
	prompt := func(name string, arguments map[string]string) string {
		reply, err := s.MCP.GetPrompt(
			t.Context(),
			mcp.GetPromptRequest{Params: mcp.GetPromptParams{Name: name, Arguments: arguments}},
		)
		require.NoError(t, err)
		require.Len(t, reply.Messages, 1)
		return reply.Messages[0].Content.(mcp.TextContent).Text
	}
	assert.Regexp(
		t,
		`^The person wants: "100% of the barn" \(project p\)\.`,
		prompt("survey_mission", map[string]string{"project_id": "p", "goal": "100% of the barn"}),
	)
	assert.Empty(t, s.sent())
	assert.Regexp(
		t,
		`(?s)^Run the recipe "Window" \(v3\) in project p\.\nMeasures one\..*- purpose: What for\? \(one of: `+
			`blinds, trim\).*scanner_start_run.*`+
			`1\. dome \[action: the bridge calls startScan\]\n2\. Mark the window \[person: .*scanner_advance_run .*\] — `+
			`Draw a box\.\n3\. Confirm .*scanner_sign_off`,
		prompt("run_recipe", map[string]string{"project_id": "p", "recipe_id": "w"}),
	)
}

func TestWorkerCommandNamesTheBridgesComputer(t *testing.T) {
	host, err := os.Hostname()
	require.NoError(t, err)
	for base, want := range map[string]string{"http://127.0.0.1:8795/v1": "http://" + host + ":8795",
		"https://ann:secret@pi/x9/v1/": "https://pi/x9"} {
		address, _ := seenFromLaptop(base)
		assert.Equal(t, want, address)
	}
}
