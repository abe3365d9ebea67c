package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/config"
)

type stopSettings struct {
	Stop config.Path `env:"ARM_STOP" absolute:"true"`
}

func setHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func TestPathsMeanWhatTheirWriterMeant(t *testing.T) {
	home := setHome(t)
	t.Setenv("FOLDER", ".arm")
	want := filepath.Join(home, ".arm", "STOP")
	for _, written := range []string{
		"~/.arm/STOP",
		"$HOME/.arm/STOP",
		"${HOME}/.arm/STOP",
		"${env:HOME}/$FOLDER/STOP",
		"${userHome}/.arm/STOP",
		"%USERPROFILE%/%FOLDER%/STOP",
		`"~/.arm/STOP"`,
		`'$HOME/.arm/STOP'`,
		"“" + want + "”",
		want + " ",
		want + "\r",
		"\ufeff \"" + want + " \"\r\n",
	} {
		var s stopSettings
		_, err := config.Load(&s, scope, []string{"ARM_STOP=" + written})
		assert.NoError(t, err, written)
		assert.Equal(t, want, string(s.Stop), written)
	}
}

func TestUnclearPathsStopStartUp(t *testing.T) {
	setHome(t)
	t.Setenv("BLANK", "")
	for written, cause := range map[string]string{
		"$NO_SUCH_NAME/STOP":  "NO_SUCH_NAME is not set",
		"${BLANK}/STOP":       "BLANK is not set",
		"%NO_SUCH_NAME%/STOP": "NO_SUCH_NAME is not set",
		"${HOME:-/tmp}/STOP":  "no shell",
		"$(pwd)/STOP":         "no shell",
		"~/`whoami`/STOP":     "no shell",
		"~someone/STOP":       "in full",
		`"$HOME"/STOP`:        "quote",
		`~/'my arm'/STOP`:     "quote",
		`'~/STOP`:             "quote",
		"~/a\nb":              "control character",
		"file:///tmp/STOP":    "URL",
		".arm/STOP":           "relative",
	} {
		_, err := config.Load(new(stopSettings), scope, []string{"ARM_STOP=" + written})
		assert.ErrorContains(t, err, "ARM_STOP=", written)
		assert.ErrorContains(t, err, cause, written)
	}
}

func TestOddNamesStayAsTheyAre(t *testing.T) {
	home := setHome(t)
	for written, name := range map[string]string{
		"~/Zoë's scans":    "Zoë's scans",
		"~/kids'":          "kids'",
		"~/50% of 20%":     "50% of 20%",
		"~/c$":             "c$",
		"~/$5 prints":      "$5 prints",
		"~/$$Recycle.Bin":  "$Recycle.Bin",
		"~/site #3 (east)": "site #3 (east)",
	} {
		var s stopSettings
		_, err := config.Load(&s, scope, []string{"ARM_STOP=" + written})
		require.NoError(t, err, written)
		assert.Equal(t, filepath.Join(home, name), string(s.Stop))
	}
}

func TestEveryValueLosesItsWrapping(t *testing.T) {
	var s settings
	_, err := config.Load(&s, scope, []string{"ARM_SPEED=7\r", `ARM_POLICY__PROFILE="strict" `, `ARM_URL=""`})
	require.NoError(t, err)
	assert.Equal(t, 7, s.Speed)
	assert.Equal(t, "strict", s.Policy.Profile)
	assert.Empty(t, s.URL)
}
