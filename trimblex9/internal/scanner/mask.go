package scanner

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

const secretWords = `(?:key|psk|passphrase|password|secret|token)`

var (
	secretKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWords + `$`) })
	// secretInText takes the rest of the text with it, since a value's end is not known.
	secretInText = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`(?is)(` + secretWords + `s?\\?["']?\s*[:=]).*`) },
	)
	secretList = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWords + `s?$`) })
)

// mask hides every non-empty string under a key that ends like a secret's, at
// any depth. The text must be valid JSON, and keeps its order.
func mask(text []byte) json.RawMessage {
	m := masker{in: json.NewDecoder(bytes.NewReader(text))}
	m.in.UseNumber()
	m.value(false, false)
	return m.out.Bytes()
}

type masker struct {
	in  *json.Decoder
	out bytes.Buffer
}

// value copies one value. If it is a list, secretItems applies to what it holds.
func (m *masker) value(secret, secretItems bool) {
	token, _ := m.in.Token()
	open, nested := token.(json.Delim)
	if !nested {
		if text, ok := token.(string); ok && secret && text != "" {
			token = "***"
		}
		m.put(token)
		return
	}
	m.out.WriteString(open.String())
	for first := true; m.in.More(); first = false {
		if !first {
			m.out.WriteByte(',')
		}
		if open == '[' {
			m.value(secret || secretItems, false)
			continue
		}
		token, _ := m.in.Token()
		key, _ := token.(string)
		m.put(key)
		m.out.WriteByte(':')
		m.value(secret || secretKey().MatchString(key), secretList().MatchString(key))
	}
	token, _ = m.in.Token()
	shut, _ := token.(json.Delim)
	m.out.WriteString(shut.String())
}

func (m *masker) put(token json.Token) {
	text, _ := json.Marshal(token) // it came from JSON
	m.out.Write(text)
}

// maskError hides the secrets in a body that an error quotes.
func maskError(err error) error {
	e, ok := errors.AsType[*httplink.StatusError](err)
	switch {
	case ok && json.Valid(e.Body):
		e.Body = mask(e.Body)
	case ok:
		e.Body = secretInText().ReplaceAll(e.Body, []byte("$1 ***"))
	}
	return err
}
