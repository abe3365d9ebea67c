// Package web is the bridge's page for a phone: what waits for the person, the map, the scans and the log.
//
// The page is static, and calls the API with the token in a header. There is no cookie, so a request
// that another site makes carries no authority.
package web

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

//go:embed page
var files embed.FS

// policy lets the page load and call only the bridge, never turn text into markup, and not be framed.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Handler serves the page at /ui/.
func Handler() http.Handler {
	page, _ := fs.Sub(files, "page") // fails only for a malformed name
	serve := http.NewServeMux()
	serve.Handle("/ui/", http.StripPrefix("/ui", http.FileServerFS(page)))
	serve.Handle("/ui/view3d/", http.StripPrefix("/ui/view3d", http.FileServerFS(view3d.Viewer())))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ui/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		serve.ServeHTTP(w, r)
	})
	return mux
}
