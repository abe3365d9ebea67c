package scannersim

import (
	"net"
	"net/http"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Served is a simulator that listens.
type Served struct {
	*Sim
	// URL is the API's base, as the scanner's client takes it.
	URL    string
	server *http.Server
}

// Start serves a new simulator on a free loopback port.
func Start(options Options) (*Served, error) { return Listen("127.0.0.1:0", options) }

// Listen serves a new simulator at an address.
func Listen(address string, options Options) (*Served, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	sim := New(options)
	s := &Served{
		sim,
		"http://" + listener.Addr().String() + Prefix,
		&http.Server{Handler: sim, ReadHeaderTimeout: time.Minute},
	}
	rescue.Go(func() { _ = s.server.Serve(listener) }) // it ends at Close
	return s, nil
}

// Close stops listening, and stops the scan in progress.
func (s *Served) Close() {
	_ = s.server.Close()
	s.Sim.Close()
}
