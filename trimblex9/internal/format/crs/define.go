package crs

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// epsgDefinitions is from the EPSG Geodetic Parameter Dataset of IOGP. epsg-wkt.sh makes it.
//
//go:embed epsg-wkt.txt.gz
var epsgDefinitions []byte

// Define returns a system's WKT: its own, or that of the codes in its GeoTIFF keys. It returns "" if the keys name
// no system, and an error if they name one that has no WKT here.
func Define(s *cloud.System) (string, error) {
	keys := decodeKeys(s.GeoTIFF[GeoKeysID])
	if s.WKT != "" || keys[projectedKey] == 0 && keys[geographicKey] == 0 && keys[projectionKey] == 0 {
		return s.WKT, nil
	}
	stated := cloud.System{GeoTIFF: s.GeoTIFF}
	code, height := completeFromKeys(&stated)
	plan := definition(code)
	if plan == "" {
		return "", fmt.Errorf("no WKT is known for %s", cmp.Or(stated.Name, "the coordinate system of its GeoTIFF keys"))
	}
	up := cmp.Or(definition(height), unnamedHeights[stated.HeightUnit])
	if up == "" {
		return plan, nil
	}
	return fmt.Sprintf(`COMPD_CS["%s + %s",%s,%s]`, parseWKT(plan).values[0], parseWKT(up).values[0], plan, up), nil
}

// unnamedHeights keep the unit of heights whose datum is not given.
var unnamedHeights = map[cloud.Unit]string{
	cloud.Metres:     unnamedDatum + `UNIT["metre",1]]`,
	cloud.Feet:       unnamedDatum + `UNIT["foot",0.3048]]`,
	cloud.SurveyFeet: unnamedDatum + `UNIT["US survey foot",0.304800609601219]]`,
}

const unnamedDatum = `VERT_CS["unknown",VERT_DATUM["unknown",2005],`

// definition returns the WKT of a code, or "".
func definition(code int) string {
	table, err := gzip.NewReader(bytes.NewReader(epsgDefinitions))
	if err != nil || code == 0 {
		return ""
	}
	start := strconv.Itoa(code) + " "
	for lines := bufio.NewScanner(table); lines.Scan(); {
		if wkt, found := strings.CutPrefix(lines.Text(), start); found {
			return wkt
		}
	}
	return ""
}
