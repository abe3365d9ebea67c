//go:build !race

package web_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

const (
	screenWidth  = 390
	screenHeight = 844
	axePath      = "../../../../tools/js/node_modules/axe-core/axe.min.js"
)

// phone is one tab of a browser with a touch screen, nine hours east of UTC.
type phone struct {
	*site
	ctx context.Context
}

// point is on the screen, in CSS pixels.
type point [2]float64

// startBrowser starts one that can reach loopback and nothing else.
func startBrowser(t testing.TB, options ...chromedp.ExecAllocatorOption) (context.Context, context.CancelFunc) {
	options = append(options, chromedp.DefaultExecAllocatorOptions[:]...)
	options = append(options,
		chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(allocator) // it ends with the allocator
	if err := chromedp.Do(browser); err != nil {
		stop()
		t.Fatal(err)
	}
	return browser, stop
}

// common is the browser that most tests share, since one takes long to start.
var common struct {
	sync.Mutex
	browser context.Context
	stop    context.CancelFunc
}

func TestMain(m *testing.M) {
	m.Run()
	if common.stop != nil {
		common.stop()
	}
}

func commonBrowser(t *testing.T) context.Context {
	common.Lock()
	defer common.Unlock()
	if common.browser == nil {
		common.browser, common.stop = startBrowser(t)
	}
	return common.browser
}

// newPhone opens a link in a profile of its own.
func (s *site) newPhone(link string) *phone {
	return (&phone{s, commonBrowser(s.t)}).newTab(link, chromedp.WithNewBrowserContext())
}

func (p *phone) newTab(link string, options ...chromedp.ContextOption) *phone {
	ctx, stop := chromedp.NewContext(p.ctx, options...)
	p.t.Cleanup(stop)
	tab := &phone{p.site, ctx}
	_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{
		TimezoneID: "Asia/Tokyo",
	})
	require.NoError(p.t, err)
	screen := []chromedp.EmulateViewportOption{chromedp.EmulateMobile, chromedp.EmulateTouch}
	tab.do(chromedp.EmulateViewport(screenWidth, screenHeight, screen...), chromedp.Navigate(link))
	return tab
}

// signedIn returns a phone on Now.
func (s *site) signedIn(token string) *phone {
	p := s.newPhone(s.origin + "/ui/")
	p.signIn(token)
	p.see("Scanner ready")
	return p
}

func (p *phone) signIn(token string) {
	p.t.Helper()
	p.fill("#token", token)
	p.tap("Sign in")
}

func (p *phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](p *phone, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return value
}

func (p *phone) text() string { return evaluate[string](p, "document.body.innerText") }

// until waits for an expression to be true, also across a reload.
func (p *phone) until(format string, args ...any) {
	p.t.Helper()
	script := fmt.Sprintf(format, args...)
	for end := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if ok, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); ok {
			return
		}
		if time.Now().After(end) {
			require.FailNow(p.t, "never true: "+script, p.text())
		}
	}
}

func (p *phone) see(text string) {
	p.t.Helper()
	p.until("document.body.innerText.includes(%q)", text)
}

func (p *phone) lose(text string) {
	p.t.Helper()
	p.until("!document.body.innerText.includes(%q)", text)
}

func (p *phone) fingers(kind input.DispatchTouchEventType, at time.Time, points ...point) {
	p.t.Helper()
	event := input.DispatchTouchEventParams{
		Type:        kind,
		TouchPoints: []*input.TouchPoint{},
		Timestamp:   input.TimeSinceEpoch(float64(at.UnixMicro()) / 1e6),
	}
	for i, spot := range points {
		event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: spot[0], Y: spot[1], ID: new(float64(i))})
	}
	_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, event)
	require.NoError(p.t, err)
}

// touch taps a point, and reports whether the control that was last found took the tap. The events carry the
// time, so that a busy machine does not stretch a double tap.
func (p *phone) touch(spot point, at time.Time) (taken bool) {
	p.t.Helper()
	evaluate[bool](p, "window.missed = true")
	p.fingers(input.DispatchTouchEventTypeTouchStart, at, spot)
	p.fingers(input.DispatchTouchEventTypeTouchEnd, at.Add(time.Millisecond))
	missed, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("window.missed === true")) // a tap may leave the page
	return !missed
}

// find scrolls to the first control with this text, and returns its middle once it can be pressed.
func (p *phone) find(text string) point {
	p.t.Helper()
	p.until(`(() => {
		const control = [...document.querySelectorAll('button, a, summary, label')]
			.find(c => c.checkVisibility() && (c.ariaLabel ?? c.innerText).startsWith(%q));
		if (!control || control.disabled || control.ariaDisabled) return false;
		if (!control.closest('header, footer')) control.scrollIntoView({block: 'center'});
		control.addEventListener('click', () => { window.missed = false; }, {once: true});
		const box = control.getBoundingClientRect();
		window.spot = [box.x + box.width / 2, box.y + box.height / 2];
		return control.contains(document.elementFromPoint(...spot));
	})()`, text)
	return evaluate[point](p, "spot")
}

// tap presses a control as a person would: again, if the page moved just then.
func (p *phone) tap(text string) {
	p.t.Helper()
	for tries := 1; !p.touch(p.find(text), time.Now()); tries++ {
		require.Less(p.t, tries, 5, "%s takes no tap", text)
		time.Sleep(750 * time.Millisecond) // or the next would be half of a double tap
	}
}

func (p *phone) fill(selector, text string) {
	p.t.Helper()
	p.until("document.querySelector(%q)?.checkVisibility()", selector)
	evaluate[string](p, "document.querySelector(%q).value = ''", selector)
	p.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// look waits for the pictures, and checks that the page fits the screen and passes axe-core's rules. It saves the
// screen if WEB_SCREENSHOTS names a folder.
func (p *phone) look(name string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll('.picture')].every(frame => {
		const loaded = !frame.checkVisibility() || frame.querySelector('img')?.naturalWidth;
		if (!loaded) frame.scrollIntoView();
		return loaded;
	}) && !document.querySelector('[aria-disabled]')`)
	assert.LessOrEqual(p.t, evaluate[int](p, "scrollTo(0, 0), document.documentElement.scrollWidth"), screenWidth, name)
	axe, err := os.ReadFile(axePath)
	if err != nil {
		testenv.Missing(p.t, "axe-core (`make setup` installs it)")
	}
	if !evaluate[bool](p, "'axe' in window") {
		evaluate[bool](p, "%s;true", axe)
	}
	faults := evaluate[[]string](p, `axe.run({preload: false, resultTypes: ['violations']}).then(({violations}) =>
		violations.flatMap(rule => rule.nodes.map(node => rule.id + ': ' + node.html)))`)
	assert.Empty(p.t, faults, name)
	if dir := os.Getenv("WEB_SCREENSHOTS"); dir != "" {
		const footer = "(document.querySelector('footer') ?? document.body).style.position = %q"
		evaluate[string](p, footer, "static") // or it would cover the middle of a long page
		png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600))
		evaluate[string](p, footer, "")
	}
}
