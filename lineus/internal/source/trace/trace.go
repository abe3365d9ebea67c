// Package trace turns a picture of dark lines into one stroke along the middle of each.
package trace

import (
	"errors"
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

const maxInk = 0.6

// Lines traces an encoded image. The strokes are in pixels at the chosen
// resolution; a dot is a stroke of one point.
func Lines(data []byte, o Options) ([]geom.Stroke, error) {
	resolution := min(max(o.Resolution, 50), 1500)
	grey, err := bitmap.Decode(data, resolution)
	if err != nil {
		return nil, err
	}
	ink := findInk(grey, o)
	area := float64(len(grey.Pix))
	if share := float64(ink.count()) / area; share > maxInk {
		return nil, fmt.Errorf(
			"%.0f%% of the picture counts as ink; set invert for light lines on a dark ground, or give a threshold",
			100*share,
		)
	}
	ink.despeckle(o.Despeckle * area)

	skeleton := ink.clone()
	skeleton.thin()
	size := float64(resolution)
	g := newGraph(skeleton)
	g.mergeJunctions(max(3, 0.012*size))
	g.prune(o.Spur * size)
	f := finisher{ink: ink, width: ink.lineWidth(skeleton), window: o.Smooth, shortest: max(2, 0.006*size)}
	strokes := f.strokes(g)
	if len(strokes) == 0 {
		return nil, errors.New(
			"the picture has no lines to trace; set invert for light lines, give a threshold, or raise the resolution",
		)
	}
	return strokes, nil
}
