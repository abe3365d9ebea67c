package pairing

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Port is where phones reach the bridge, always over TLS. It stays shut until there is a phone to pair or serve.
type Port struct {
	Addr string
	// Certificate is the owner's. If it is nil, the bridge keeps one of its own at CertificatePath.
	Certificate     *tls.Certificate
	CertificatePath string
	// Serve takes over a listener, and returns at once.
	Serve func(net.Listener)

	mu                   sync.Mutex
	address, fingerprint string // once open
}

// Open starts listening, unless it already does. A certificate that has to be made names the hosts.
func (p *Port) Open(hosts []string) (address, fingerprint string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.address != "" {
		return p.address, p.fingerprint, nil
	}
	certificate := p.Certificate
	if certificate == nil {
		certificate, err = ownCertificate(p.CertificatePath, hosts)
		if err != nil {
			return "", "", err
		}
	}
	listener, err := tls.Listen("tcp", p.Addr, &tls.Config{Certificates: []tls.Certificate{*certificate}})
	if err != nil {
		return "", "", api.Conflict.Errorf("cannot listen for phones: %v", err).
			WithHint("Stop what is using that address, or set BRIDGE_PHONE_ADDR and restart the bridge.")
	}
	p.Serve(listener)
	p.address = listener.Addr().String()
	p.fingerprint = fmt.Sprintf("% X", sha256.Sum256(certificate.Certificate[0]))
	return p.address, p.fingerprint, nil
}
