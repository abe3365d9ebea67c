package pairing

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// iOS refuses a server's certificate that lasts over 825 days, or lacks alternative names or the serverAuth usage
// (https://support.apple.com/103769). It starts in the past, for a phone whose clock is behind the bridge's.
const (
	backdated = 30 * 24 * time.Hour
	lasts     = 790 * 24 * time.Hour
)

// ownCertificate returns the one at path, or makes it. It is replaced only when it has expired, since every
// phone asks its owner again about a new one.
func ownCertificate(path string, hosts []string) (*tls.Certificate, error) {
	old, err := tls.LoadX509KeyPair(path, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, api.CacheError.Errorf("%s: %v", path, err).WithHint("Remove it, and the bridge makes a new one.")
	case time.Now().Before(old.Leaf.NotAfter):
		return &old, nil
	default:
		hosts = append(hosts, old.Leaf.DNSNames...)
		hosts = append(hosts, api.Views(old.Leaf.IPAddresses, net.IP.String)...)
	}
	text, err := selfSigned(hosts)
	if err != nil {
		return nil, api.InvalidRequest.Errorf("no certificate can name those hosts: %v", err)
	}
	made, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, err
	}
	return &made, filedir.WriteFile(path, text, 0o600)
}

// selfSigned returns a certificate and its key in PEM. It is no authority, so it can vouch for no other site.
func selfSigned(hosts []string) ([]byte, error) {
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "X9 bridge"},
		NotBefore:             time.Now().Add(-backdated),
		NotAfter:              time.Now().Add(lasts),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	if len(hosts) == 0 {
		hosts = []string{"localhost"}
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), err
}
