package policy_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

func secrets(t *testing.T, patterns ...string) *policy.Policy {
	text, err := json.Marshal(patterns)
	require.NoError(t, err)
	p := new(policy.Policy)
	require.NoError(t, json.Unmarshal(text, &p.Secrets))
	return p
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		hidden     bool
	}{
		{"com.a*", "COM.A/b.c", true}, {"com.a", "com.ab", false}, {"a?c", "a/c", true}, {"[a-cx-z]1", "Y1", true},
		{"[!a]", "a", false}, {"[!a]", "b", true}, {`a\b`, `a\b`, true}, {"{a,b}", "a", false},
	} {
		p := policy.Policy{DenyApps: []policy.Glob{policy.Glob(c.glob)}}
		assert.Equal(t, c.hidden, p.Hides(desktop.App{Name: c.name}), "%+v", c)
	}
}

func TestPatternsWrittenForPython(t *testing.T) {
	for pattern, text := range map[string]string{
		`(?<=pin )\d+`:    "pin 12",
		`(\w)\1\1`:        "baaa",
		`(?P<x>a)b(?P=x)`: "aba",
		`(?i)^token$`:     "TOKEN",
	} {
		assert.True(t, secrets(t, pattern).IsSecret(nil, text), pattern)
		assert.False(t, secrets(t, pattern).IsSecret(nil, "other"), pattern)
	}
}

func TestSecretIsSeenHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for pattern, secret := range map[string]string{
		`sk-\w{12}`:    "sk-abcdefghijkl",
		`^\d{6}$`:      "123456",
		`pass(?=word)`: "password",
	} {
		p := secrets(t, pattern)
		for range 30 {
			trail, rest := policy.Trail{}.With(strings.Repeat("earlier é ", random.IntN(60))), secret
			for n := 1 + random.IntN(4); n < len(rest); n = 1 + random.IntN(4) {
				require.False(t, p.IsSecret(trail, rest[:n]))
				trail, rest = trail.With(rest[:n]), rest[n:]
			}
			require.True(t, p.IsSecret(trail, rest), "%s after %q", rest, trail)
		}
	}
}

func TestTrailIsBounded(t *testing.T) {
	var trail policy.Trail
	for i := range 300 {
		trail = trail.With(strings.Repeat("x", 1+i%2*i*20))
	}
	assert.LessOrEqual(t, len(strings.Join(trail, "")), 8192)
	assert.Equal(t, policy.Trail{"a"}, policy.Trail{"aé", "c"}.With(policy.Erase+policy.Erase))
}

func FuzzRule(f *testing.F) {
	f.Add(`{"match_tools": ["a*"], "match_apps": ["[!b]"], "match_text": "(a)\\1", "effect": "deny"}`, "aa")
	f.Fuzz(func(t *testing.T, text, name string) {
		var rule policy.Rule
		if json.Unmarshal([]byte(text), &rule) != nil {
			return
		}
		p := policy.Policy{Rules: []policy.Rule{rule}}
		decision := p.Decide(policy.Request{Tool: name, Class: policy.Read, App: &desktop.App{Name: name}, Text: &name})
		assert.Contains(t, []policy.Effect{policy.Allow, policy.Confirm, policy.Deny}, decision.Effect)
	})
}
