//go:build unix

package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/image/draw"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Displays implements desktop.Screen.
func (d *Driver) Displays(ctx context.Context) ([]desktop.Display, error) {
	return use(ctx, d, (*scope).displays)
}

func (s *scope) displays() (displays []desktop.Display, err error) {
	var ids [32]uint32
	var count uint32
	if status := s.CGGetActiveDisplayList(uint32(len(ids)), &ids[0], &count); status != 0 || count == 0 {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "no display is active (CGError %d)", status).
			WithFix("Wake the Mac and log in at its screen.")
	}
	for _, id := range ids[:count] {
		display := desktop.Display{
			ID:     int(id),
			Bounds: desktop.Region(s.CGDisplayBounds(id)),
			Scale:  1,
			Main:   id == s.CGMainDisplayID(),
		}
		// Only the mode knows the pixels; CGDisplayPixelsWide gives points.
		if mode := s.own(s.CGDisplayCopyDisplayMode(id)); mode != 0 {
			display.Scale = float64(s.CGDisplayModeGetPixelWidth(mode)) / float64(s.CGDisplayModeGetWidth(mode))
		}
		if display.Main {
			displays = slices.Insert(displays, 0, display)
		} else {
			displays = append(displays, display)
		}
	}
	return displays, nil
}

// Capture implements desktop.Screen, at the finest scale among the displays shown.
func (d *Driver) Capture(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
	return use(ctx, d, func(s *scope) (f desktop.Frame, err error) {
		displays, err := s.displays()
		if err == nil {
			f.Bounds, err = desktop.Visible(region, displays)
		}
		if err != nil {
			return f, err
		}
		displays = slices.DeleteFunc(displays, func(d desktop.Display) bool { return d.Bounds.Intersect(f.Bounds).Empty() })
		var scale float64
		for _, display := range displays {
			scale = max(scale, display.Scale)
		}
		f.Image = image.NewRGBA(
			image.Rect(0, 0, int(math.Round(f.Bounds.Width*scale)), int(math.Round(f.Bounds.Height*scale))),
		)
		draw.Draw(f.Image, f.Image.Rect, image.Black, image.Point{}, draw.Src)

		hasKit := s.Class("SCScreenshotManager") != 0 // from macOS 14
		before := s.surfaces(hasKit)
		for i := 0; i < len(displays) && err == nil; i++ {
			if hasKit {
				err = s.captureWithKit(ctx, f, displays[i], hide)
			} else {
				err = s.captureWithTool(ctx, f, displays[i])
			}
		}
		f.Blank(before, hide)
		f.Blank(s.surfaces(hasKit), hide)
		return f, err
	})
}

// surfaces counts no window as opaque unless hidden apps were left out of the
// picture, since corners are round and sidebars translucent.
func (s *scope) surfaces(leftOut bool) (surfaces []desktop.Surface) {
	for _, w := range s.listed(onScreenOnly) {
		surfaces = append(
			surfaces,
			desktop.Surface{Bounds: w.bounds, App: s.app(w.pid, w.owner), Opaque: leftOut && w.layer == 0},
		)
	}
	return surfaces
}

func (s *scope) captureWithKit(
	ctx context.Context,
	f desktop.Frame,
	display desktop.Display,
	hide desktop.Filter,
) error {
	done, err := takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	content, err := s.await(ctx, s.Class("SCShareableContent"), "getShareableContentWithCompletionHandler:")
	if err != nil {
		return err
	}
	sources := s.items(s.send(content, "displays"))
	i := slices.IndexFunc(sources, func(source Ref) bool { return int(uint32(s.send(source, "displayID"))) == display.ID })
	if i < 0 {
		return errors.New("the display cannot be captured; the screen may be locked")
	}
	hidden := slices.DeleteFunc(s.items(s.send(content, "applications")), func(app Ref) bool {
		return hide == nil || !hide(s.app(int(int32(s.send(app, "processID"))), s.text(s.send(app, "applicationName"))))
	})
	filter := s.create(
		"SCContentFilter",
		"initWithDisplay:excludingApplications:exceptingWindows:",
		sources[i],
		s.array(hidden...),
		s.array(),
	)

	part := display.Bounds.Intersect(f.Bounds)
	px := f.Pixels(part)
	configuration := s.create("SCStreamConfiguration", "init")
	s.send(configuration, "setWidth:", Ref(px.Dx()))
	s.send(configuration, "setHeight:", Ref(px.Dy()))
	s.send(configuration, "setShowsCursor:", 0)
	s.SendRect(
		configuration,
		s.Selector("setSourceRect:"),
		Rect{part.X - display.Bounds.X, part.Y - display.Bounds.Y, part.Width, part.Height},
	)
	picture, err := s.await(
		ctx,
		s.Class("SCScreenshotManager"),
		"captureImageWithFilter:configuration:completionHandler:",
		filter,
		configuration,
	)
	if err != nil {
		return err
	}
	return s.paint(f.Image, px, picture)
}

// paint draws a CGImage through a context, which fixes its format and padding.
func (s *scope) paint(to *image.RGBA, px image.Rectangle, picture Ref) error {
	const premultipliedRGBA = 0x4001
	width, height := px.Dx(), px.Dy()
	space := s.own(s.CGColorSpaceCreateWithName(s.Constant("kCGColorSpaceSRGB")))
	bitmap := s.own(
		s.CGBitmapContextCreate(0, uint64(width), uint64(height), 8, uint64(4*width), space, premultipliedRGBA),
	)
	if bitmap == 0 {
		return errors.New("cannot make a bitmap for the capture")
	}
	s.CGContextDrawImage(bitmap, Rect{0, 0, float64(width), float64(height)}, picture)
	pixels := &image.RGBA{Pix: unsafe.Slice(s.CGBitmapContextGetData(bitmap), 4*width*height), Stride: 4 * width, Rect: px}
	draw.Draw(to, px, pixels, px.Min, draw.Over)
	return nil
}

// takeTurn waits until no other capture of the user's is under way, in any process.
// ScreenCaptureKit loses the answers to calls that overlap.
func takeTurn(ctx context.Context) (done func(), _ error) {
	path := filepath.Join(os.TempDir(), fmt.Sprintf("hands-capture-%d.lock", os.Getuid()))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	ours, err := desktop.Poll(ctx, 4*answerTime, func() (bool, error) {
		return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil, nil
	})
	if !ours {
		_ = file.Close()
		return nil, cmp.Or(err, errors.New("another capture of the screen does not end"))
	}
	return func() { _ = file.Close() }, nil
}

const answerTime = 5 * time.Second

// await calls a method whose last argument is a completion handler. The handler
// only borrows its result, and may come after we have given up.
func (s *scope) await(ctx context.Context, receiver Ref, selector string, args ...Ref) (Ref, error) {
	const userDeclined = -3801
	var mu sync.Mutex
	var result Ref
	var code int64
	waiting, answered := true, make(chan struct{}, 1)
	handler, release := s.Block(func(got, failure Ref) {
		mu.Lock()
		defer mu.Unlock()
		if waiting {
			waiting = false
			code = int64(s.send(failure, "code"))
			if got != 0 {
				result = s.CFRetain(got)
			}
			answered <- struct{}{}
		}
	})
	defer release() // the system holds a copy for as long as it needs one
	s.send(receiver, selector, append(args, handler)...)
	select {
	case <-answered:
	case <-ctx.Done():
	case <-time.After(answerTime):
	}
	mu.Lock()
	defer mu.Unlock()
	switch late := waiting; {
	case late:
		waiting = false
		return 0, errors.New("ScreenCaptureKit did not answer in time")
	case code == userDeclined:
		return 0, errNoRecording
	case result == 0:
		return 0, fmt.Errorf("ScreenCaptureKit failed with error %d", code)
	}
	return s.own(result), nil
}

// captureWithTool serves macOS 13. Without the grant the tool would succeed, and
// show only the wallpaper.
func (s *scope) captureWithTool(ctx context.Context, f desktop.Frame, display desktop.Display) error {
	if !s.CGPreflightScreenCaptureAccess() {
		return errNoRecording
	}
	dir, err := os.MkdirTemp("", "hands")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	part, path := display.Bounds.Intersect(f.Bounds), filepath.Join(dir, "screen.png")
	if _, err := s.Run(
		ctx,
		"/usr/sbin/screencapture",
		"-x",
		"-R",
		fmt.Sprintf("%g,%g,%g,%g", part.X, part.Y, part.Width, part.Height),
		path,
	); err != nil {
		return fmt.Errorf("screencapture failed: %w", err)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err == nil {
		draw.NearestNeighbor.Scale(f.Image, f.Pixels(part), picture, picture.Bounds(), draw.Over, nil)
	}
	return err
}
