package scannersim

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Prefix is where the scanner's API is. The control routes are beside it, under /sim.
const Prefix = "/api/v1"

// ServeHTTP implements http.Handler.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.prepare.Do(s.fill)
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	s.routes.ServeHTTP(w, r)
}

// reply is what a route answers. A body of bytes is sent as it is, and any other as JSON.
type reply struct {
	status int
	body   any
}

var (
	notFound = reply{status: http.StatusNotFound}
	dropped  = reply{}
)

func ok(body any) reply { return reply{http.StatusOK, body} }

func refuse(status int, why string) reply { return reply{status, map[string]string{"error": why}} }

// request is a route's input: the {id} of its path, or -1, and its body.
type request struct {
	id   int
	body []byte
}

func (s *Sim) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	for _, route := range []struct {
		method, path string
		answer       func(request) reply
	}{
		{"GET", "/status", s.status},
		{"GET", "/errors", func(request) reply { return ok(noErrors) }},
		{"GET", "/diagnostics", func(request) reply { return ok([]string{}) }},
		{"GET", "/projects", s.listProjects},
		{"POST", "/projects", s.createProject},
		{"DELETE", "/projects/{id}", s.deleteProject},
		{"GET", "/scans", s.listScans},
		{"GET", "/scans/modes", func(request) reply { return ok(modes) }},
		{"GET", "/scans/{id}", s.getScan},
		{"POST", "/scans", s.launch},
		{"DELETE", "/scans/{id}", s.deleteScan},
		{"GET", "/tasks", s.listTasks},
		{"DELETE", "/tasks/{id}", s.cancelTask},
		{"GET", "/tzfs/{id}", s.byFile(func(i int) any { return s.describe(i).File })},
		{"GET", "/tzfs/{id}/file", s.byFile(func(i int) any { return s.scans[i].tzf })},
		{"GET", "/tzfs/{id}/preview", s.byFile(func(i int) any { return s.scans[i].preview })},
		{"GET", "/tzfs/{id}/thumbnail", s.byFile(func(i int) any { return s.scans[i].preview })},
	} {
		mux.HandleFunc(route.method+" "+Prefix+route.path, s.handler(route.answer))
	}
	mux.HandleFunc("POST /sim/tripod", s.controlTripod)
	mux.HandleFunc("POST /sim/conditions", s.controlConditions)
	return mux
}

// handler answers under the lock.
func (s *Sim) handler(answer func(request) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		_, _ = body.ReadFrom(r.Body) // what did not arrive is garbage, as to the scanner
		id, err := strconv.Atoi(r.PathValue("id"))
		if err != nil {
			id = -1
		}
		out := dropped
		conditions, _ := s.now()
		if !conditions.Offline {
			s.locked(func() { out = answer(request{id, body.Bytes()}) })
		}
		out.send(w, conditions)
	}
}

func (r reply) send(w http.ResponseWriter, c Conditions) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	data, isFile := r.body.([]byte)
	if !isFile && r.body != nil {
		data, _ = json.Marshal(r.body) // our own types
		w.Header().Set("Content-Type", "application/json")
	}
	if isFile && c.ShortFile {
		data = data[:len(data)/2]
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(r.status)
	if isFile && c.CutDownload {
		data = data[:len(data)/2]
	}
	_, _ = w.Write(data)
}

func (s *Sim) addProject(name, uuid string) *project {
	s.current = &project{scanner.Project{Name: name, UUID: uuid, NextStation: 1}, map[int]int{}}
	s.projects = append(s.projects, s.current)
	return s.current
}

func (s *Sim) createProject(r request) reply {
	var p scanner.Project
	if json.Unmarshal(r.body, &p) != nil || p.Name == "" {
		return refuse(http.StatusBadRequest, "projectName is missing")
	}
	p = s.addProject(p.Name, p.UUID).Project
	p.ID = new(len(s.projects) - 1)
	return ok(p)
}

func (s *Sim) deleteProject(r request) reply {
	if r.id < 0 || r.id >= len(s.projects) {
		return notFound
	}
	if gone := s.projects[r.id]; !s.conditions.IgnoreDelete {
		s.projects = slices.Delete(s.projects, r.id, r.id+1)
		s.scans = slices.DeleteFunc(s.scans, func(sc *scan) bool { return sc.project == gone })
	}
	return ok(nil)
}

func (s *Sim) deleteScan(r request) reply {
	if r.id < 0 || r.id >= len(s.scans) {
		return notFound
	}
	if !s.conditions.IgnoreDelete {
		s.scans = slices.Delete(s.scans, r.id, r.id+1)
	}
	return ok(nil)
}

func (s *Sim) launch(r request) reply {
	if s.task != nil {
		return refuse(http.StatusConflict, "taskManager is busy")
	}
	asked := s.adopt(r.body)
	p := s.projectFor(asked)
	if p == nil {
		return refuse(http.StatusConflict, "there is no project")
	}
	s.current = p
	asked.ProjectName = p.Name
	asked.ProjectUUID = p.UUID
	s.launches++
	t, ctx := s.begin("scan", Levelling, echo(asked))
	s.running.Go(func() { _ = rescue.Call(func() error { s.run(ctx, t, p, asked); return nil }) })
	if s.conditions.LoseLaunch {
		return dropped
	}
	return reply{http.StatusAccepted, t.Task}
}

// adopt returns the request that the scanner makes of a body.
func (s *Sim) adopt(body []byte) scanner.Request {
	usual := scanner.Request{Mode: modes[0].Name, Type: scanner.FullDome, ColorMode: scanner.ColorOn}
	r := usual
	err := json.Unmarshal(body, &r)
	_, known := modeNamed(r.Mode)
	if r.Type == scanner.FullDome {
		r.Window = nil
	} else if r.Type != scanner.AreaScan || r.Window == nil || r.Check() != nil {
		return usual
	}
	if err != nil || !known || s.conditions.IgnoreScan ||
		r.ColorMode != scanner.ColorOn && r.ColorMode != scanner.ColorOff {
		return usual
	}
	return r
}

func (s *Sim) projectFor(r scanner.Request) *project {
	i := slices.IndexFunc(s.projects, func(p *project) bool { return p.Name == r.ProjectName && p.UUID == r.ProjectUUID })
	switch {
	case i >= 0:
		return s.projects[i]
	case slices.Contains(s.projects, s.current):
		return s.current
	case len(s.projects) > 0:
		return s.projects[len(s.projects)-1]
	}
	return nil
}

func (s *Sim) cancelTask(r request) reply {
	switch {
	case s.task == nil || *s.task.ID != r.id:
		return notFound
	case s.conditions.RefuseCancel:
		return refuse(http.StatusInternalServerError, "cannot cancel")
	}
	s.task.cancel()
	return ok(nil)
}
