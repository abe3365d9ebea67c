package perceive

import (
	"image"
	"math"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// ShotRequest says what to take a screenshot of.
type ShotRequest struct {
	Region desktop.Region
	Format bitmap.Format
	MaxDim int
	// MaxPixels, if set, bounds the picture's area.
	MaxPixels int
	// Enlarge lets a small region grow, so that fine print can be read.
	Enlarge bool
	// Marks numbers the controls of the focused window, or of the window Marked.
	Marks  bool
	Marked string
}

// The largest picture that clients pass to a model as it is. They shrink a larger
// one in silence, and clicks by its pixels then miss.
const (
	UnshrunkSide   = 1568
	UnshrunkPixels = 1_150_000
)

// longest returns the bound on the longer side, for a picture of that size.
func (r ShotRequest) longest(size image.Point) int {
	if r.MaxPixels == 0 {
		return r.MaxDim
	}
	long, short := float64(max(size.X, size.Y)), float64(min(size.X, size.Y))
	side := math.Floor(math.Sqrt(float64(r.MaxPixels) * long / short))
	if side*math.Round(side*short/long) > float64(r.MaxPixels) {
		side--
	}
	return min(r.MaxDim, int(side))
}

// zoom returns the whole factor by which a picture of that size is enlarged.
func (r ShotRequest) zoom(size image.Point) int {
	const maxZoom, roomy = 4, 1000 // pixels on the longer side; more only costs the agent
	if !r.Enlarge {
		return 1
	}
	return min(max(1, min(r.longest(size), roomy)/max(size.X, size.Y)), maxZoom)
}
