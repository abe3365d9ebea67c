// Package trace turns a picture of dark lines into one stroke along the middle of each.
package trace

import (
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// Options tune the tracing. The tags hold the defaults.
type Options struct {
	Threshold  *float64 `json:"threshold,omitempty" min:"0" max:"255" desc:"Ink is grey up to this level. The default is chosen from the picture."`
	Invert     bool     `json:"invert" default:"false" desc:"Trace light lines on a dark ground."`
	Flatten    *bool    `json:"flatten,omitempty" desc:"Even out shadows and tinted paper first. On unless threshold is given."`
	Resolution int      `json:"resolution" default:"600" desc:"Pixels along the longer side while tracing, clamped to 50..1500. Lines should come out 2 to 10 px thick."`
	Despeckle  float64  `json:"despeckle" default:"0.00004" min:"0" max:"1" desc:"Specks smaller than this share of the picture's area are removed."`
	Spur       float64  `json:"spur" default:"0.02" min:"0" max:"1" desc:"Whiskers shorter than this share of the resolution are removed."`
	Smooth     int      `json:"smooth" default:"5" min:"0" max:"100" desc:"Pixels averaged along each line; 1 is off."`
}

const (
	maxInk = 0.6
	// Shares of the resolution.
	junctionShare = 0.012
	shortestShare = 0.006
)

// Scale says what is too small to matter, in pixels.
type Scale struct {
	Junction float64 // junctions nearer than this are one
	Spur     float64 // whiskers shorter than this are removed
	Shortest float64 // a lone line under this is a dot or dust
	Smooth   int     // points averaged along each line
}

// CentreLines traces the pixels that are ink, in a picture of this size.
func CentreLines(width, height int, isInk func(x, y int) bool, scale Scale) []geom.Stroke {
	ink := newMask(width, height)
	for y := range height {
		for x := range width {
			ink.on[ink.index(x, y)] = isInk(x, y)
		}
	}
	return centreLines(ink, scale)
}

func centreLines(ink *mask, scale Scale) []geom.Stroke {
	skeleton := ink.clone()
	skeleton.thin()
	g := newGraph(skeleton)
	g.mergeJunctions(scale.Junction)
	g.prune(scale.Spur)
	f := finisher{ink: ink, width: ink.lineWidth(skeleton), window: scale.Smooth, shortest: scale.Shortest}
	return f.strokes(g)
}

// Defaults returns the options that their tags give.
func Defaults() Options { return Options{Resolution: 600, Despeckle: 0.00004, Spur: 0.02, Smooth: 5} }

// Tracing is a picture's lines, in pixels at the chosen resolution. A dot is a stroke of one point.
type Tracing struct {
	Strokes []geom.Stroke
	Size    geom.Point
	Kind    Kind
	Faint   bool // some lines were too faint to count as ink
}

// Lines traces an encoded image.
func Lines(data []byte, o Options) (Tracing, error) {
	resolution := min(max(o.Resolution, 50), 1500)
	img, err := bitmap.Colors(data, resolution)
	if err != nil {
		return Tracing{}, err
	}
	grey := bitmap.Grey(img)
	t := Tracing{Size: geom.Point{X: float64(grey.Rect.Dx()), Y: float64(grey.Rect.Dy())}}
	t.Kind = KindOf(bitmap.Resized(grey, KindSide))
	advice := "set invert for light lines on a dark ground, or give a threshold"
	if t.Kind == Masses {
		advice += "; but it looks like a photo or a silhouette, which is better drawn with sketch"
	}
	ink, faint := findInk(img, o)
	t.Faint = faint
	area := float64(len(grey.Pix))
	if share := float64(ink.count()) / area; share > maxInk {
		return t, fmt.Errorf("%.0f%% of the picture counts as ink; %s", 100*share, advice)
	}
	ink.despeckle(o.Despeckle * area)

	size := float64(resolution)
	t.Strokes = centreLines(ink, Scale{
		Junction: max(3, junctionShare*size),
		Spur:     o.Spur * size,
		Shortest: max(2, shortestShare*size),
		Smooth:   o.Smooth,
	})
	if len(t.Strokes) == 0 {
		return t, fmt.Errorf("the picture has no lines to trace; raise the resolution, %s", advice)
	}
	return t, nil
}
