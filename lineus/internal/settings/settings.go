// Package settings holds all that the environment can set.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/doodle"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

// Scope is the variables that belong to this server.
var Scope = config.Scope{Prefixes: []string{"LINEUS_"}}

// Settings are the server's settings.
type Settings struct {
	Link driver.Config
	Arm  motion.Arm
	Pen  preview.Pen

	FilesDir  config.Path `env:"LINEUS_FILES_DIR" envDefault:"~/lineus-drawings" desc:"The only folder whose files the tools read and write."`
	Cache     config.Path `env:"LINEUS_CACHE" envDefault:"~/.cache/lineus-mcp" desc:"Where downloaded fonts and doodles are kept."`
	Preview   config.Path `env:"LINEUS_PREVIEW" desc:"The PNG file that every preview replaces. The default is preview.png in LINEUS_CACHE."`
	AuditPath config.Path `env:"LINEUS_AUDIT_PATH" desc:"The audit log. The default is audit.jsonl in LINEUS_STATE_DIR."`

	JoinEm      float64 `env:"LINEUS_JOIN_EM" envDefault:"0.13" min:"0" max:"2" desc:"Cursive letters join across a gap of up to this many ems."`
	FontURL     string  `env:"LINEUS_FONT_URL" desc:"Where to download the handwriting faces that are not built in, in place of their publisher."`
	DoodleURL   string  `env:"LINEUS_QD_URL" envDefault:"https://storage.googleapis.com/quickdraw_dataset/full/simplified" desc:"Where the Quick, Draw! category files are."`
	DoodleBytes int     `env:"LINEUS_QD_BYTES" envDefault:"600000" min:"1000" max:"50000000" desc:"How many bytes of a doodle category are read and ranked."`
}

// Validate checks the addresses, and fills in the paths that follow from others.
func (s *Settings) Validate() error {
	if s.Link.StateDir == "" {
		dir, err := config.StateDir("lineus-mcp")
		if err != nil {
			return fmt.Errorf("LINEUS_STATE_DIR must be set: %w", err)
		}
		s.Link.StateDir = config.Path(dir)
	}
	s.AuditPath = cmp.Or(s.AuditPath, config.Path(filepath.Join(string(s.Link.StateDir), "audit.jsonl")))
	s.Preview = cmp.Or(s.Preview, config.Path(filepath.Join(string(s.Cache), "preview.png")))

	var faults []error
	if _, err := netip.ParseAddr(s.Link.Host); err != nil && strings.ContainsAny(s.Link.Host, ":/ ") {
		faults = append(
			faults,
			fmt.Errorf("LINEUS_HOST is %q, and must be a bare name or IP address; the port goes in LINEUS_PORT", s.Link.Host),
		)
	}
	for _, setting := range [][2]string{{"LINEUS_FONT_URL", s.FontURL}, {"LINEUS_QD_URL", s.DoodleURL}} {
		if u, err := url.Parse(setting[1]); setting[1] != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https") {
			faults = append(faults, fmt.Errorf("%s must start with http:// or https://", setting[0]))
		}
	}
	return errors.Join(faults...)
}

// Files returns the guard of the files directory.
func (s *Settings) Files() filedir.Dir { return filedir.New(string(s.FilesDir)) }

// Compiler returns a scene compiler that reads files only from the files directory.
func (s *Settings) Compiler() *scene.Compiler {
	return &scene.Compiler{
		Page:    s.Arm.Page(),
		Reaches: func(box geom.Rect) bool { return s.Arm.CheckReach([]geom.Stroke{box.Outline()}) == nil },
		NibMM:   s.Pen.NibMM,
		Fonts:   &font.Library{Cache: string(s.Cache), URL: s.FontURL, JoinEm: s.JoinEm},
		Doodles: doodle.Library{Cache: string(s.Cache), URL: s.DoodleURL, Bytes: s.DoodleBytes},
		ReadFile: func(name string, limit int64) ([]byte, error) {
			name, err := config.ExpandHome(name)
			if err != nil {
				return nil, err
			}
			return s.Files().ReadFile(name, limit)
		},
	}
}
