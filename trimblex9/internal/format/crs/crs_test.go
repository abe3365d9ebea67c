package crs_test

import (
	"encoding/binary"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
)

var units = map[string][2]cloud.Unit{
	"EPSG:2056":       {cloud.Metres},
	"EPSG:2263":       {cloud.SurveyFeet},
	"EPSG:2992":       {cloud.Feet},
	"EPSG:4326":       {cloud.Degrees},
	"EPSG:7415":       {cloud.Metres, cloud.Metres},
	"EPSG:26910+6360": {cloud.Metres, cloud.SurveyFeet},
	"EPSG:2314":       {cloud.OtherUnit},
}

func TestCodesAndTheirWKTGiveTheSameUnits(t *testing.T) {
	for code, want := range units {
		s, err := crs.Parse(code)
		require.NoError(t, err)
		assert.Equal(t, want, [2]cloud.Unit{s.Unit, s.HeightUnit}, code)
		defined, err := crs.Define(s)
		require.NoError(t, err)
		identified, err := exec.Command(testenv.Program(t, "projinfo"), "--identify", "-o", "PROJ", defined).Output()
		require.NoError(t, err)
		assert.Regexp(t, strings.ReplaceAll(code, "+", ".*")+`: 100 %`, string(identified))
		for _, dialect := range []string{"WKT1_GDAL", "WKT2_2019"} {
			wkt, err := exec.Command(testenv.Program(t, "projinfo"), "-q", "-o", dialect, code).Output()
			require.NoError(t, err)
			s, err = crs.Parse(string(wkt))
			require.NoError(t, err)
			assert.Equal(t, want, [2]cloud.Unit{s.Unit, s.HeightUnit}, "%s in %s", code, dialect)
		}
	}
}

func TestGeoTIFFKeys(t *testing.T) {
	for _, c := range []struct {
		keys []uint16
		name string
		unit cloud.Unit
	}{
		{[]uint16{3072, 0, 1, 2263}, "EPSG:2263", cloud.SurveyFeet},
		{[]uint16{3072, 0, 1, 32118, 3076, 0, 1, 9002}, "", cloud.Feet},
		{[]uint16{1024, 0, 1, 2, 2048, 0, 1, 4326}, "EPSG:4326", cloud.Degrees},
		{[]uint16{1024, 0, 1, 1, 2048, 0, 1, 4326, 3072, 0, 1, 32767}, "", cloud.Unstated},
	} {
		directory, err := binary.Append(make([]byte, 8), binary.LittleEndian, c.keys)
		require.NoError(t, err)
		s := &cloud.System{GeoTIFF: map[uint16][]byte{crs.GeoKeysID: directory}}
		crs.Complete(s)
		assert.Equal(t, c.unit, s.Unit, c.keys)
		assert.Equal(t, c.name, s.Name, c.keys)
	}
}

func TestWhatIsNoSystemIsRefused(t *testing.T) {
	for _, text := range []string{"", "LV95", "EPSG:1", "EPSG:99999", "EPSG:5728", "EPSG:2056+2056", `PROJCS["cut`} {
		_, err := crs.Parse(text)
		assert.Error(t, err, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("epsg:2056+5728")
	f.Add(`COMPD_CS["a",PROJCS["b",AXIS["x",LENGTHUNIT["m",1]]],VERT_CS["c",UNIT["ft",0.3048]]]`)
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := crs.Parse(text); err == nil {
			require.True(t, s.WKT != "" || s.Name != "")
			crs.Title(s)
		}
	})
}
