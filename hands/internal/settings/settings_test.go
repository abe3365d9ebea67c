package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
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

func TestAnEntryThatWouldMatchNothingStopsStartUp(t *testing.T) {
	for variable, says := range map[string]string{
		`SECURITY__DENY_APPS=["notes, keepass"]`:                  "an entry of its own",
		`SECURITY__DENY_APPS=["notes|keepass"]`:                   "an entry of its own",
		`SECURITY__DENY_APPS=["notes\nkeepass"]`:                  "an entry of its own",
		`SECURITY__DENY_APPS=[".*keepass.*"]`:                     "not a regular expression",
		`SECURITY__DENY_APPS=["/usr/bin/keepassxc"]`:              "not a path",
		`SECURITY__DENY_APPS=[" "]`:                               "empty entry",
		`SECURITY__DENY_APPS=[null]`:                              "empty entry",
		`SECURITY__RULES=[{"match_apps": ["xterm; konsole"]}]`:    "an entry of its own",
		`SECURITY__RULES=[{"effect": "deny", "effect": "allow"}]`: "twice",
		`SECURITY__SECRET_PATTERNS=["\bsk-"]`:                     "each backslash twice",
		`SECURITY__PLUGIN_ALLOWLIST=["a,b"]`:                      "an entry of its own",
		`OCR__LANGUAGES=["en-US, de"]`:                            "an entry of its own",
		`SECURITY__KILL_SWITCH_PATH=KILL`:                         "relative",
		`SECURITY__AUDIT_PATH=audit.jsonl`:                        "relative",
		`DIR=.hands`:                                              "relative",
	} {
		_, err := settings.Load([]string{"HANDS_" + variable})
		assert.ErrorContains(t, err, says, variable)
	}
}

func TestEntriesMeanWhatTheirWriterMeant(t *testing.T) {
	for _, list := range []string{
		`["Notes "]`, `[" notes\r"]`, `["'Notes'"]`, `["Notes.app"]`, `["notes.desktop"]`, "'[\"Notes\"]'\r",
	} {
		s, err := settings.Load([]string{"HANDS_SECURITY__DENY_APPS=" + list})
		require.NoError(t, err, list)
		assert.True(t, s.Security.Policy().Hides(desktop.App{Name: "Notes"}), list)
		assert.False(t, s.Security.Policy().Hides(desktop.App{Name: "Browser"}), list)
	}
	t.Setenv("HOME", "/home/someone")
	for _, path := range []string{"$HOME/KILL", `"~/KILL"`, "~/KILL ", "${HOME}/KILL\r"} {
		s, err := settings.Load([]string{"HANDS_SECURITY__KILL_SWITCH_PATH=" + path})
		require.NoError(t, err, path)
		assert.EqualValues(t, "/home/someone/KILL", s.Security.KillSwitchPath, path)
	}
	s, err := settings.Load([]string{`HANDS_SECURITY__PLUGIN_ALLOWLIST=["greeter "]`})
	require.NoError(t, err)
	assert.Equal(t, []string{"greeter"}, s.Security.PluginAllowlist.Value)
}
