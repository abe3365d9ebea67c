// Package crs reads the names of coordinate systems, far enough to know their units and to pass them on.
// It never transforms a coordinate.
package crs

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// MaxText is the longest description of a system, in bytes. A LAS record holds no more.
const MaxText = 65_000

var epsgCodes = regexp.MustCompile(`(?i)^(?:EPSG\s*:*\s*)?(\d{4,5})(?:\s*\+\s*(?:EPSG:)?(\d{4,5}))?$`)

// Parse reads "EPSG:2056", "EPSG:2056+5728" with a system of heights, or well-known text.
func Parse(text string) (*cloud.System, error) {
	text = strings.Trim(text, "\ufeff \t\r\n")
	if codes := epsgCodes.FindStringSubmatch(text); codes != nil {
		horizontal, _ := strconv.Atoi(codes[1]) // they are digits
		height, _ := strconv.Atoi(codes[2])     // 0 if there is none
		return fromCodes(horizontal, height)
	}
	s := &cloud.System{WKT: text}
	if len(text) > MaxText || !parseWKT(text).complete(s) {
		return nil, fmt.Errorf("%.40q is no coordinate system; give a code such as EPSG:2056, or its whole WKT", text)
	}
	return s, nil
}

// Described returns the system that a file describes in free text, or nil. Text that is not understood is its name.
func Described(text string) *cloud.System {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > MaxText {
		return nil
	}
	if s, err := Parse(text); err == nil {
		return s
	}
	return &cloud.System{Name: text}
}

// Complete fills in a system's name and units from its GeoTIFF keys and its WKT, which has the last word.
func Complete(s *cloud.System) {
	completeFromKeys(s)
	var stated cloud.System
	if parseWKT(s.WKT).complete(&stated) {
		s.Unit = cmp.Or(stated.Unit, s.Unit)
		s.HeightUnit = cmp.Or(stated.HeightUnit, s.HeightUnit)
	}
}

// Title returns a short name of a system, for people.
func Title(s *cloud.System) string {
	if n := parseWKT(s.WKT); s.Name == "" && n != nil && len(n.values) > 0 {
		return n.values[0]
	}
	return fmt.Sprintf("%.80s", cmp.Or(s.Name, "an unnamed coordinate system"))
}

// Text returns the text of a coordinate system, from its file if what is given names one.
func Text(given string, open func(name string) (*os.File, error)) (string, error) {
	if ending := strings.ToLower(filepath.Ext(given)); ending != ".prj" && ending != ".wkt" {
		return given, nil
	}
	f, err := open(given)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, MaxText+1))
	if err == nil && len(text) == 0 {
		return "", fmt.Errorf("%s is empty", given)
	}
	return string(text), err
}
