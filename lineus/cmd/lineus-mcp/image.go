package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/picture"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/cli"
)

// imageFlags say how an image is drawn.
type imageFlags struct {
	producer string
	options  imageOptions
}

// imageOptions are those of a scene's producers that the flags can set.
type imageOptions struct {
	Image  string          `json:"image"`
	Invert bool            `json:"invert,omitempty"`
	Crop   json.RawMessage `json:"crop,omitempty"`
	Detail float64         `json:"detail,omitempty"`
}

func (f *imageFlags) declare(flags *flag.FlagSet) {
	for producer, usage := range map[string]string{
		"sketch":  "draw an image as outlines, solids and hatching (default for a photo or a silhouette)",
		"trace":   "draw an image along the middle of its lines (default for line art)",
		"stipple": "draw an image's tones as dots",
	} {
		flags.BoolFunc(producer, usage, func(value string) error {
			if value != "true" {
				return nil
			}
			if f.producer != "" {
				return fmt.Errorf("cannot go with --%s", f.producer)
			}
			f.producer = producer
			return nil
		})
	}
	flags.Float64Var(&f.options.Detail, "detail", 0, "of a sketch, from 0.25 to 4 (default 1)")
	flags.Func("crop", "the part of a photo to sketch: `x,y,w,h` in pixels, or false for all", func(value string) error {
		f.options.Crop = json.RawMessage("[" + value + "]")
		if value == "false" {
			f.options.Crop = json.RawMessage(value)
		}
		if !json.Valid(f.options.Crop) {
			return errors.New("must be four numbers, such as 100,50,300,400, or false")
		}
		return nil
	})
}

func (f *imageFlags) forSketch() bool { return f.options.Crop != nil || f.options.Detail != 0 }

func (f *imageFlags) given() bool { return f.producer != "" || f.forSketch() }

// compile draws an image. Unless a flag says how, the image itself does.
func (f *imageFlags) compile(
	ctx context.Context,
	c *scene.Compiler,
	data []byte,
	box *geom.Rect,
) (scene.Drawing, error) {
	producer, options := f.producer, f.options
	options.Image = "the file"
	switch {
	case f.forSketch() && producer != "" && producer != "sketch":
		return scene.Drawing{}, cli.Usagef("--crop and --detail are for a sketch")
	case f.forSketch():
		producer = "sketch"
	case producer == "" || producer == "trace":
		compact, err := picture.Compact(data)
		if err != nil {
			return scene.Drawing{}, err
		}
		data = compact
		kind, err := picture.KindOf(data)
		if err != nil {
			return scene.Drawing{}, err
		}
		options.Invert = kind == trace.LightLines
		if producer == "" && kind == trace.Masses {
			producer = "sketch"
		} else {
			producer = "trace"
		}
	}
	shape, err := json.Marshal(map[string]imageOptions{producer: options})
	if err != nil {
		return scene.Drawing{}, err
	}
	c.ReadFile = func(string, int64) ([]byte, error) { return data, nil }
	return c.FromShape(ctx, shape, box)
}
