//go:build unix

// Package watch is the page on which the person sees a private desktop, stops the
// agent, or takes the desktop over. It runs in a process of its own.
package watch

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/private"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/clock"
)

//go:embed page
var page embed.FS

// Viewer serves the page. Every path begins with a random token.
type Viewer struct {
	settings *settings.Settings
	number   int // of the desktop, or 0 for the first
	token    string
	ticket   string // leads to the token, once
	redeemed atomic.Bool
	routes   *http.ServeMux

	mu      sync.Mutex
	running *private.Running
	driver  desktop.Driver

	sending sync.Mutex
	pressed bool // the person holds a button
}

// New returns the viewer of the private desktop with that number or, for 0, of the
// first that runs. The desktop may start later.
func New(s *settings.Settings, number int) *Viewer {
	v := &Viewer{settings: s, number: number, token: rand.Text(), ticket: rand.Text(), routes: http.NewServeMux()}
	files, _ := fs.Sub(page, "page") // the name is valid
	v.routes.Handle("GET /", http.FileServerFS(files))
	v.routes.Handle("GET /state", handler(v.state))
	v.routes.Handle("GET /frame", handler(v.frame))
	v.routes.Handle("POST /stop", action(v.stop))
	v.routes.Handle("POST /resume", action(v.resume))
	v.routes.Handle("POST /take-over", action(v.takeOver))
	v.routes.Handle("POST /hand-back", action(v.handBack))
	v.routes.Handle("POST /input", handler(v.input))
	return v
}

// Path is the page's path, which is as good as a password.
func (v *Viewer) Path() string { return "/" + v.token + "/" }

// TicketPath leads to Path, but only once. It is for a browser's command line, which
// other users can read.
func (v *Viewer) TicketPath() string { return "/" + v.ticket + "/" }

// ServeHTTP implements http.Handler.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
	given, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1 }
	switch {
	case is(v.token):
		http.StripPrefix("/"+v.token, v.routes).ServeHTTP(w, r)
	case is(v.ticket) && !v.redeemed.Swap(true):
		http.Redirect(w, r, v.Path(), http.StatusSeeOther)
	default:
		http.Error(w, "Open the address that `hands-mcp watch` printed.", http.StatusForbidden)
	}
}

// handler answers with its error's words, for the page to show.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

func action(do func(context.Context) error) handler {
	return func(_ http.ResponseWriter, r *http.Request) error { return do(r.Context()) }
}

var errNoDesktop = errors.New("no private desktop is running")

// attach returns the desktop that runs now.
func (v *Viewer) attach() (*private.Running, desktop.Driver, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := private.Find(string(v.settings.Dir), v.number)
	if v.running != nil && (now == nil || now.Scratch != v.running.Scratch) {
		_ = v.driver.Close() // its desktop has gone
		v.running = nil
	}
	if now == nil {
		return nil, desktop.Driver{}, errNoDesktop
	}
	if v.running == nil {
		v.running = now
		v.driver = x11.New(desktop.Session{Env: now.Env}).Parts()
	}
	return v.running, v.driver, nil
}

// Close lets go of the desktop, and reports whether that is still taken over.
func (v *Viewer) Close() (takenOver bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.running == nil {
		return false
	}
	_ = v.driver.Close() // the desktop may have gone
	return v.running.TakenOver()
}

type state struct {
	Desktop   int     `json:"desktop"` // 0 while none runs
	Stopped   bool    `json:"stopped"`
	TakenOver bool    `json:"taken_over"`
	Calls     []entry `json:"calls"`
}

func (v *Viewer) state(w http.ResponseWriter, _ *http.Request) error {
	_, err := os.Lstat(v.killPath())
	s := state{Stopped: err == nil, Calls: latestCalls(string(v.settings.Security.AuditPath))}
	if running, _, err := v.attach(); err == nil {
		s.Desktop = running.Number
		s.TakenOver = running.TakenOver()
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(s)
}

// frame sends the screen once it differs from the one named by "after", or else
// nothing when a while has passed.
func (v *Viewer) frame(w http.ResponseWriter, r *http.Request) error {
	const interval, looks = 80 * time.Millisecond, 25
	_, driver, err := v.attach()
	if err != nil {
		return err
	}
	displays, err := driver.Displays(r.Context())
	if err != nil {
		return err
	}
	for range looks {
		f, err := driver.Capture(r.Context(), displays[0].Bounds, nil)
		if err != nil {
			return err
		}
		if digest := strconv.FormatUint(bitmap.Digest(f.Image), 16); digest != r.URL.Query().Get("after") {
			w.Header().Set("Content-Type", canvas.PNGType)
			w.Header().Set("Frame-Digest", digest)
			_, _ = w.Write(canvas.PNG(f.Image).Data) // the page may have closed
			return nil
		}
		if err := clock.Sleep(r.Context(), interval); err != nil {
			return err
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (v *Viewer) killPath() string { return string(v.settings.Security.KillSwitchPath) }

func (v *Viewer) stop(context.Context) error {
	if _, err := os.Lstat(v.killPath()); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(v.killPath()), 0o700); err != nil {
		return err
	}
	return os.WriteFile(v.killPath(), nil, 0o600)
}

func (v *Viewer) resume(context.Context) error {
	if err := os.Remove(v.killPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (v *Viewer) takeOver(context.Context) error {
	running, _, err := v.attach()
	if err != nil {
		return err
	}
	return running.TakeOver()
}

func (v *Viewer) handBack(context.Context) error {
	running, driver, err := v.attach()
	if err != nil {
		return err
	}
	v.sending.Lock()
	defer v.sending.Unlock()
	v.pressed = false
	return errors.Join(driver.Halt(), running.HandBack())
}
