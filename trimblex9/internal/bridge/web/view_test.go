//go:build !race

package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

const drawnWhole = `document.querySelector('canvas')?.ariaBusy === 'false'`

// specks returns the screen's points at which the view has drawn in colour, from the top: one for each patch.
func (p *phone) specks() []point {
	p.until(drawnWhole)
	return evaluate[[]point](p, `(() => {
		const canvas = document.querySelector('canvas');
		canvas.scrollIntoView({block: 'center'});
		const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
		const box = canvas.getBoundingClientRect(), scale = box.width / canvas.width, found = [];
		for (let i = 0; i < data.length / 4; i++) {
			const x = box.x + scale * (i %% canvas.width), y = box.y + scale * Math.floor(i / canvas.width);
			const coloured = Math.abs(data[4 * i] - data[4 * i + 2]) > 60;
			if (coloured && found.every(([a, b]) => Math.hypot(x - a, y - b) > 30)) found.push([x, y]);
		}
		return found;
	})()`)
}

func (p *phone) choose(name, value string) {
	evaluate[bool](p, `(control => (control.value = %q, ['input', 'change'].every(type =>
		control.dispatchEvent(new Event(type)))))(document.querySelector('[name=%s]'))`, value, name)
}

func TestTwoPicksGiveTheirDistanceFromAnySide(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	// The station stands far off, so that only the two points are in the picture.
	pair := cloud.Scan{
		Points: cloud.Of([]cloud.Point{{X: 500, Y: 1, Z: 2}, {X: 503, Y: 5, Z: 14}}),
		Pose:   cloud.Pose{Turn: cloud.Identity, Shift: [3]float64{2_683_000, 1_248_000, 400}},
	}
	view, err := view3d.Sample(t.Context(), []view3d.Station{{Number: 1, Scan: pair}}, 10, func(float64) {})
	require.NoError(t, err)
	s.breaks("/view", func(w http.ResponseWriter, r *http.Request, bridge http.Handler) {
		if filepath.Base(r.URL.Path) == "view" {
			assert.NoError(t, view.Write(w))
		} else {
			bridge.ServeHTTP(w, r)
		}
	})
	s.awaitJob(askAs[api.Job](s, s.PersonToken, "POST /scans", s.dome("")))
	s.awaitRegistration(1)
	p := s.signedIn(s.PersonToken)
	p.tap("Scans")
	p.tap("Show the site in 3D")
	p.see("Showing 2 of 2 points")
	p.lose("Show the site in 3D")
	before := p.specks()
	require.Len(t, before, 2)

	from := before[0]
	p.fingers(input.DispatchTouchEventTypeTouchStart, time.Now(), from)
	p.fingers(input.DispatchTouchEventTypeTouchMove, time.Now(), point{from[0] - 120, from[1] - 30})
	p.fingers(input.DispatchTouchEventTypeTouchEnd, time.Now())
	turned := p.specks()
	require.Len(t, turned, 2)
	assert.NotEqual(t, before, turned)
	assert.NotContains(t, p.text(), "second point", "a drag picks nothing")

	p.touch(turned[0], time.Now())
	p.see("Tap the second point")
	p.do(chromedp.MouseClickXY(turned[1][0], turned[1][1]))
	p.see("13.000 m apart: 5.000 m on the level and 12.000 m in height")
	p.see("(2683503.000, 1248005.000, 414.000)")

	p.choose("to", "8")
	p.see("To z = 408.00 m")
	assert.Len(t, p.specks(), 1)
}

// makeInFeet makes the handover on the page, then again in feet and inches, and reads the drawing that it would save.
func (p *phone) makeInFeet() {
	evaluate[bool](p, `HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download; },
		URL.createObjectURL = (create => blob => (blob.type.startsWith('image') || (window.saved = blob), create(blob)))
		(URL.createObjectURL), true`)
	p.tap("Make the handover")
	p.see("Save report.html")
	p.tap("Make it in feet and inches")
	p.see("Make it in metres")
	p.tap("The other files")
	p.tap("Save floorplan-1.dxf")
	p.until("window.savedAs")
	assert.Contains(p.t, evaluate[string](p, "saved.text()"), "Dimensions in feet and inches")
	evaluate[bool](p, "delete window.savedAs")
}

// saveReport opens the report that the page would save, with the bridge cut off.
func (p *phone) saveReport() *phone {
	p.tap("Save report.html")
	p.until("window.savedAs")
	path := filepath.Join(p.t.TempDir(), evaluate[string](p, "savedAs"))
	require.NoError(p.t, os.WriteFile(path, []byte(evaluate[string](p, "saved.text()")), 0o600))
	p.look("handover")
	p.breaks("/", drop)
	return p.newTab("file://" + path)
}

// checkReport goes through the report of the visit in which a window was corrected to 1234 mm.
func (p *phone) checkReport() {
	p.until("document.readyState === 'complete' && " + drawnWhole)
	assert.Regexp(
		p.t,
		`(?s)Study.*Stations.*frame.*An opening.*person corrected opening width mm from \d+ to 1234`,
		p.text(),
	)
	assert.True(p.t, evaluate[bool](p, "[...document.images].every(image => image.naturalWidth > 0)"))
	p.look("report")
	pictures := map[string]bool{}
	for _, colouring := range []string{"height", "intensity", "station"} {
		p.choose("colouring", colouring)
		pictures[evaluate[string](p, "document.querySelector('canvas').toDataURL()")] = true
	}
	assert.Len(p.t, pictures, 3)
	if dir := os.Getenv("WEB_SCREENSHOTS"); dir != "" {
		p.choose("colouring", "intensity")
		pdf, err := chromedp.Run(p.ctx, chromedp.PrintToPDF())
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(dir, "report.pdf"), pdf, 0o600))
	}
}

// BenchmarkReportOfFiveMillionPoints times a report from the moment that a desktop browser is sent to its file.
func BenchmarkReportOfFiveMillionPoints(b *testing.B) {
	house := world.House()
	whole := handover.Survey{Scans: map[int]cloud.Scan{}, Progress: func(string, float64) {}}
	for i, spot := range house.Spots[:3] {
		tripod := sitetest.Tripod(house.Site, spot, 0.0018, uint64(i+1))
		placed := report.Station{Station: i + 1, Verdict: report.Confirmed}
		placed.Place(tripod.Pose)
		whole.Registration.Stations = append(whole.Registration.Stations, placed)
		whole.Scans[i+1] = sitetest.Scan(sitetest.Dome(house.Site, tripod))
	}
	whole.Site = survey.NewSite(&survey.State{Registration: whole.Registration}, nil)
	dir := b.TempDir()
	whole.Put = func(name string, write func(*os.File) error) error {
		f, err := os.Create(filepath.Join(dir, name))
		require.NoError(b, err)
		defer f.Close()
		return write(f)
	}
	_, err := whole.Write(b.Context())
	require.NoError(b, err)
	path := filepath.Join(dir, handover.ReportFile)
	info, err := os.Stat(path)
	require.NoError(b, err)

	browser, stop := startBrowser(b)
	defer stop()
	const timing = `new Promise(done => {
		const whole = () => /Showing (4,9|5,0)/.test(document.querySelector('.loaded')?.textContent) && %s;
		setInterval(() => whole() && done([performance.getEntriesByName('first-drawn')[0].startTime, performance.now()]), 20);
	})`
	var ms [2]float64
	for b.Loop() {
		require.NoError(b, chromedp.Do(browser, chromedp.EmulateViewport(1280, 800), chromedp.Navigate("file://"+path)))
		ms, err = chromedp.Run(
			browser,
			chromedp.Evaluate[[2]float64](fmt.Sprintf(timing, drawnWhole), chromedp.EvalAwaitPromise),
		)
		require.NoError(b, err)
	}
	b.ReportMetric(ms[0], "ms-to-first-points")
	b.ReportMetric(ms[1], "ms-to-all")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	if dir := os.Getenv("WEB_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(browser, chromedp.Screenshot(chromedp.CSS(".view3d")))
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(filepath.Join(dir, "five-million.png"), png, 0o600))
	}
}
