package crs

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

//go:embed epsg.txt
var epsgTable string

// The kinds of system.
const (
	projected  = "projected"
	geographic = "geographic"
	vertical   = "vertical"
	compound   = "compound"
)

// entry is what the table says of a code. The zero entry is an unknown code.
type entry struct {
	kind  string
	unit  cloud.Unit
	parts [2]int // the horizontal and vertical codes of a compound system
}

func lookUp(code int) entry {
	for line := range strings.Lines(epsgTable) {
		fields := strings.Fields(line)
		number := func(i int) int {
			n, _ := strconv.Atoi(fields[i]) // a comment gives 0, which is no code
			return n
		}
		switch {
		case code == 0 || code < number(0) || code > number(1):
		case fields[2] == compound:
			return entry{kind: compound, parts: [2]int{number(3), number(4)}}
		case fields[2] == geographic:
			return entry{kind: geographic, unit: cloud.Degrees}
		default:
			return entry{kind: fields[2], unit: unitOfCode(number(3))}
		}
	}
	return entry{}
}

func unitOfCode(code int) cloud.Unit {
	switch code {
	case 0:
		return cloud.Unstated
	case 9001:
		return cloud.Metres
	case 9002:
		return cloud.Feet
	case 9003:
		return cloud.SurveyFeet
	}
	return cloud.OtherUnit
}

func epsgName(horizontal, height int) string {
	if height == 0 {
		return fmt.Sprint("EPSG:", horizontal)
	}
	return fmt.Sprintf("EPSG:%d+%d", horizontal, height)
}

// fromCodes returns the system of a horizontal or compound code, and a vertical one or 0.
func fromCodes(horizontal, height int) (*cloud.System, error) {
	name := epsgName(horizontal, height)
	if e := lookUp(horizontal); e.kind == compound && height == 0 {
		horizontal, height = e.parts[0], e.parts[1]
	}
	plan, up := lookUp(horizontal), lookUp(height)
	if plan.kind != projected && plan.kind != geographic {
		return nil, fmt.Errorf("EPSG:%d is not a map's coordinate system that is known here; give its WKT", horizontal)
	}
	if height != 0 && up.kind != vertical {
		return nil, fmt.Errorf("EPSG:%d is not a system of heights that is known here; give the WKT", height)
	}
	return &cloud.System{
		Name:       name,
		GeoTIFF:    map[uint16][]byte{GeoKeysID: encodeKeys(plan.kind, horizontal, height)},
		Unit:       plan.unit,
		HeightUnit: up.unit,
	}, nil
}
