// Package options declares the settings of the bridge and its workers.
package options

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Bridge is the settings of the bridge service.
type Bridge struct {
	Base       string      `env:"X9_BASE" envDefault:"http://192.168.42.1:34567/api/v1" desc:"Bridge: the scanner's API. The default is its USB link."`
	Addr       string      `env:"BRIDGE_ADDR" envDefault:"127.0.0.1:8795" desc:"Bridge: the address to listen on."`
	PhoneAddr  string      `env:"BRIDGE_PHONE_ADDR" envDefault:":8796" desc:"Bridge: the address for paired phones, over TLS. Shut until 'bridge pair'."`
	TLSCert    config.Path `env:"BRIDGE_TLS_CERT" desc:"Bridge: a PEM certificate. With BRIDGE_TLS_KEY, the bridge serves HTTPS."`
	TLSKey     config.Path `env:"BRIDGE_TLS_KEY" desc:"Bridge: the PEM private key of BRIDGE_TLS_CERT."`
	Tokens     config.Path `env:"BRIDGE_TOKENS" envDefault:"~/x9-bridge/tokens" desc:"Bridge: the token file, which 'bridge init' makes."`
	Data       config.Path `env:"BRIDGE_DATA" envDefault:"~/.local/share/x9-bridge" desc:"Bridge: the folder for its database and cache."`
	Recipes    config.Path `env:"BRIDGE_RECIPES" desc:"Bridge: the folder of recipe files. Unset, it is 'recipes' in BRIDGE_DATA."`
	PollMS     int         `env:"BRIDGE_POLL_MS" envDefault:"1000" min:"1" max:"60000" desc:"Bridge: milliseconds between looks at a running scan."`
	PreparedMB int64       `env:"BRIDGE_PREPARED_MB" envDefault:"2048" min:"0" max:"1000000" desc:"Bridge: megabytes of memory for stations held ready for registration."`
	CacheMB    int64       `env:"BRIDGE_CACHE_MB" envDefault:"8192" min:"1" max:"100000000" desc:"Bridge: megabytes of disk for copies of scans and for exports. The least recently used go first."`

	MinBatteryPct    float64 `env:"BRIDGE_MIN_BATTERY_PCT" envDefault:"15" min:"0" max:"100" desc:"Bridge: no scan starts below this charge, unless on mains."`
	MinStorageMB     int64   `env:"BRIDGE_MIN_STORAGE_MB" envDefault:"2000" min:"0" max:"1000000" desc:"Bridge: no scan starts with fewer megabytes free on the scanner."`
	MaxQueue         int     `env:"BRIDGE_MAX_QUEUE" envDefault:"20" min:"1" max:"1000" desc:"Bridge: how many scans may wait."`
	ApprovalTimeoutS float64 `env:"BRIDGE_APPROVAL_TIMEOUT_S" envDefault:"3600" min:"0.1" max:"604800" desc:"Bridge: seconds after which a scan that nobody approved is cancelled."`
}

// Worker is the settings of a registration worker.
type Worker struct {
	WorkerToken string `env:"X9_WORKER_TOKEN" secret:"true" desc:"Worker: its token. Unset, it is read from ~/.config/x9-worker/token."`
}

// Defaults returns the bridge's settings as an empty environment gives them.
func Defaults() Bridge {
	var b Bridge
	_, _ = config.Load(&b, config.Scope{}, nil) // only a missing home folder fails, which leaves the paths empty
	return b
}

// Check names a fault that concerns several settings.
func (b Bridge) Check() error {
	if (b.TLSCert == "") != (b.TLSKey == "") {
		return errors.New("set both BRIDGE_TLS_CERT and BRIDGE_TLS_KEY, or neither")
	}
	return nil
}

// Poll returns the time between looks at a running scan.
func (b Bridge) Poll() time.Duration { return time.Duration(b.PollMS) * time.Millisecond }

// RecipeDir returns the folder of recipe files.
func (b Bridge) RecipeDir() string {
	return cmp.Or(string(b.Recipes), filepath.Join(string(b.Data), "recipes"))
}

// Rules returns the rules for admitting a scan.
func (b Bridge) Rules() api.Rules {
	return api.Rules{
		MinBatteryPct: b.MinBatteryPct, MinStorageBytes: b.MinStorageMB * 1e6, RequireApproval: true,
		RefuseAimAfterMove: true, MaxQueueLength: b.MaxQueue, ApprovalTimeoutS: b.ApprovalTimeoutS,
	}
}
