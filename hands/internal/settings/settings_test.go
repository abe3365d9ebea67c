package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

func TestAFaultyPolicyStopsStartUp(t *testing.T) {
	for variable, says := range map[string]string{
		`PROFLE=strict`:                       `did you mean "HANDS_SECURITY__PROFILE"`,
		`PROFILE=lax`:                         "one of strict, default, trusted",
		`MAX_ACTIONS_PER_S=NaN`:               "a number of at least 0",
		`DENY_APPS=null`:                      "must be a list",
		`DENY_APPS=["[a"]`:                    "malformed",
		`DENY_APPS=Safari`:                    "not the JSON expected",
		`SECRET_PATTERNS=["("]`:               "missing closing )",
		`SECRET_PATTERNS=[null]`:              "must be a string",
		`RULES=[null]`:                        "null",
		`RULES=[{"efect": "deny"}]`:           `did you mean "effect"`,
		`RULES=[{"effect": "block"}]`:         "one of allow, deny, confirm",
		`RULES=[{"match_apps": []}]`:          "1 or more",
		`RULES=[{"match_tools": ["[mouse"]}]`: "malformed",
		`RULES=[{"match_text": "*"}]`:         "repetition",
	} {
		_, err := settings.Load([]string{"HANDS_SECURITY__" + variable})
		assert.ErrorContains(t, err, says, variable)
	}
}

func TestDefaultsAndLetterCase(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	s, err := settings.Load([]string{"hands_security__profile=strict", `HANDS_SECURITY__DENY_APPS=["a"]`})
	require.NoError(t, err)
	assert.EqualValues(t, "strict", s.Security.Profile)
	assert.Len(t, s.Security.DenyApps.Value, 1)
	assert.EqualValues(t, "/home/someone/.hands/KILL", s.Security.KillSwitchPath)
	assert.Nil(t, s.Security.PluginAllowlist.Value)
}
