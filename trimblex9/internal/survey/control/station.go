package control

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var stationNumber = regexp.MustCompile(`(?i)^(?:station|stn|s|#)?[ _-]?(\d+)(?:[.,]0+)?$`)

// FindStation returns the index of the station that a person means by its number, its scan's name or id, or
// that name without folder and ending. It returns -1 if there is none, and an error if there are several.
func FindStation(stations []report.Station, given string) (int, error) {
	if i := slices.IndexFunc(stations, func(s report.Station) bool { return s.ScanID == given }); i >= 0 {
		return i, nil
	}
	number := -1
	if digits := stationNumber.FindStringSubmatch(given); digits != nil {
		number, _ = strconv.Atoi(digits[1]) // too many digits are no station's
	}
	found := -1
	for i, s := range stations {
		file := path.Base(strings.ReplaceAll(s.ScanID, `\`, "/"))
		stem := strings.TrimSuffix(file, path.Ext(file))
		if s.Station != number && !strings.EqualFold(given, file) && !strings.EqualFold(given, stem) {
			continue
		}
		if found >= 0 {
			const text = "station %q may mean station %d (%s) or station %d (%s); write the scan's whole name"
			return -1, fmt.Errorf(text, given, stations[found].Station, stations[found].ScanID, s.Station, s.ScanID)
		}
		found = i
	}
	return found, nil
}
