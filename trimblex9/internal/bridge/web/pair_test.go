//go:build !race

package web_test

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

// weakSignal relays connections, 150 ms late each way. While it is down, it cuts any that carries something.
type weakSignal struct {
	address string
	down    atomic.Bool
}

func newWeakSignal(t *testing.T, to string) *weakSignal {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	signal := &weakSignal{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", to); err == nil {
				go signal.carry(near, far)
				go signal.carry(far, near)
			}
		}
	}()
	return signal
}

func (w *weakSignal) carry(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	buffer := make([]byte, 16<<10)
	for {
		n, err := from.Read(buffer)
		time.Sleep(150 * time.Millisecond)
		if err != nil || w.down.Load() {
			return
		}
		_, _ = to.Write(buffer[:n]) // the other direction notices a closed end
	}
}

// trusting checks the certificate at an offer's address by its fingerprint, as a person would, and has the
// browser accept that one alone.
func trusting(t *testing.T, offer api.Pairing) chromedp.ExecAllocatorOption {
	conn, err := tls.Dial("tcp", offer.Address, &tls.Config{InsecureSkipVerify: true})
	require.NoError(t, err)
	defer conn.Close()
	certificate := conn.ConnectionState().PeerCertificates[0]
	require.Equal(t, offer.Fingerprint, fmt.Sprintf("% X", sha256.Sum256(certificate.Raw)))
	key := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:]))
}

func (s *site) offer(name string) api.Pairing {
	request := api.PairingRequest{Name: name, Hosts: []string{"127.0.0.1"}}
	return askAs[api.Pairing](s, s.PersonToken, "POST /pairings", request)
}

func TestAPhoneIsPairedOverAWeakSignal(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	offer := s.offer("Anna")
	signal := newWeakSignal(t, offer.Address)
	browser, stop := startBrowser(t, trusting(t, offer))
	t.Cleanup(stop)
	p := (&phone{s, browser}).newTab("https://" + signal.address + "/ui/#pair=" + offer.Code)
	p.see("Scanner ready")
	assert.NotContains(t, evaluate[string](p, "location.href"), offer.Code)

	signal.down.Store(true)
	job := s.requestDome("Asked while the phone was away")
	p.see("No answer from the bridge")
	p.look("away")
	signal.down.Store(false)
	p.tap("Approve")
	assert.Equal(t, "Anna", s.awaitJob(job).ApprovedBy)
	p.lose("out of date")

	s.another("Ben", api.Viewer)
	p.tap("Permission")
	p.see("Anna (this phone)")
	p.look("phones")
	p.tap("Unpair Ben")
	p.lose("Unpair Ben")
	phones := askAs[[]api.Phone](s, s.PersonToken, "GET /phones", nil)
	require.Len(t, phones, 1)
	askAs[any](s, s.PersonToken, "DELETE /phones/"+phones[0].PhoneID, nil)
	p.see("no longer knows this device")
	assert.Zero(t, evaluate[int](p, "localStorage.length"))
}

func TestACodeOutlastsALostReplyButWorksOnce(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	link := s.origin + "/ui/#pair=" + s.offer("Anna").Code
	s.breaks("POST /v1/phones", loseReply)
	p := s.newPhone(link)
	p.see("Still trying")
	p.do(chromedp.Reload())
	p.see("Still trying")
	s.mend()
	p.see("Scanner ready")

	again := p.newTab(link)
	again.see("Scanner ready")
	assert.NotContains(t, again.text(), "has been used", "it is this phone's own code")
	evaluate[bool](again, "localStorage.clear(), true")
	again.newTab(link).see("That pairing code has been used")
}
