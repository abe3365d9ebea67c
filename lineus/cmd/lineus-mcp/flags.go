package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

// fileFlags say how a file becomes a drawing.
type fileFlags struct {
	drawing.Options
	svg   scene.SVGOptions
	paper paper.Options
	box   *geom.Rect
	image imageFlags
}

func declareFileFlags(flags *flag.FlagSet) *fileFlags {
	f := &fileFlags{}
	f.declareSource(flags)
	f.declareMotion(flags)
	f.declarePens(flags)
	f.declarePaper(flags)
	return f
}

// forSVG reports whether a flag was given that only an SVG takes.
func (f *fileFlags) forSVG() bool { return f.svg.Frame != "" || f.svg.Fills != "" || f.svg.Join != nil }

// forArm reports whether a flag was given that means nothing to another plotter.
func (f *fileFlags) forArm() bool {
	return f.box != nil || f.Clip || f.image.given() || f.Speed != nil || f.paper != paper.Options{}
}

func choice[T ~string](flags *flag.FlagSet, name, usage string, set *T, allowed ...string) {
	flags.Func(name, usage, func(value string) error {
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("must be %s", strings.Join(allowed, " or "))
		}
		*set = T(value)
		return nil
	})
}

func (f *fileFlags) declareSource(flags *flag.FlagSet) {
	const frame = "what of an SVG is fitted: drawing (default) or canvas; true keeps its size and place"
	choice(flags, "frame", frame, &f.svg.Frame, "drawing", "canvas", "true")
	choice(flags, "fills", "what an SVG's fills give: outline (default) or hatch", &f.svg.Fills, "outline", "hatch")
	flags.BoolFunc("join", "join an SVG's loose segments (default); --join=false keeps them", func(value string) error {
		f.svg.Join = []byte(value)
		return nil
	})
	f.image.declare(flags)
	flags.Func("box", "`x,y,w,h` in mm to fit an SVG or image into (default the page)", func(value string) error {
		var x, y, w, h float64
		if _, err := fmt.Sscanf(strings.ReplaceAll(value, ",", " ")+"\n", "%g %g %g %g\n", &x, &y, &w, &h); err != nil {
			return errors.New("must be four numbers, such as 5,5,70,35")
		}
		box, err := scene.Box(x, y, w, h)
		f.box = &box
		return err
	})
}

func (f *fileFlags) declareMotion(flags *flag.FlagSet) {
	flags.BoolVar(&f.Clip, "clip", false, "cut the drawing at the edge of the reach and of the paper")
	flags.Func("order", "human (default), fast or asis", func(value string) error {
		f.Order = value
		_, err := plan.ParseOrder(value)
		return err
	})
	flags.Func("speed", "pen-down step size, 2 to 30", func(value string) error {
		speed, err := strconv.Atoi(value)
		f.Speed = &speed
		return err
	})
}

func (f *fileFlags) declarePens(flags *flag.FlagSet) {
	const pens = "one (default), or a pass for each color or layer"
	choice(flags, "pens", pens, &f.Pens.Pens, string(layer.One), string(layer.ByColor), string(layer.ByLayer))
	flags.Func("max-pens", "use at most `N` pens; the most alike share", func(value string) error {
		most, err := strconv.Atoi(value)
		if err != nil || most < 1 {
			return errors.New("must be a whole number from 1")
		}
		f.MaxPens = most
		return nil
	})
	flags.Func("layers", "draw only these layers or colours: `names` or numbers, with commas", func(value string) error {
		f.Layers = append(f.Layers, strings.Split(value, ",")...)
		return nil
	})
}

func (f *fileFlags) declarePaper(flags *flag.FlagSet) {
	flags.StringVar(&f.paper.Paper, "paper", "", "the `card` to fit, such as business-card, a7 or 90x50 (mm)")
	flags.BoolVar(&f.paper.Tile, "tile", false, "spread a drawing that is too large over sheets, with marks")
	flags.Func("margin", "round the drawing, in `mm` (default 5 with --paper)", func(value string) error {
		margin, err := strconv.ParseFloat(value, 64)
		f.paper.Margin = &margin
		return err
	})
	flags.BoolFunc(
		"turn",
		"allow a quarter turn (default with --paper); --turn=false forbids it",
		func(value string) error {
			turn, err := strconv.ParseBool(value)
			f.paper.Turn = &turn
			return err
		},
	)
}
