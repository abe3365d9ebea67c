package bridge_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/rest"
)

// access lists the routes by the roles that may use them. It is written out apart from the server's own table.
var access = map[string]string{
	"none viewer agent worker operator admin": "GET /health, POST /phones",
	"viewer agent worker operator admin":      "GET /whoami, GET /workers, GET /scans/{id}/tzf",
	"viewer agent operator admin": `GET /rules, GET /status, GET /events, GET /log, GET /scan-modes,
		GET /projects, GET /scans, GET /scans/{id}, GET /scans/{id}/preview, GET /scans/{id}/view,
		GET /scans/{id}/coverage, GET /scans/{id}/coverage/image,
		POST /aim, GET /exports/{id}, GET /exports/{id}/file, GET /measurements/{id}, GET /measurements/{id}/evidence,
		GET /jobs, GET /jobs/{id}, GET /grants, GET /scans/{id}/next-station/plan, GET /scans/{id}/next-station,
		GET /scans/{id}/next-station/image, GET /next-stations, GET /missions, GET /projects/{id}/mission,
		GET /projects/{id}/mission/targets/{target}/ask/image, GET /projects/{id}/registration,
		GET /projects/{id}/registration/plan, POST /projects/{id}/registration/face, GET /projects/{id}/minimap,
		GET /projects/{id}/registration/choices, GET /projects/{id}/registration/stations/{station}/places,
		GET /projects/{id}/control, DELETE /phones/{id}, GET /projects/{id}/view,
		GET /projects/{id}/handover, GET /projects/{id}/handover/{handover}/{name},
		GET /projects/{id}/measurements, GET /site-measurements/{id}/evidence, GET /site-measurements/{id}/dxf,
		GET /recipes, GET /recipes/{id}, GET /runs, GET /runs/{id}, GET /runs/{id}/recipe`,
	"agent operator admin": `POST /log, POST /projects, POST /scans, POST /scans/check, POST /scans/{id}/exports,
		POST /scans/{id}/measurements, POST /jobs/{id}/cancel, PUT /scans/{id}/next-station, PUT /projects/{id}/mission,
		POST /projects/{id}/mission/targets, POST /projects/{id}/mission/targets/{target}/ask,
		POST /projects/{id}/mission/ready,
		POST /projects/{id}/registration, POST /runs, POST /runs/check, POST /runs/{id}/advance, POST /runs/{id}/propose,
		POST /projects/{id}/registration/choices, DELETE /projects/{id}/registration/choices/{choice},
		PUT /projects/{id}/control, DELETE /projects/{id}/control, POST /projects/{id}/measurements,
		POST /runs/{id}/cancel, POST /projects/{id}/handover`,
	"operator admin": `DELETE /scans/{id}, POST /jobs/{id}/approve, POST /grants, DELETE /grants/{id},
		POST /projects/{id}/mission/sign-off, POST /pairings, GET /phones, POST /scans/stop`,
	"worker": `POST /work/claim, POST /work/{id}/progress, GET /work/{id}/merged, PUT /work/{id}/merged,
		POST /work/{id}/result, POST /work/{id}/fail`,
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	r := newRig(t)
	var tried []string
	for allowed, routes := range access {
		for route := range strings.SplitSeq(routes, ",") {
			route = strings.TrimSpace(route)
			tried = append(tried, route)
			concrete := strings.NewReplacer("{id}", "0123abcd", "{target}", "wall", "{station}", "1", "{choice}", "c").
				Replace(route)
			for _, role := range []string{"none", "unknown", "viewer", "agent", "worker", "operator", "admin"} {
				if route == "GET /events" && strings.Contains(allowed, role) {
					r.as(api.Role(role)).events()
					continue
				}
				// The body is not JSON, which shows that the role is judged first.
				got := r.as(api.Role(role)).send(concrete, "{")
				switch {
				case slices.Contains(strings.Fields(allowed), role) || strings.HasPrefix(allowed, "none"):
					assert.Contains(t, []int{200, 400, 404, 409, 412}, got.status, "%s as %s: %s", route, role, got.body)
					assert.NotEmpty(t, got.body, route)
				case role == "none" || role == "unknown":
					assert.Equal(t, http.StatusUnauthorized, got.status, "%s as %s", route, role)
				default:
					assert.Equal(t, http.StatusForbidden, got.status, "%s as %s", route, role)
				}
				r.assertNoSecret(string(got.body))
			}
		}
	}
	assert.ElementsMatch(t, rest.Patterns(), tried)
	assert.Zero(t, r.scanner.launches.Load())
	r.assertNoSecret(r.viewer.log())
}

func TestConventions(t *testing.T) {
	r := newRig(t)
	for route, status := range map[string]int{"GET /nothing": 404, "DELETE /status": 405, "GET /scans/a/b/c/d": 404} {
		got := r.agent.send(route, nil)
		assert.Equal(t, status, got.status, route)
		assert.Empty(t, got.body, route)
	}
	r.as("none").refused("GET /status?token="+r.agent.token+"&access_token="+r.agent.token, nil, api.Unauthorized, "")
	r.agent.refused("GET /scans/..%2Fstatus%3Fx%23y", nil, api.NotFound, "No such scan")
	r.agent.refused("GET /scans/..%2F..%2Fbridge.db/tzf", nil, api.NotFound, "No such scan")
	r.agent.refused("POST /scans", `{"color": "yes"}`, api.InvalidRequest, "color must be true or false, not string")
	r.agent.refused("POST /log", `{"text": "`+strings.Repeat("a", 1<<20)+`"}`, api.InvalidRequest, "the body is over")
	r.agent.refused("GET /log?since=yesterday", nil, api.InvalidRequest, "RFC 3339")
	r.agent.refused("POST /projects", api.ProjectRequest{Name: " site "}, api.Conflict, "already exists")
	for _, name := range []string{" ", "a/b", "..", "a\nb", strings.Repeat("é", 33)} {
		r.agent.refused("POST /projects", api.ProjectRequest{Name: name}, api.InvalidRequest, "1 to 64 bytes")
	}
}
