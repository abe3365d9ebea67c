package e57

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// gpsEpoch is when GPS time began, in Unix time, less the 18 leap seconds since. Before 2017 there were fewer.
const gpsEpoch = 315_964_800 - 18

func gpsSeconds(t time.Time) float64 { return float64(t.UnixMilli())/1000 - gpsEpoch }

// words returns an element's text, fit to stand in a line.
func (n *node) words() string {
	if n == nil {
		return ""
	}
	return fmt.Sprintf("%.1000s", strings.Join(strings.Fields(n.Text), " "))
}

func aboutOf(scan *node) cloud.About {
	const latest = 1e10 // seconds; some 300 years
	about := cloud.About{
		Name:        scan.child("name").words(),
		Description: scan.child("description").words(),
		Vendor:      scan.child("sensorVendor").words(),
		Model:       scan.child("sensorModel").words(),
		Serial:      scan.child("sensorSerialNumber").words(),
	}
	if seconds := scan.child("acquisitionStart").child("dateTimeValue").number(); seconds > 0 && seconds < latest {
		about.Taken = time.UnixMilli(int64(math.Round(1000 * (seconds + gpsEpoch)))).UTC()
	}
	return about
}

// notePhotos names each picture in the scan that it belongs to, or else in the first.
func notePhotos(c cloud.Cloud, scans, pictures *node) {
	if pictures == nil || len(c) == 0 {
		return
	}
	owners := map[string]int{}
	for i, scan := range slices.Backward(scans.Children) {
		owners[scan.child("guid").words()] = i
	}
	for i, picture := range pictures.Children {
		about := &c[owners[picture.child("associatedData3DGuid").words()]].About
		name := cmp.Or(picture.child("name").words(), fmt.Sprint("photo ", i+1))
		about.Photos = append(about.Photos, fmt.Sprintf("%.80q", name))
	}
}

func (d *document) about(a cloud.About) {
	for _, field := range [][2]string{
		{"name", a.Name},
		{"description", a.Description},
		{"sensorVendor", a.Vendor},
		{"sensorModel", a.Model},
		{"sensorSerialNumber", a.Serial},
	} {
		if field[1] != "" {
			d.text(field[0], field[1])
		}
	}
	if !a.Taken.IsZero() {
		d.date("acquisitionStart", a.Taken)
	}
}

func (d *document) date(name string, t time.Time) {
	d.line(`<%s type="Structure"><dateTimeValue type="Float">%.3f</dateTimeValue>`, name, gpsSeconds(t))
	d.line(`<isAtomicClockReferenced type="Integer">0</isAtomicClockReferenced></%s>`, name)
}
