package crs

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// node is KEYWORD[values and nodes] in well-known text of either version.
type node struct {
	keyword  string
	values   []string
	children []*node
}

var wktToken = regexp.MustCompile(`"[^"]*"|\w+\s*[\[(]|[\])]|[^\s,"\[\]()]+`)

// parseWKT returns nil unless the text begins with a node, and closes it.
func parseWKT(text string) *node {
	var open []*node
	for _, token := range wktToken.FindAllString(text, -1) {
		keyword := strings.TrimRight(token, "[(")
		switch last := len(open) - 1; {
		case keyword != token:
			open = append(open, &node{keyword: strings.ToUpper(strings.TrimSpace(keyword))})
		case last < 0:
			return nil
		case token != "]" && token != ")":
			open[last].values = append(open[last].values, strings.Trim(token, `"`))
		case last == 0:
			return open[0]
		default:
			open[last-1].children = append(open[last-1].children, open[last])
			open = open[:last]
		}
	}
	return nil
}

var (
	wrappers   = []string{"COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"}
	verticals  = []string{"VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"}
	angular    = []string{"GEOGCS", "GEOGCRS", "GEOGRAPHICCRS"}
	cartesians = []string{"PROJCS", "PROJCRS", "PROJECTEDCRS", "LOCAL_CS", "ENGCRS", "GEOCCS", "GEODCRS"}
)

// complete fills in the units that a node states, and reports whether it is a coordinate system.
func (n *node) complete(s *cloud.System) (isSystem bool) {
	switch {
	case n == nil:
		return false
	case slices.Contains(wrappers, n.keyword):
		for _, child := range n.children {
			isSystem = child.complete(s) || isSystem
		}
		return isSystem
	case slices.Contains(verticals, n.keyword):
		s.HeightUnit = n.unit()
	case slices.Contains(angular, n.keyword):
		s.Unit = cloud.Degrees
	case slices.Contains(cartesians, n.keyword):
		s.Unit = n.unit()
		for _, child := range n.children {
			if slices.Contains(verticals, child.keyword) {
				s.HeightUnit = child.unit()
			}
		}
	default:
		return false
	}
	return true
}

// unit returns a system's own unit, or its first axis's.
func (n *node) unit() cloud.Unit {
	for _, child := range n.children {
		switch {
		case child.keyword == "ANGLEUNIT":
			return cloud.Degrees
		case (child.keyword == "UNIT" || child.keyword == "LENGTHUNIT") && len(child.values) > 1:
			metres, _ := strconv.ParseFloat(child.values[1], 64) // 0 is another unit
			return unitOfLength(metres)
		case child.keyword == "AXIS" && n.keyword != "AXIS" && child.unit() != cloud.Unstated:
			return child.unit()
		}
	}
	return cloud.Unstated
}

func unitOfLength(metres float64) cloud.Unit {
	is := func(length float64) bool { return math.Abs(metres-length) < 1e-7 }
	switch {
	case is(1):
		return cloud.Metres
	case is(0.3048):
		return cloud.Feet
	case is(1200.0 / 3937):
		return cloud.SurveyFeet
	}
	return cloud.OtherUnit
}
