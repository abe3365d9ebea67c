package bridge

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/options"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/pairing"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/rest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/web"
)

// Handler returns the API at /v1, and the web page at /ui/.
func (b *Bridge) Handler() http.Handler { return b.handler }

// Serve answers requests until ctx ends, over TLS if the settings name a certificate. It closes the listener.
func (b *Bridge) Serve(ctx context.Context, listener net.Listener) error {
	if b.tls != nil {
		listener = tls.NewListener(listener, b.tls)
	}
	return b.serve(ctx, listener, b.handler)
}

func (b *Bridge) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	defer listener.Close()
	server := &http.Server{
		Handler:     handler,
		ReadTimeout: b.patience, // also of an idle connection
		// A browser drops a handshake each time that it asks about a certificate, which is no news.
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		MaxHeaderBytes: 64 << 10,
		BaseContext:    func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // what is still open then is cut
	return server.Close()
}

// withPage adds the web page to the API.
func withPage(api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.Handle("/ui/", web.Handler())
	mux.Handle("GET /{$}", http.RedirectHandler("/ui/", http.StatusFound))
	return mux
}

// phonePort takes no token but a phone's, so that pairing opens the bridge to nobody else.
func (b *Bridge) phonePort(set options.Bridge, s *rest.Server) *pairing.Port {
	port := &pairing.Port{Addr: set.PhoneAddr, CertificatePath: filepath.Join(string(set.Data), "phones.pem")}
	if b.tls != nil {
		port.Certificate = &b.tls.Certificates[0]
	}
	port.Serve = func(listener net.Listener) {
		b.workers.Go(func(ctx context.Context) {
			handler := gzhttp.GzipHandler(withPage(s.Handler(nil))) // a phone's link may be slow
			if err := b.serve(ctx, listener, handler); err != nil {
				slog.Error("stopped listening for phones", "error", err)
			}
		})
	}
	return port
}
