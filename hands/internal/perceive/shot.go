package perceive

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"image"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Shot is a screenshot that the agent was given.
type Shot struct {
	ID        string         `json:"screenshot_id"`
	Format    bitmap.Format  `json:"fmt"`
	Stamp     float64        `json:"ts"`
	Bounds    desktop.Region `json:"bounds_pt"`
	PxPerPt   float64        `json:"px_per_pt"`
	Width     int            `json:"width_px"`
	Height    int            `json:"height_px"`
	DisplayID int            `json:"display_id"`
	PHash     string         `json:"phash"`
	Cached    bool           `json:"cached"`
	// Marks has a line for each number in the picture.
	Marks   string         `json:"marks,omitempty"`
	Picture canvas.Picture `json:"-"`

	request  ShotRequest
	captured image.Point // the size of its frame
	marks    marks
	taken    time.Time
	epoch    int
	reusable bool
}

var started = time.Now()

// Stamp gives t as the agent is told times: monotonic seconds since the process began.
func Stamp(t time.Time) float64 { return float64(t.Sub(started).Microseconds()) / 1e6 }

// dress returns a frame as the shot shows it, before any shrinking.
func (s Shot) dress(f desktop.Frame) *image.RGBA {
	f.Image = bitmap.Enlarge(f.Image, s.request.zoom(f.Image.Rect.Size()))
	s.marks.draw(f, float64(s.request.longest(f.Image.Rect.Size())))
	return f.Image
}

// Point returns the place on the desktop that a pixel of the shot shows.
func (s Shot) Point(x, y float64) (desktop.Point, error) {
	if x < 0 || y < 0 || x >= float64(s.Width) || y >= float64(s.Height) {
		const outside = "the pixel %g,%g is outside that screenshot, which is %dx%d"
		return desktop.Point{}, fault.Invalid(outside, x, y, s.Width, s.Height)
	}
	return desktop.Point{
		X: s.Bounds.X + x*s.Bounds.Width/float64(s.Width),
		Y: s.Bounds.Y + y*s.Bounds.Height/float64(s.Height),
	}, nil
}

// Screenshot takes a picture for the agent. With reuse, the latest is served
// again if it is of the same request and nothing can be known to have changed.
func (o *Observer) Screenshot(ctx context.Context, request ShotRequest, reuse bool) (Shot, error) {
	// This also keeps a desktop that has gone from being served from memory.
	displays, err := o.driver.Displays(ctx)
	if err != nil {
		return Shot{}, err
	}
	o.mu.Lock()
	shot := Shot{request: request, taken: time.Now(), epoch: o.epoch, reusable: !request.Marks}
	latest, dirty := o.latest()
	o.mu.Unlock()
	if reuse && !dirty && latest.reusable && latest.request == request &&
		time.Since(latest.taken) < o.settings.Screenshot.CacheTTL.Duration() {
		latest.Cached = true
		return *latest, nil
	}
	if request.Marks {
		shot.marks, err = o.marksIn(ctx, request)
		if err != nil {
			return Shot{}, err
		}
		shot.Marks = shot.marks.String()
	}
	defer o.noteSecretsMeanwhile(ctx)()
	err = o.lookThrough(ctx, o.cameraFor(request), &request.Region, func(f desktop.Frame) error {
		shot.captured = f.Image.Rect.Size()
		shot.PHash = bitmap.PHash(f.Image)
		encoders := request.Format.Encoders(o.settings.Screenshot.JPEGQuality)
		shot.Picture = canvas.Fit(shot.dress(f), request.longest(shot.captured), encoders...)
		shot.Bounds = f.Bounds
		return nil
	})
	if err != nil {
		return Shot{}, err
	}
	shot.describe(displays)
	o.keep(shot)
	return shot, nil
}

func (s *Shot) describe(displays []desktop.Display) {
	var id [6]byte
	_, _ = rand.Read(id[:]) // it never fails
	s.ID = hex.EncodeToString(id[:])
	s.Stamp = Stamp(s.taken)
	s.Format = bitmap.FormatOf(s.Picture)
	s.Width, s.Height = s.Picture.Width, s.Picture.Height
	// The longer side has the smaller rounding error.
	s.PxPerPt = float64(max(s.Width, s.Height)) / max(s.Bounds.Width, s.Bounds.Height)
	var most float64
	for _, d := range displays {
		if area := d.Bounds.Intersect(s.Bounds).Area(); area > most {
			s.DisplayID, most = d.ID, area
		}
	}
}

func (o *Observer) keep(shot Shot) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shot.Marks = "" // it was said once
	o.shots = append(o.shots, &shot)
	o.shots = slices.Delete(o.shots, 0, max(0, len(o.shots)-o.settings.State.MaxScreenshots))
}

// Latest returns the newest screenshot, or nil, and whether anything has acted since.
func (o *Observer) Latest() (shot *Shot, dirty bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.latest()
}

func (o *Observer) latest() (shot *Shot, dirty bool) {
	if len(o.shots) == 0 {
		return nil, true
	}
	shot = new(*o.shots[len(o.shots)-1])
	return shot, shot.epoch != o.epoch
}

// Expire keeps the screenshots so far from being served again. It is for when
// the agent has been told of a later state than they show.
func (o *Observer) Expire() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, shot := range o.shots {
		shot.reusable = false
	}
}

// RequireFresh fails unless the agent has lately seen the screen as it is.
func (o *Observer) RequireFresh() error {
	limit := o.settings.Observe.MaxScreenshotAge
	var why string
	switch shot, dirty := o.Latest(); {
	case shot == nil:
		why = "no screenshot has been taken"
	case dirty:
		why = "something has acted since the latest screenshot"
	case time.Since(shot.taken) > limit.Duration():
		why = "the latest screenshot is too old"
	default:
		return nil
	}
	return fault.New(fault.StaleScreenshot, "%s", why).Fix("Take a screenshot, then call again within %g s.", limit)
}

// Recall returns one of the screenshots that are kept.
func (o *Observer) Recall(id string) (Shot, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, shot := range o.shots {
		if shot.ID == id {
			return *shot, nil
		}
	}
	kept := o.settings.State.MaxScreenshots
	return Shot{}, fault.New(fault.TargetNotFound, "no screenshot has that id; the newest %d are kept", kept).
		Fix("Take a new screenshot and use its id.")
}
