// Package view3d thins a survey's points for a browser, and holds the script that shows them there.
//
// The points are put in an order in which every beginning is an even sample of the whole site. A device can
// therefore draw at once, and stop loading when it has as many as it can handle.
//
// They travel as lines of text: a Header in JSON, and then one chunk to a line, gzipped and in base64. A chunk is
// its number of points as a uvarint; each point's x, y and z in millimetres from Header.Origin, as signed varint
// steps from the point before; each point's intensity byte; and each one's index in Header.Stations, as a byte.
package view3d

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
)

// MaxPoints is the most that a view holds.
const MaxPoints = 5_000_000

// Header describes a view. Lengths are metres from Origin, along the project frame's axes.
type Header struct {
	Format       int        `json:"format"`
	Points       int        `json:"points"`
	Scanned      int64      `json:"scanned"` // points before thinning
	Origin       [3]float64 `json:"origin"`  // in the project frame
	Low          [3]float64 `json:"low"`     // with High, a box round all but stray points
	High         [3]float64 `json:"high"`
	AreaM2       float64    `json:"area_m2"` // of the surfaces, roughly
	HasIntensity bool       `json:"has_intensity"`
	Stations     []Stand    `json:"stations"`
	Storeys      []Storey   `json:"storeys"` // lowest first; none out of doors
}

// Stand is where a station stood.
type Stand struct {
	Number int        `json:"number"`
	At     [3]float64 `json:"at"`
}

// Storey is a floor that stations stood on, and the lowest ceiling above them.
type Storey struct {
	Floor   float64 `json:"floor"`
	Ceiling float64 `json:"ceiling"`
}

// View is a thinned survey.
type View struct {
	Header Header
	Chunks []string
}

// Write writes the view's lines.
func (v *View) Write(w io.Writer) error {
	if err := json.NewEncoder(w).Encode(v.Header); err != nil {
		return err
	}
	for _, chunk := range v.Chunks {
		if _, err := fmt.Fprintln(w, chunk); err != nil {
			return err
		}
	}
	return nil
}

//go:embed viewer
var files embed.FS

// Viewer returns the viewer's files: viewer.css, and viewer.js with the modules that it imports.
func Viewer() fs.FS {
	viewer, _ := fs.Sub(files, "viewer") // fails only for a malformed name
	return viewer
}

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// Inline returns the viewer's style, and its modules joined into one, for a page that can fetch nothing.
func Inline() (style, script string) {
	read := func(name string) string {
		text, _ := fs.ReadFile(Viewer(), name) // it is embedded
		return string(text)
	}
	var joined strings.Builder
	for _, name := range []string{"points.js", "camera.js", "raster.js", "stage.js", "viewer.js"} {
		joined.WriteString(importLine.ReplaceAllString(read(name), ""))
	}
	return read("viewer.css"), joined.String()
}
