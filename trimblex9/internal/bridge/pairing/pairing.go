// Package pairing signs phones in with codes that work once, and keeps their tokens until each is unpaired.
package pairing

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
)

const (
	codeLife       = 10 * time.Minute
	minTokenLength = 32
	maxNameBytes   = 64
)

// Phones is the paired phones, and the codes that have been offered.
type Phones struct {
	DB     *store.DB
	Tokens token.Set // whose names no phone may take, since a name decides whose work something is
	Port   *Port

	mu     sync.Mutex
	offers map[string]offer // by the digest of the code
}

// offer is in memory only, so that no clock that was set meanwhile can make it last.
type offer struct {
	phone api.Phone
	made  time.Time
}

func (o offer) expired() bool { return time.Since(o.made) > codeLife }

type record struct {
	api.Phone
	TokenDigest string `json:"token_sha256"`
	CodeDigest  string `json:"code_sha256"`
}

var table = store.Table[record]{Name: "phones", Thing: "phone", Key: func(r *record) store.Key {
	return store.Key{ID: r.PhoneID, Owner: r.TokenDigest, At: r.PairedAt}
}}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Resume opens the port if any phone is paired.
func (p *Phones) Resume() error {
	paired, err := p.List()
	if len(paired) > 0 {
		_, _, err = p.Port.Open(nil)
	}
	return err
}

// Offer opens the port and makes a code, in place of any unused one for the same name.
func (p *Phones) Offer(by api.Caller, request api.PairingRequest) (api.Pairing, error) {
	if by.PhoneID != "" {
		// Otherwise unpairing a lost phone would not be the end of it.
		return api.Pairing{}, api.Cannot("pair from a phone").WithHint("Run 'trimblex9-mcp bridge pair'.")
	}
	role := cmp.Or(request.Role, api.Operator)
	if err := api.CheckChoice("role", role, api.Operator, api.Viewer); err != nil {
		return api.Pairing{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name, err := p.freeName(strings.TrimSpace(request.Name))
	if err != nil {
		return api.Pairing{}, err
	}
	address, fingerprint, err := p.Port.Open(request.Hosts)
	if err != nil {
		return api.Pairing{}, err
	}

	if p.offers == nil {
		p.offers = map[string]offer{}
	}
	maps.DeleteFunc(p.offers, func(_ string, o offer) bool {
		return o.expired() || strings.EqualFold(o.phone.Name, name)
	})
	code := rand.Text()
	phone := api.Phone{PhoneID: api.NewID("phone"), Name: name, Role: role, PairedBy: by.Name}
	p.offers[digest(code)] = offer{phone: phone, made: time.Now()}
	return api.Pairing{
		Code:        code,
		Name:        name,
		Role:        role,
		LifeS:       int(codeLife.Seconds()),
		Address:     address,
		Fingerprint: fingerprint,
	}, nil
}

// freeName checks a wanted name, or finds one if none is wanted.
func (p *Phones) freeName(wanted string) (string, error) {
	paired, err := p.List()
	if err != nil {
		return "", err
	}
	taken := map[string]bool{api.Self: true}
	for _, caller := range p.Tokens {
		taken[strings.ToLower(caller.Name)] = true
	}
	for _, phone := range paired {
		taken[strings.ToLower(phone.Name)] = true
	}
	if wanted == "" {
		name := "phone"
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("phone-%d", n)
		}
		return name, nil
	}
	if taken[strings.ToLower(wanted)] {
		return "", api.Conflict.Errorf("the name %q is taken", wanted).
			WithHint("Choose another, or unpair the phone that has it.")
	}
	return wanted, checkName(wanted)
}

// checkName refuses a name that would not read plainly in the log, or not fit in the file name of a stop.
func checkName(name string) error {
	if len(name) > maxNameBytes || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return api.InvalidRequest.Errorf("a name must be printable, and at most %d bytes", maxNameBytes)
	}
	return nil
}

// Pair spends a code on a phone's token. The same code and token again give the same phone.
func (p *Phones) Pair(request api.PhoneRequest) (api.Phone, error) {
	if len(request.Token) < minTokenLength {
		return api.Phone{}, api.InvalidRequest.Errorf("token must have at least %d characters", minTokenLength)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	code := digest(request.Code)
	offered, found := p.offers[code]
	if !found || offered.expired() {
		return p.repeat(request)
	}
	phone := offered.phone
	phone.PairedAt = api.Now()
	err := p.DB.Update(func(tx *store.Tx) error {
		table.Put(tx, record{Phone: phone, TokenDigest: digest(request.Token), CodeDigest: code})
		entry(phone.PairedBy).Write(tx, "Paired the phone %s, as %s", phone.Name, phone.Role)
		return nil
	})
	if err == nil {
		delete(p.offers, code)
	}
	return phone, err
}

// repeat answers a request whose code is no longer on offer.
func (p *Phones) repeat(request api.PhoneRequest) (api.Phone, error) {
	records, err := p.records("")
	if err != nil {
		return api.Phone{}, err
	}
	i := slices.IndexFunc(records, func(r record) bool { return r.CodeDigest == digest(request.Code) })
	switch {
	case i < 0:
		return api.Phone{}, api.Conflict.Errorf("that pairing code is no longer valid").
			WithHint("Run 'trimblex9-mcp bridge pair' for a new one.")
	case records[i].TokenDigest != digest(request.Token):
		return api.Phone{}, api.Conflict.Errorf("that pairing code has been used").
			WithHint(fmt.Sprintf("If that was not you, run 'trimblex9-mcp bridge unpair %s'.", records[i].Name))
	}
	return records[i].Phone, nil
}

func entry(by string) fieldlog.Entry { return fieldlog.Entry{Kind: fieldlog.Approval, Author: by} }

// records returns the paired phones with a token's digest, or all of them.
func (p *Phones) records(tokenDigest string) ([]record, error) {
	records, err := table.List(p.DB, store.Filter{Owner: tokenDigest})
	return slices.DeleteFunc(records, func(r record) bool {
		_, unpaired := p.DB.Owed(r.PhoneID)
		return unpaired
	}), err
}

// List returns the paired phones, oldest first.
func (p *Phones) List() ([]api.Phone, error) {
	records, err := p.records("")
	return api.Views(records, func(r record) api.Phone { return r.Phone }), err
}

// Lookup returns the phone that holds a token, or the problem unauthorized.
func (p *Phones) Lookup(secret string) (api.Caller, error) {
	found, err := p.records(digest(secret))
	if len(found) == 0 {
		unknown := api.Unauthorized.Errorf("").WithHint("Send the content of this bridge's token file, not its path.")
		return api.Caller{}, cmp.Or[error](err, unknown)
	}
	return api.Caller{Name: found[0].Name, Role: found[0].Role, PhoneID: found[0].PhoneID}, nil
}

// Unpair ends a phone's token at once, even on a full disk. A person may unpair any phone, and a phone itself.
func (p *Phones) Unpair(by api.Caller, id string) error {
	if _, err := table.Get(p.DB, id); err != nil {
		return err
	}
	if !by.IsPerson() && by.PhoneID != id {
		return api.Cannot("unpair another's phone")
	}
	return p.DB.Stop(store.Stop{ID: id, By: by.Name})
}

// WriteUnpair records that somebody unpaired a phone.
func WriteUnpair(tx *store.Tx, stop store.Stop) error {
	found, err := table.Find(tx, stop.ID)
	if found != nil {
		table.Delete(tx, stop.ID)
		entry(stop.By).Write(tx, "Unpaired the phone %s", found.Name)
	}
	return err
}
