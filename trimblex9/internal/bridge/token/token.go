// Package token knows who holds which bearer token.
//
// A token file has one "name role token" on each line. Blank lines and lines that start with # are skipped.
// In place of a token a line may give "sha256:" and its digest in hex, so that reading the file reveals nothing.
package token

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

const (
	minLength    = 16
	digestPrefix = "sha256:"
)

type digest = [sha256.Size]byte

// Set finds a caller by the digest of a token, so the time that a look-up takes says nothing about any token.
type Set map[digest]api.Caller

// Issue adds a caller and returns the new token.
func (s Set) Issue(caller api.Caller) string {
	secret := rand.Text()
	s[sha256.Sum256([]byte(secret))] = caller
	return secret
}

// Lookup returns the holder of a token.
func (s Set) Lookup(secret string) (api.Caller, bool) {
	caller, ok := s[sha256.Sum256([]byte(secret))]
	return caller, ok && utf8.RuneCountInString(secret) >= minLength // a digest hides a token's length
}

// Load reads a token file.
func Load(path string) (Set, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(
			"there is no token file %s; make one with 'trimblex9-mcp bridge init', or set BRIDGE_TOKENS",
			path,
		)
	}
	if err != nil {
		return nil, err
	}
	set, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// Parse reads the content of a token file. Its errors quote nothing, since any word of a bad line may be a token.
func Parse(data []byte) (Set, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	set := Set{}
	for i, line := range strings.Split(string(text), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if err := set.add(words); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(set) == 0 {
		return nil, errors.New("the file holds no token")
	}
	return set, nil
}

func (s Set) add(words []string) error {
	if len(words) != 3 {
		return fmt.Errorf("want three words, 'name role token', but found %d", len(words))
	}
	caller := api.Caller{Name: words[0], Role: api.Role(words[1])}
	switch caller.Role {
	case api.Viewer, api.Agent, api.Worker, api.Operator, api.Admin:
	default:
		return errors.New("the role must be viewer, agent, worker, operator or admin")
	}
	if caller.Name == api.Self {
		return errors.New("the name 'bridge' is kept for the bridge's own log entries")
	}
	key, err := digestOf(words[2])
	if err != nil {
		return err
	}
	if _, taken := s[key]; taken {
		return errors.New("an earlier line has the same token")
	}
	s[key] = caller
	return nil
}

func digestOf(word string) (digest, error) {
	if digits, ok := strings.CutPrefix(word, digestPrefix); ok {
		sum, err := hex.DecodeString(digits)
		if err != nil || len(sum) != sha256.Size {
			return digest{}, errors.New("a digest must be 64 hex digits")
		}
		return digest(sum), nil
	}
	if utf8.RuneCountInString(word) < minLength {
		return digest{}, fmt.Errorf("a token must have at least %d characters", minLength)
	}
	return sha256.Sum256([]byte(word)), nil
}
