package control

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/suggest"
)

// The columns.
const (
	nameColumn       = "name"
	stationColumn    = "station"
	eastColumn       = "east"
	northColumn      = "north"
	heightColumn     = "height"
	instrumentColumn = "instrument_height"
	checkColumn      = "check"
)

// headings gives the column of each heading, as plain makes it.
var headings = map[string]string{
	"name": nameColumn, "point": nameColumn, "pointname": nameColumn, "pointid": nameColumn, "id": nameColumn,
	"station": stationColumn, "stn": stationColumn, "scan": stationColumn, "setup": stationColumn,
	"east": eastColumn, "easting": eastColumn, "e": eastColumn,
	"north": northColumn, "northing": northColumn, "n": northColumn,
	"height": heightColumn, "h": heightColumn, "elevation": heightColumn, "elev": heightColumn,
	"instrumentheight": instrumentColumn, "instheight": instrumentColumn, "heightofinstrument": instrumentColumn,
	"hi": instrumentColumn, "ih": instrumentColumn,
	"check": checkColumn, "ischeck": checkColumn, "checkpoint": checkColumn,
	"x": "x", "y": "y", "z": "z",
}

var (
	unitInHeading = regexp.MustCompile(`(?i)(?:\s*[(\[]\s*(.*?)\s*[)\]]|[_ /](m|mm|cm|ft|usft|feet))$`)
	notLetters    = regexp.MustCompile(`[^\pL]+`)
	metres        = []string{"", "m", "metre", "metres", "meter", "meters"}
)

// plain returns a heading's letters in lower case, and the unit that follows them.
func plain(heading string) (letters, unit string) {
	if found := unitInHeading.FindStringSubmatch(heading); found != nil {
		heading = strings.TrimSuffix(heading, found[0])
		unit = found[1] + found[2]
	}
	return strings.ToLower(notLetters.ReplaceAllString(heading, "")), strings.ToLower(unit)
}

// isHeader reports whether a row names several of the columns.
func isHeader(cells []string) bool {
	const enough = 3
	known := 0
	for _, cell := range cells {
		if letters, _ := plain(cell); headings[letters] != "" {
			known++
		}
	}
	return known >= enough
}

// header is the place of each column that the file has.
type header map[string]int

func readHeader(cells []string) (header, error) {
	h := header{}
	for i, cell := range cells {
		letters, unit := plain(cell)
		column := headings[letters]
		_, twice := h[column]
		switch {
		case column == "" && looksMeant(letters):
			return nil, fmt.Errorf("the column %.40q is not known; did you mean instrument_height or check?", cell)
		case column == "":
			continue
		case twice:
			return nil, fmt.Errorf("the columns %.40q and %.40q both give the %s", cells[h[column]], cell, column)
		case slices.Contains(lengthColumns, column) && !slices.Contains(metres, unit):
			return nil, fmt.Errorf("the column %.40q is not in metres, which control must be", cell)
		}
		h[column] = i
	}
	for _, column := range []string{nameColumn, eastColumn, northColumn, heightColumn} {
		if !h.has(column) {
			return nil, fmt.Errorf("there is no column %q; %s", column, wantedColumns)
		}
	}
	hasPlace := h.has("x") && h.has("y") && h.has("z")
	if !h.has(stationColumn) && !hasPlace {
		return nil, fmt.Errorf("there is no column %q; %s", stationColumn, wantedColumns)
	}
	return h, nil
}

var lengthColumns = []string{eastColumn, northColumn, heightColumn, instrumentColumn, "x", "y", "z"}

const wantedColumns = "the header needs name, station, east, north and height, " +
	"or x, y and z in the project frame in place of station"

// looksMeant finds a heading that may be one of the optional columns. To ignore either would give a wrong fit.
func looksMeant(letters string) bool {
	aboutHeight := strings.Contains(letters, "height") || strings.HasSuffix(letters, "ht")
	return aboutHeight ||
		len(suggest.Nearest(letters, []string{"instrumentheight", checkColumn}, 1)) > 0 && len(letters) > 3
}

func (h header) has(column string) bool {
	_, ok := h[column]
	return ok
}

// cell returns "" if the file has no such column, or the row ends before it.
func (h header) cell(cells []string, column string) string {
	if !h.has(column) || h[column] >= len(cells) {
		return ""
	}
	return cells[h[column]]
}
