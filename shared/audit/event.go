package audit

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"
)

// Outcomes that mean the same on every server. Any other is an error code.
const (
	Started = "started" // written before a call acts; a second record gives its outcome
	OK      = "ok"
)

// Decisions.
const (
	Allow = "allow"
	Deny  = "deny"
)

// Event describes a tool call.
type Event struct {
	RequestID string `json:"request_id"`
	// ParentID names the call that this one is a step of.
	ParentID string `json:"parent_id,omitempty"`
	Tool     string `json:"tool"`
	// Args must already be free of secrets. Bulk values in it are logged as
	// their size and digest.
	Args json.RawMessage `json:"args,omitempty"`
	// Target is what the call acts on, where Args does not say.
	Target   string `json:"target,omitempty"`
	Decision string `json:"decision,omitempty"`
	Outcome  string `json:"outcome"`
	// DurationS is in seconds.
	DurationS float64 `json:"duration_s"`
}

// NewRequestID returns 32 random hex digits.
func NewRequestID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// stamp opens every event that this package writes.
type stamp struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
}

func now() stamp { return stamp{formatVersion, time.Now().UTC().Truncate(time.Microsecond)} }

func (e Event) encode() ([]byte, error) {
	e.Tool, e.Target = fmt.Sprintf("%.200s", e.Tool), fmt.Sprintf("%.200s", e.Target)
	e.Args = abridge(e.Args)
	return encode(struct {
		stamp
		Event
	}{now(), e})
}

func encodeRecovery(tornDigest string) ([]byte, error) {
	return encode(struct {
		stamp
		Outcome string `json:"outcome"`
		Torn    string `json:"torn_sha256"`
	}{now(), "recovery", tornDigest})
}

func encode(event any) ([]byte, error) {
	text, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	return canonical(text)
}

// Sizes in bytes above which one argument, and all of them together, are bulk.
const (
	maxArgument  = 1 << 10
	maxArguments = 8 << 10
)

// abridge returns arguments that are short and can always be logged.
func abridge(args json.RawMessage) json.RawMessage {
	if len(bytes.TrimSpace(args)) == 0 {
		return nil
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(args, &members) != nil {
		return summary(args)
	}
	for name, v := range members {
		if len(v) > maxArgument {
			members[name] = summary(v)
		} else if _, err := canonical(v); err != nil {
			members[name] = summary(v)
		}
	}
	short, err := json.Marshal(members)
	if err != nil || len(short) > maxArguments {
		return summary(args)
	}
	return short
}

func summary(bulk []byte) json.RawMessage {
	return fmt.Appendf(nil, `{"bytes":%d,"sha256":%q}`, len(bulk), digest(bulk))
}
