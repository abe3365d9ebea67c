// Package rest serves the bridge's HTTP API: it checks the token and role, decodes, calls one service and encodes.
package rest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/delivery"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/export"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/pairing"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/proposal"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/queue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/run"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/stationcache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
)

// Server is the services behind the API.
type Server struct {
	About api.BridgeStatus
	// BodyPatience is how long the body of a known caller's request may stand still.
	BodyPatience time.Duration

	DB           *store.DB
	Scanner      *instrument.Instrument
	Catalogue    *catalogue.Catalogue
	Jobs         *job.Runner
	Queue        *queue.Queue
	Exports      *export.Exports
	Measurements *measure.Measurements
	Stations     *stationcache.Stations
	Registrar    *registrar.Registrar
	Workers      *worker.Pool
	Proposals    *proposal.Proposals
	Missions     *mission.Missions
	Book         *recipe.Book
	Runs         *run.Runs
	Deliveries   *delivery.Deliveries
	Phones       *pairing.Phones

	repeats repeats
}

// Handler returns the API, whose paths start with /v1, for the holders of these tokens and for paired phones.
func (s *Server) Handler(tokens token.Set) http.Handler {
	mux := http.NewServeMux()
	for _, e := range s.endpoints() {
		method, path := e.pattern.Split()
		mux.HandleFunc(method+" /v1"+path, func(w http.ResponseWriter, r *http.Request) {
			c := &call{w: w, r: r, tokens: tokens, patience: s.BodyPatience}
			if err := rescue.Call(func() error { return s.serve(c, e) }); err != nil {
				c.refuse(api.AsProblem(err))
			}
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if _, pattern := mux.Handler(r); pattern == "" {
			w = bodiless{w}
		}
		mux.ServeHTTP(w, r)
	})
}

// Patterns lists every route as "METHOD /path".
func Patterns() []string {
	return api.Views(new(Server).endpoints(), func(e endpoint) string { return string(e.pattern) })
}

// serve decides on the token and role before any of the body is read.
func (s *Server) serve(c *call, e endpoint) (err error) {
	if e.who == nil {
		return e.handle(c)
	}
	c.by, err = s.identify(c)
	if api.Unauthorized.Is(err) {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if err != nil {
		return err
	}
	if !slices.Contains(e.who, c.by.Role) {
		hint := fmt.Sprintf("This token's role is %s; that takes one of %v.", c.by.Role, e.who)
		return api.Cannot(e.action).WithHint(hint)
	}
	return s.repeats.once(c, e.handle)
}

// identify returns the holder of a call's token.
func (s *Server) identify(c *call) (api.Caller, error) {
	scheme, secret, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return api.Caller{}, api.Unauthorized.Errorf("")
	}
	secret = strings.TrimSpace(secret)
	if caller, known := c.tokens.Lookup(secret); known {
		return caller, nil
	}
	return s.Phones.Lookup(secret)
}

// bodiless keeps the status and headers of an unknown route or method, and drops its text.
type bodiless struct{ http.ResponseWriter }

func (bodiless) Write(data []byte) (int, error) { return len(data), nil }
