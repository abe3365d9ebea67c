package config_test

import (
	"errors"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/config"
)

type settings struct {
	URL    string      `env:"ARM_URL"`
	Speed  int         `env:"ARM_SPEED" envDefault:"5" min:"2" max:"30"`
	Nib    *float64    `env:"ARM_NIB"`
	Mock   bool        `env:"ARM_MOCK"`
	PIN    int         `env:"ARM_PIN" secret:"true"`
	Dir    config.Path `env:"ARM_DIR" envDefault:"~/drawings"`
	Policy struct {
		Profile string     `env:"PROFILE" envDefault:"default" enum:"strict,default"`
		Peer    netip.Addr `env:"PEER" envDefault:"10.0.0.1"`
	} `envPrefix:"ARM_POLICY__"`
}

func (s *settings) Validate() error {
	if s.Mock && s.URL != "" {
		return errors.New("ARM_MOCK and ARM_URL exclude each other")
	}
	return nil
}

var scope = config.Scope{Prefixes: []string{"ARM_"}}

func TestDefaultsAndValues(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	var s settings
	warnings, err := config.Load(&s, scope, []string{
		"arm_policy__profile=strict", "ARM_POLICY__PEER=10.0.0.2", "ARM_SPEED= ", "ARM_URL=${user_config.url}", "OTHER=1",
	})
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.Equal(t, 5, s.Speed)
	assert.Empty(t, s.URL)
	assert.Nil(t, s.Nib)
	assert.Equal(t, config.Path(filepath.Join(home, "drawings")), s.Dir)
	assert.Equal(t, "strict", s.Policy.Profile)
	assert.Equal(t, "10.0.0.2", s.Policy.Peer.String())
}

func TestAllFaultsAreReportedAtOnce(t *testing.T) {
	_, err := config.Load(new(settings), scope, []string{
		"ARM_SPEED=1", "ARM_NIB=NaN", "ARM_PIN=hunter2", "ARM_POLICY__PROFILE=lax", "ARM_POLICY__PEER=a=b",
		"ARM_MOCK=1", "ARM_URL=a", "arm_url=b",
	})
	require.Error(t, err)
	assert.Equal(t, []string{
		`ARM_URL is set twice, also as arm_url, with different values; remove one`,
		`ARM_NIB="NaN": must be a number`,
		`ARM_PIN="***": must be a whole number`,
		`ARM_POLICY__PEER="a=b": ParseAddr("a=b"): unable to parse IP`,
		`ARM_POLICY__PROFILE="lax": must be one of strict, default`,
		`ARM_SPEED="1": must be a whole number from 2 to 30`,
		`ARM_MOCK and ARM_URL exclude each other`,
	}, strings.Split(err.Error(), "\n"))
}

func TestUnknownVariable(t *testing.T) {
	environ := []string{"ARM_POLICY__PROFLE=strict"}
	warnings, err := config.Load(new(settings), scope, environ)
	require.NoError(t, err)
	assert.Equal(
		t,
		[]string{`ARM_POLICY__PROFLE is not a setting and is ignored (did you mean "ARM_POLICY__PROFILE"?)`},
		warnings,
	)

	_, err = config.Load(new(settings), config.Scope{Prefixes: scope.Prefixes, Strict: true}, environ)
	assert.ErrorContains(t, err, "ARM_POLICY__PROFLE is not a setting")
}

func TestOnlyTheGivenEnvironmentCounts(t *testing.T) {
	t.Setenv("ARM_SPEED", "9")
	var s settings
	_, err := config.Load(&s, scope, nil)
	require.NoError(t, err)
	assert.Equal(t, 5, s.Speed)
}

func TestDescribeMasksSecrets(t *testing.T) {
	var s settings
	_, err := config.Load(&s, scope, []string{"ARM_PIN=1234", "ARM_URL=http://me:hunter2@arm.test/v1", "ARM_NIB=0.5"})
	require.NoError(t, err)
	values := map[string]string{}
	for _, setting := range config.Describe(&s) {
		values[setting.Name] = setting.Value
	}
	assert.Subset(t, values, map[string]string{
		"ARM_PIN": "***", "ARM_URL": "http://me:xxxxx@arm.test/v1", "ARM_NIB": "0.5", "ARM_POLICY__PEER": "10.0.0.1",
	})
}
