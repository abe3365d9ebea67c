package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/config"
)

// fileFlags say how a file becomes a drawing.
type fileFlags struct {
	drawing.Options
	svg.FitOptions
	box     *geom.Rect
	stipple bool
}

func declareFileFlags(flags *flag.FlagSet) *fileFlags {
	f := &fileFlags{}
	choice := func(name, off, on, usage string, set *bool) {
		flags.Func(name, usage, func(value string) error {
			if *set = value == on; !*set && value != off {
				return fmt.Errorf("must be %s or %s", off, on)
			}
			return nil
		})
	}
	choice("frame", "drawing", "canvas", "what of an SVG is fitted: drawing (default) or canvas", &f.Canvas)
	choice("fills", "outline", "hatch", "what an SVG's fills give: outline (default) or hatch", &f.Hatch)
	flags.BoolVar(&f.stipple, "stipple", false, "turn an image's tones into dots instead of tracing its lines")
	flags.BoolVar(&f.Clip, "clip", false, "cut the drawing at the edge of the reach")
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
	flags.Func("box", "`x,y,w,h` in mm to fit an SVG or image into (default the page)", func(value string) error {
		var x, y, w, h float64
		if _, err := fmt.Sscanf(strings.ReplaceAll(value, ",", " ")+"\n", "%g %g %g %g\n", &x, &y, &w, &h); err != nil {
			return errors.New("must be four numbers, such as 5,5,70,35")
		}
		box, err := scene.Box(x, y, w, h)
		f.box = &box
		return err
	})
	return f
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MB", path, limit>>20)
	}
	return data, err
}

// compile tells a file's kind from its content. Files that a scene names are looked for beside it.
func (f *fileFlags) compile(ctx context.Context, s *settings.Settings, path string) (scene.Drawing, error) {
	data, err := readFile(path, bitmap.MaxBytes)
	if err != nil {
		return scene.Drawing{}, err
	}
	c := s.Compiler()
	box := c.Page
	if f.box != nil {
		box = *f.box
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data) // what fails is no text
	text = bytes.TrimSpace(text)
	_, _, err = image.DecodeConfig(bytes.NewReader(data))
	isImage, ending := !errors.Is(err, image.ErrFormat), strings.ToLower(filepath.Ext(path))
	isScene := !isImage && (bytes.HasPrefix(text, []byte("{")) || ending == ".json")
	isSVG := bytes.HasPrefix(text, []byte("<")) || ending == ".svg" || ending == ".svgz"

	switch {
	case (isImage || isScene) && f.FitOptions != svg.FitOptions{} || f.stipple && !isImage || isScene && f.box != nil:
		return scene.Drawing{}, cli.Usagef("--frame and --fills are for an SVG, --stipple for an image, and --box for either")
	case isImage:
		c.ReadFile = func(string, int64) ([]byte, error) { return data, nil }
		if f.stipple {
			return c.FromShape(ctx, []byte(`{"stipple": "it"}`), box)
		}
		return c.FromShape(ctx, []byte(`{"trace": "it"}`), box)
	case isScene:
		c.ReadFile = func(name string, limit int64) ([]byte, error) {
			name, err := config.ExpandHome(name)
			if err != nil {
				return nil, err
			}
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			return readFile(name, limit)
		}
		return c.Compile(ctx, text)
	case isSVG:
		return c.FromSVG(data, box, f.FitOptions)
	}
	return scene.Drawing{}, fmt.Errorf(
		"%s is not a scene (a JSON object), an SVG, or a PNG, JPEG, GIF, WebP, BMP or TIFF image",
		path,
	)
}

func (f *fileFlags) plan(ctx context.Context, s *settings.Settings, path string) (*drawing.Plan, error) {
	source, err := f.compile(ctx, s, path)
	if err != nil {
		return nil, err
	}
	return drawing.New(s.Arm, source, f.Options)
}

// begin reads the command line and the settings.
func begin(inv *invocation, least, most int) ([]string, *settings.Settings, error) {
	args, err := inv.Parse(least, most)
	if err != nil {
		return nil, nil, err
	}
	s, err := inv.Settings()
	return args, s, err
}
