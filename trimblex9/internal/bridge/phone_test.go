package bridge_test

import (
	"bufio"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

func (r *rig) offer(request api.PairingRequest) api.Pairing {
	request.Hosts = []string{"127.0.0.1"}
	return call[api.Pairing](r.person, "POST /pairings", request)
}

// pair returns a phone that calls the bridge's main address.
func (r *rig) pair(name string, role api.Role) (client, api.Phone) {
	phone := r.as("none")
	request := api.PhoneRequest{Code: r.offer(api.PairingRequest{Name: name, Role: role}).Code, Token: tokenOf(name)}
	paired := call[api.Phone](phone, "POST /phones", request)
	phone.token = request.Token
	return phone, paired
}

func tokenOf(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name))) }

// overTLS makes a request of the phones' port, trusting only the certificate in the bridge's folder.
func (r *rig) overTLS(address, path, token string) *http.Response {
	text, err := os.ReadFile(filepath.Join(string(r.config.Settings.Data), "phones.pem"))
	require.NoError(r.t, err)
	roots := x509.NewCertPool()
	require.True(r.t, roots.AppendCertsFromPEM(text))
	request, err := http.NewRequest(http.MethodGet, "https://"+address+path, nil)
	require.NoError(r.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	link := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: link, Timeout: patience}).Do(request)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func TestAPairingCodeWorksOnce(t *testing.T) {
	r := newRig(t)
	stranger := r.as("none")
	replaced := r.offer(api.PairingRequest{})
	offer := r.offer(api.PairingRequest{})
	stranger.refused("POST /phones", api.PhoneRequest{Code: offer.Code, Token: "short"}, api.InvalidRequest, "at least")
	for _, code := range []string{replaced.Code, "", "guess"} {
		stranger.refused("POST /phones", api.PhoneRequest{Code: code, Token: tokenOf("a")}, api.Conflict, "no longer")
	}

	var racers sync.WaitGroup
	var winner atomic.Pointer[api.PhoneRequest]
	for i := range 8 {
		racers.Go(func() {
			request := api.PhoneRequest{Code: offer.Code, Token: tokenOf(fmt.Sprint(i))}
			if got, err := stranger.try("POST /phones", request); err == nil && got.status == http.StatusCreated {
				assert.Nil(t, winner.Swap(&request), "two phones won")
			}
		})
	}
	racers.Wait()
	phones := get[[]api.Phone](r.person, "/phones")
	require.Len(t, phones, 1)

	r.restart()
	assert.Equal(t, phones[0], call[api.Phone](stranger, "POST /phones", winner.Load()), "after a lost reply")
	late := api.PhoneRequest{Code: offer.Code, Token: tokenOf("late")}
	stranger.refused("POST /phones", late, api.Conflict, "bridge unpair phone")
	r.person.ok("DELETE /phones/"+phones[0].PhoneID, nil)
	stranger.refused("POST /phones", winner.Load(), api.Conflict, "no longer valid")
	assert.NotContains(t, r.viewer.log(), offer.Code)
}

func TestEachPhoneIsUnpairedAlone(t *testing.T) {
	r := newRig(t)
	anna, annas := r.pair("Anna", api.Operator)
	client, clients := r.pair("the client", api.Viewer)
	for _, name := range []string{"anna", "agent", "Bridge"} {
		r.person.refused("POST /pairings", api.PairingRequest{Name: name}, api.Conflict, "is taken")
	}
	r.person.refused("POST /pairings", api.PairingRequest{Name: "a\nb"}, api.InvalidRequest, "printable")
	r.person.refused("POST /pairings", api.PairingRequest{Role: api.Admin}, api.InvalidRequest, "operator, viewer")
	anna.refused("POST /pairings", nil, api.Forbidden, "from a phone")
	client.refused("DELETE /phones/"+annas.PhoneID, nil, api.Forbidden, "another's")
	r.agent.refused("DELETE /phones/"+annas.PhoneID, nil, api.Forbidden, "another's")

	held := r.request(r.agent, r.area())
	client.refused("POST /jobs/"+held.JobID+"/approve", nil, api.Forbidden, "viewer")
	assert.Equal(t, "Anna", call[api.Job](anna, "POST /jobs/"+held.JobID+"/approve", nil).ApprovedBy)

	stream := r.overTLS(r.offer(api.PairingRequest{}).Address, "/v1/events", anna.token).Body
	_, err := bufio.NewReader(stream).ReadString('\n')
	require.NoError(t, err)
	r.person.ok("DELETE /phones/"+annas.PhoneID, nil)
	r.person.ok("POST /log", api.NoteRequest{Text: "the gate code"})
	rest, err := io.ReadAll(stream)
	require.NoError(t, err)
	assert.NotContains(t, string(rest), "the gate code")

	r.restart()
	anna.refused("GET /status", nil, api.Unauthorized, "")
	client.ok("GET /status", nil)
	client.ok("DELETE /phones/"+clients.PhoneID, nil)
	client.refused("GET /status", nil, api.Unauthorized, "")
	assert.Contains(t, r.viewer.log(), "Unpaired the phone Anna")
}

func TestThePhonesPortIsForPhonesOnly(t *testing.T) {
	r := newRig(t)
	offer := r.offer(api.PairingRequest{})
	phone, _ := r.pair("Anna", api.Operator)
	r.config.Settings.PhoneAddr = offer.Address
	r.restart()

	page := r.overTLS(offer.Address, "/ui/", "")
	assert.Equal(t, http.StatusOK, page.StatusCode)
	certificate := page.TLS.PeerCertificates[0]
	assert.Equal(t, offer.Fingerprint, fmt.Sprintf("% X", sha256.Sum256(certificate.Raw)))
	assert.False(t, certificate.IsCA)
	assert.Less(t, certificate.NotAfter.Sub(certificate.NotBefore), 825*24*time.Hour)
	assert.Equal(t, http.StatusOK, r.overTLS(offer.Address, "/v1/status", phone.token).StatusCode)
	assert.Equal(t, http.StatusUnauthorized, r.overTLS(offer.Address, "/v1/status", r.person.token).StatusCode)

	require.NoError(t, os.WriteFile(filepath.Join(string(r.config.Settings.Data), "phones.pem"), nil, 0o600))
	r.restart()
	assert.Contains(t, r.viewer.log(), "Paired phones cannot reach the bridge")
}

func TestARepeatedPostIsDoneOnce(t *testing.T) {
	r := newRig(t)
	request := api.GrantRequest{ProjectID: r.project, ExpiresAt: time.Now().Add(time.Hour)}
	grant := func(c client, key string) (g api.Grant) {
		require.NoError(t, json.Unmarshal(c.ok("POST /grants", request, "Idempotency-Key", key), &g))
		return g
	}
	assert.Equal(t, http.StatusBadRequest, r.person.send("POST /grants", "{}", "Idempotency-Key", "a").status)
	var taps sync.WaitGroup
	for range 4 {
		taps.Go(func() { _, _ = r.person.try("POST /grants", request, "Idempotency-Key", "a") })
	}
	taps.Wait()
	assert.Equal(t, []api.Grant{grant(r.person, "a")}, get[[]api.Grant](r.viewer, "/grants"))

	grant(r.person, "b")
	grant(r.as(api.Admin), "a")
	assert.Len(t, get[[]api.Grant](r.viewer, "/grants"), 3)
	assert.Equal(t, 3, strings.Count(r.viewer.log(), "Allowed scanning"))
}
