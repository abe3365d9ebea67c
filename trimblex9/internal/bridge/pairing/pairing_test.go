package pairing

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

func TestACodeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.TempDir())
		require.NoError(t, err)
		defer func() { assert.NoError(t, db.Close()) }()
		phones := Phones{DB: db, Port: &Port{address: "already open"}}
		pairAfter := func(wait time.Duration, token string) error {
			offer, err := phones.Offer(api.Caller{Name: "operator", Role: api.Operator}, api.PairingRequest{})
			require.NoError(t, err)
			time.Sleep(wait)
			_, err = phones.Pair(api.PhoneRequest{Code: offer.Code, Token: strings.Repeat(token, minTokenLength)})
			return err
		}
		assert.NoError(t, pairAfter(9*time.Minute, "a"))
		assert.ErrorContains(t, pairAfter(11*time.Minute, "b"), "no longer valid")
	})
}

func TestTheCertificateIsKeptUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := t.TempDir() + "/phones.pem"
		first, err := ownCertificate(path, []string{"10.0.0.7", "pi.local"})
		require.NoError(t, err)
		time.Sleep(lasts - time.Hour)
		same, err := ownCertificate(path, []string{"10.9.9.9"})
		require.NoError(t, err)
		assert.Equal(t, first.Certificate, same.Certificate)

		time.Sleep(2 * time.Hour)
		renewed, err := ownCertificate(path, nil)
		require.NoError(t, err)
		assert.True(t, renewed.Leaf.NotAfter.After(time.Now()))
		assert.NoError(t, renewed.Leaf.VerifyHostname("10.0.0.7"))
		assert.NoError(t, renewed.Leaf.VerifyHostname("pi.local"))
	})
}

func TestThePhonesNetworkComesFirst(t *testing.T) {
	var links []link
	for _, text := range []string{
		"lo 127.0.0.1/8", "docker0 172.17.0.1/16", "usb0 192.168.42.2/24", "eth0 169.254.3.4/16",
		"eth1 10.0.0.7/24", "wlan0 fe80::1/64", "wlan0 172.20.10.3/28",
	} {
		name, address, _ := strings.Cut(text, " ")
		ip, network, err := net.ParseCIDR(address)
		require.NoError(t, err)
		links = append(links, link{name, &net.IPNet{IP: ip, Mask: network.Mask}})
	}
	want := []string{"172.20.10.3", "10.0.0.7", "192.168.42.2", "172.17.0.1"}
	assert.Equal(t, want, likeliest(links, net.ParseIP("192.168.42.1")))
}
