// Package settings declares what the environment can configure.
package settings

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/config"
)

// Scope is strict, because a misspelt policy is an open door.
var Scope = config.Scope{Prefixes: []string{"HANDS_"}, Strict: true}

// Settings are all the variables of the server.
type Settings struct {
	Driver  string                           `env:"HANDS_DRIVER" envDefault:"auto" enum:"auto,x11,wayland,macos,windows,fake" desc:"The desktop to drive. auto never picks fake, the simulated one."`
	Desktop string                           `env:"HANDS_DESKTOP" envDefault:"shared" enum:"shared,private" desc:"Whose desktop the agent works on: the person's (shared), or one of its own that the server starts (private; Linux)."`
	Dir     config.Path                      `env:"HANDS_DIR" absolute:"true" envDefault:"~/.hands" desc:"The folder for plugin manifests, private desktops, the redaction key and the input lock. Servers that share it take turns to act."`
	Plugins JSON[map[string]json.RawMessage] `env:"HANDS_PLUGINS" envDefault:"{}" secret:"true" desc:"A JSON object from a plugin's name to that plugin's own settings."`

	Security   Security   `envPrefix:"HANDS_SECURITY__"`
	Screenshot Screenshot `envPrefix:"HANDS_SCREENSHOT__"`
	Keyboard   Keyboard   `envPrefix:"HANDS_KEYBOARD__"`
	Mouse      Mouse      `envPrefix:"HANDS_MOUSE__"`
	Observe    Observe    `envPrefix:"HANDS_OBSERVE__"`
	State      State      `envPrefix:"HANDS_STATE__"`
	OCR        OCR        `envPrefix:"HANDS_OCR__"`
	Waiter     Waiter     `envPrefix:"HANDS_WAITER__"`

	DiffThreshold float64 `env:"HANDS_VERIFICATION__DIFF_THRESHOLD" envDefault:"0.01" min:"0" max:"1" desc:"The fraction of a region's pixels above which verify calls it changed."`
	RestoreDelay  Millis  `env:"HANDS_CLIPBOARD__RESTORE_DELAY_MS" envDefault:"500" min:"0" max:"10000" desc:"Milliseconds between an app's fetching pasted text and the return of the old clipboard."`
	MaxNodes      int     `env:"HANDS_AX__MAX_NODES" envDefault:"500" min:"1" max:"100000" desc:"The most elements that get_ui_tree returns."`
}

// Security is the policy and its records.
type Security struct {
	Profile         policy.Profile         `env:"PROFILE" envDefault:"default" enum:"strict,default,trusted" desc:"What needs the person's confirmation: every action (strict), sensitive ones (default) or none (trusted)."`
	DenyApps        JSON[[]policy.Glob]    `env:"DENY_APPS" envDefault:"[\"com.apple.systempreferences*\",\"com.apple.Passwords*\",\"com.apple.keychainaccess\",\"com.apple.SecurityAgent\",\"com.agilebits.onepassword*\",\"*1password*\",\"*keepass*\",\"*bitwarden*\",\"*seahorse*\",\"*kwallet*\",\"*pinentry*\",\"*gcr-prompter*\",\"*askpass*\",\"*polkit*\",\"*policykit*\",\"gnome-control-center\",\"org.gnome.Settings\",\"*systemsettings*\",\"kcmshell*\",\"CredentialUIBroker\",\"consent\",\"LogonUI\",\"LockApp\",\"credwiz\",\"UserAccountControlSettings\",\"*SecHealthUI*\",\"windows.immersivecontrolpanel*\",\"*lastpass*\",\"*dashlane*\",\"enpass*\",\"*nordpass*\",\"*roboform*\",\"proton*pass*\",\"*keeper*password*\",\"pwsafe\"]" desc:"A JSON list of globs for apps that are never acted on or shown, in any letter case. Setting it replaces the list."`
	Rules           JSON[[]policy.Rule]    `env:"RULES" envDefault:"[]" desc:"A JSON list of rules, each with match_tools, match_apps, match_text and an effect of allow, deny or confirm. The first that matches decides."`
	SecretPatterns  JSON[[]policy.Pattern] `env:"SECRET_PATTERNS" envDefault:"[]" desc:"A JSON list of regular expressions. Text that matches one needs confirmation in every profile, also when it is split across calls."`
	MaxActionsPerS  float64                `env:"MAX_ACTIONS_PER_S" envDefault:"10" min:"0" desc:"Actions allowed in any one second. Further calls are refused; steps and repeats within a call are slowed."`
	Confirmation    string                 `env:"CONFIRMATION" envDefault:"dialog" enum:"dialog,chat,deny" desc:"How the person is asked: a dialog on the desktop, a form in the MCP client (chat), or not at all (deny)."`
	PluginAllowlist Names                  `env:"PLUGIN_ALLOWLIST" envDefault:"null" desc:"A JSON list of the plugins that may start. null allows all, and [] none."`
	KillSwitchPath  config.Path            `env:"KILL_SWITCH_PATH" absolute:"true" envDefault:"~/.hands/KILL" desc:"While anything exists at this path, calls in flight stop and new ones are refused."`
	AuditPath       config.Path            `env:"AUDIT_PATH" absolute:"true" envDefault:"~/.hands/audit.jsonl" desc:"The audit log."`
}

// Screenshot is how pictures are made.
type Screenshot struct {
	MaxDim      int     `env:"MAX_DIM" envDefault:"1568" min:"64" max:"4096" desc:"A screenshot's longer side in pixels, unless the call says otherwise. Up to 1568, the area too is kept to 1.15 megapixels. No picture exceeds 2,000."`
	JPEGQuality int     `env:"JPEG_QUALITY" envDefault:"80" min:"0" max:"100" desc:"The quality of JPEG screenshots."`
	CacheTTL    Seconds `env:"CACHE_TTL_S" envDefault:"2" min:"0" max:"3600" desc:"Seconds for which a screenshot is served again while nothing has acted."`
}

// Keyboard is the pace of typing.
type Keyboard struct {
	ChunkSize  int    `env:"CHUNK_SIZE" envDefault:"32" min:"1" max:"10000" desc:"Characters typed between two checks of the policy."`
	ChunkDelay Millis `env:"CHUNK_DELAY_MS" envDefault:"8" min:"0" max:"1000" desc:"Milliseconds after each chunk of typing."`
}

// Mouse is the pace of the pointer.
type Mouse struct {
	ClickDelay   Millis `env:"CLICK_DELAY_MS" envDefault:"8" min:"0" max:"5000" desc:"Milliseconds after a click's press, and again after its release."`
	DragSteps    int    `env:"DRAG_STEPS" envDefault:"20" min:"1" max:"1000" desc:"About how many moves make a drag."`
	DragDuration Millis `env:"DRAG_DURATION_MS" envDefault:"300" min:"0" max:"10000" desc:"Milliseconds that a drag takes, unless the call says otherwise."`
}

// Observe is how actions and looking go together.
type Observe struct {
	AfterActions        bool    `env:"AFTER_ACTIONS" envDefault:"true" desc:"Whether an action waits for the app to settle and says what it did, unless the call says otherwise."`
	MaxScreenshotAge    Seconds `env:"MAX_SCREENSHOT_AGE_S" envDefault:"5" min:"0" max:"86400" desc:"Seconds for which a screenshot counts as fresh."`
	RequireFreshDefault bool    `env:"REQUIRE_FRESH_DEFAULT" envDefault:"false" desc:"Whether moves, clicks and drags need a fresh screenshot, unless the call says otherwise."`
}

// State is how much is remembered.
type State struct {
	MaxScreenshots int `env:"MAX_SCREENSHOTS" envDefault:"10" min:"1" max:"1000" desc:"Screenshots kept for screenshot_id and baseline_screenshot_id."`
	HistoryLen     int `env:"HISTORY_LEN" envDefault:"200" min:"0" max:"100000" desc:"Calls kept for get_state."`
}

// OCR is how text is read from the screen.
type OCR struct {
	Languages Names `env:"LANGUAGES" envDefault:"[\"en-US\"]" desc:"A JSON list of the languages on screen."`
	CacheSize int   `env:"CACHE_SIZE" envDefault:"20" min:"0" max:"1000" desc:"Screens whose text is remembered, by all their pixels."`
}

// Waiter is how conditions are polled.
type Waiter struct {
	PollStart Millis `env:"POLL_START_MS" envDefault:"100" min:"1" max:"60000" desc:"Milliseconds before a condition's second check. Each pause is half as long again."`
	PollMax   Millis `env:"POLL_MAX_MS" envDefault:"500" min:"1" max:"60000" desc:"The longest pause between two checks, in milliseconds."`
}

// Private reports whether the agent has a desktop of its own.
func (s *Settings) Private() bool { return s.Desktop == "private" }

// Validate refuses settings at odds, and a deny-list that would deny less than it seems to.
func (s *Settings) Validate() error {
	const name = "HANDS_SECURITY__DENY_APPS"
	switch denied := s.Security.DenyApps.Value; {
	case s.Private() && s.Driver != "auto" && s.Driver != "x11":
		return errors.New("HANDS_DESKTOP=private does not go with HANDS_DRIVER=" + s.Driver + "; unset one")
	case denied == nil:
		return errors.New(name + " must be a list; [] denies no app, and leaving it unset keeps the default")
	case slices.Contains(denied, ""):
		return errors.New(name + " has an empty entry")
	}
	return nil
}

// Load reads the settings from variables in the form of os.Environ.
func Load(environ []string) (*Settings, error) {
	s := new(Settings)
	_, err := config.Load(s, Scope, environ)
	return s, err
}

// Policy is the part of the settings that decides on calls.
func (s Security) Policy() *policy.Policy {
	return &policy.Policy{
		Profile:  s.Profile,
		DenyApps: s.DenyApps.Value,
		Rules:    s.Rules.Value,
		Secrets:  s.SecretPatterns.Value,
	}
}

// Millis is a time in milliseconds.
type Millis int

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Seconds is a time in seconds.
type Seconds float64

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }
