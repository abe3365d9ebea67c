package bridge_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

func TestServesOverTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "bridge.pem")
	both := append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(path, both, 0o600))

	c := prepareRig(t, world.Room(), 0.03).config
	c.Settings.TLSCert, c.Settings.TLSKey = config.Path(path), config.Path(path)
	b, err := bridge.Open(c)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- b.Serve(ctx, listener) }()
	response, err := lender.Client().Get("https://" + listener.Addr().String() + "/v1/health")
	if assert.NoError(t, err) {
		assert.Equal(t, http.StatusOK, response.StatusCode)
		assert.NoError(t, response.Body.Close())
	}
	stop()
	assert.NoError(t, <-served)
	assert.NoError(t, b.Close())
}
