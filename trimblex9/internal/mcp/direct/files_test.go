package direct_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

func TestFailedDownloadLeavesTheOlderFile(t *testing.T) {
	r := newRig(t)
	args := object{"scan_file_id": r.scans()[0].ScanFileID}
	saved := mcptest.Get[struct {
		Bytes int
		Path  string
	}](r.Client, "scanner_download_scanfile", args)
	older := r.read("scan-1.tzf")
	assert.Len(t, older, saved.Bytes)
	assert.Equal(
		t,
		saved.Path+" already exists; pass overwrite=true to replace it",
		r.Fails("scanner_download_scanfile", args),
	)

	args["overwrite"] = true
	r.sim.Set(func(c *scannersim.Conditions) { c.CutDownload = true })
	assert.Contains(t, r.Fails("scanner_download_scanfile", args), "instrument unreachable (ReadError: ")
	r.sim.Set(func(c *scannersim.Conditions) { c.CutDownload, c.ShortFile = false, true })
	assert.Contains(t, r.Fails("scanner_download_scanfile", args), "truncated or malformed data (")
	r.sim.Set(func(c *scannersim.Conditions) { c.ShortFile = false })
	assert.Contains(t, r.Fails("scanner_download_scanfile", object{"scan_file_id": 9}), "HTTP 404 from ")
	assert.Contains(
		t,
		r.Fails("scanner_download_scanfile", object{"scan_file_id": 1, "filename": "../x"}),
		"invalid filename '../x'",
	)

	// After a delete, the id and so the default name are another scan's.
	first := r.scans()[0]
	r.sim.MoveTripod(r.sim.World().Stand(r.sim.World().Spots[1], 2))
	second := r.scan()
	r.OK("scanner_delete_scan", object{"scan_uuid": first.ScanUUID})
	assert.Contains(t, r.Fails("scanner_download_scanfile", args), "holds another scan")

	assert.Equal(t, older, r.read("scan-1.tzf"))
	left, err := os.ReadDir(r.dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	assert.Contains(
		t,
		r.OK("scanner_download_scanfile", object{"scan_uuid": second.ScanUUID}).Text(),
		"scan-"+second.ScanUUID+".tzf",
	)
}

func TestAimedAreaScanShowsWhatWasBoxed(t *testing.T) {
	r := newRig(t)
	r.OK("scanner_download_scanfile", object{"scan_file_id": 1})
	shown := r.OK("scanner_download_preview", object{"scan_file_id": 1}).Pictures[0]
	aim := func(preview string) object {
		return object{
			"scan_filename":    "scan-1.tzf",
			"preview_filename": preview,
			"x0":               shown.Width - 10,
			"y0":               10,
			"x1":               10,
			"y1":               30,
			"margin_deg":       0,
		}
	}
	angles := mcptest.Get[object](r.Client, "scanner_preview_to_angles", aim("scan-1-preview.jpg"))
	r.OK(
		"scanner_launch_area_scan",
		r.dome(
			"start_ha",
			angles["start_ha"],
			"delta_ha",
			angles["delta_ha"],
			"start_va",
			angles["start_va"],
			"delta_va",
			angles["delta_va"],
		),
	)
	area := r.wait().Scan
	assert.Equal(t, "example/1_1.tzf", area.File)

	preview := r.OK("scanner_download_preview", object{"scan_uuid": area.ScanUUID, "filename": "area.jpg"}).Pictures[0]
	assert.Equal(t, [2]int{20, 20}, [2]int{preview.Width, preview.Height})
	assert.Contains(t, r.Fails("scanner_preview_to_angles", object{
		"scan_filename": "scan-1.tzf", "preview_filename": "area.jpg", "x0": 1, "y0": 1, "x1": 5, "y1": 5,
	}), "is not the preview of")

	r.OK("scanner_download_scanfile", object{"scan_uuid": area.ScanUUID, "filename": "area.tzf"})
	converted := mcptest.Get[struct{ Points int }](
		r.Client,
		"scanner_convert",
		object{"scan_filename": "area.tzf", "format": "PLY"},
	)
	assert.Equal(t, area.NbPoints, converted.Points)
	assert.Equal(t, "ply\n", string(r.read("area.ply")[:4]))
	require.NoError(t, os.WriteFile(filepath.Join(r.dir, "My scan (2).tzf"), r.read("area.tzf"), 0o600))
	assert.Contains(t, r.OK("scanner_convert", object{"scan_filename": "My scan (2).tzf"}).Text(), "My_scan_2.las")
	assert.Contains(t, r.Fails("scanner_convert", object{"scan_filename": "area.tzf", "format": "dwg"}), "cannot write")
}

// Aiming needs only a scan's grid and a JPEG's frame header.
func TestAimingOnBareHeaders(t *testing.T) {
	r := newRig(t)
	scan := func(step float64) string {
		file := make([]byte, 0x5C+0x38)
		file[0x10] = 0x5C
		_, _ = binary.Encode(file[0x6C:], binary.LittleEndian, [4]float64{step, step, 0, -3.57876})
		_, _ = binary.Encode(file[0x8C:], binary.LittleEndian, [2]uint32{1631, 4165})
		return string(file)
	}
	const jpeg = "\xFF\xD8\xFF\xC4\x00\x03x\xFF\xC0\x00\x11\x08\x03\x2F\x08\x22"
	aim := func(tzf, preview string) string {
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, "a.tzf"), []byte(tzf), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, "a.jpg"), []byte(preview), 0o600))
		return r.Try("scanner_preview_to_angles",
			`{"scan_filename":"a.tzf","preview_filename":"a.jpg","x0":523,"y0":418,"x1":674,"y1":564}`).
			Text()
	}
	good := scan(1.508612e-3)
	assert.JSONEq(t, `{"start_ha":5.14842,"delta_ha":0.473164,"start_va":1.253247,"delta_va":0.458238,
		"degrees":{"ha":[294.98,27.11],"va":[71.81,26.26]},"preview_cells_per_px":[2.0,2.001]}`, aim(good, jpeg))
	assert.Equal(t, "a.tzf is truncated or not a scan file", aim("short", jpeg))
	assert.Equal(t, "a.tzf does not look like a scan file", aim(good[:len(good)-1], jpeg))
	assert.Equal(t, "a.tzf: implausible scan geometry", aim(scan(0.1), jpeg))
	assert.Equal(t, "a.jpg is not a JPEG", aim(good, "GIF89a"))
	assert.Equal(t, "a.jpg: no frame header found", aim(good, jpeg[:7]))
	assert.Equal(t, "a.jpg is a truncated or malformed JPEG", aim(good, jpeg[:14]))
	assert.Equal(t, "a.jpg is a truncated or malformed JPEG", aim(good, jpeg[:12]+"\x00\x00\x00\x00"))

	missing := object{"scan_filename": "b.tzf", "preview_filename": "a.jpg", "x0": 0, "y0": 0, "x1": 1, "y1": 1}
	assert.Equal(t, "'b.tzf' not found in "+r.dir+"; download it first", r.Fails("scanner_preview_to_angles", missing))
	missing["scan_filename"] = "../a.tzf"
	assert.Equal(
		t,
		"invalid filename '../a.tzf': use a plain name from the download directory",
		r.Fails("scanner_preview_to_angles", missing),
	)
}
