package api

import "time"

// PairingRequest is the body of POST /pairings.
type PairingRequest struct {
	Name  string   `json:"name,omitempty"`  // under which the phone acts; "phone", "phone-2" and so on if absent
	Role  Role     `json:"role,omitempty"`  // operator, the default, or viewer
	Hosts []string `json:"hosts,omitempty"` // the bridge's names and addresses, for a certificate yet to be made
}

// Pairing is the offer to sign one phone in.
type Pairing struct {
	Code        string `json:"code"`
	Name        string `json:"name"`
	Role        Role   `json:"role"`
	LifeS       int    `json:"life_s"`
	Address     string `json:"address"`     // on which the bridge listens for phones
	Fingerprint string `json:"fingerprint"` // SHA-256 of its certificate there
}

// PhoneRequest is the body of POST /phones. The phone makes its own token, so that it can repeat the request.
type PhoneRequest struct {
	Code  string `json:"code"`
	Token string `json:"token"`
}

// Phone is a paired phone.
type Phone struct {
	PhoneID  string    `json:"phone_id"`
	Name     string    `json:"name"`
	Role     Role      `json:"role"`
	PairedBy string    `json:"paired_by"`
	PairedAt time.Time `json:"paired_at"`
}
