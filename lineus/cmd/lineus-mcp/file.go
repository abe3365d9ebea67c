package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/config"
)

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

// readBeside returns a reader of the files that the scene at path names.
func readBeside(path string) func(name string, limit int64) ([]byte, error) {
	return func(name string, limit int64) ([]byte, error) {
		name, err := config.ExpandHome(name)
		if err != nil {
			return nil, err
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return readFile(name, limit)
	}
}

func textOf(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data) // what fails is no text
	return bytes.TrimSpace(text)
}

// refuseToolArguments explains a file that holds a scene among a tool's other arguments.
func refuseToolArguments(path string, text []byte) error {
	var arguments struct{ Scene json.RawMessage }
	_ = json.Unmarshal(text, &arguments) // compiling reports bad JSON
	if arguments.Scene == nil {
		return nil
	}
	return fmt.Errorf(`%s holds a tool's arguments; save only what is under "scene", and give the rest as flags`, path)
}

// compile tells a file's kind from its content.
func (f *fileFlags) compile(ctx context.Context, s *settings.Settings, path string) (scene.Drawing, error) {
	data, err := readFile(path, bitmap.MaxBytes)
	if err != nil {
		return scene.Drawing{}, err
	}
	c, err := s.Compiler().On(f.paper)
	if err != nil {
		return scene.Drawing{}, cli.Usagef("%v", err)
	}
	text := textOf(data)
	isImage := bitmap.IsImage(data)
	ending := strings.ToLower(filepath.Ext(path))
	isScene := !isImage && (bytes.HasPrefix(text, []byte("{")) || ending == ".json")
	isSVG := bytes.HasPrefix(text, []byte("<")) || ending == ".svg" || ending == ".svgz"

	switch {
	case (isImage || isScene) && f.forSVG():
		return scene.Drawing{}, cli.Usagef("--frame, --fills and --join are for an SVG")
	case f.image.given() && !isImage:
		return scene.Drawing{}, cli.Usagef("--sketch, --trace, --stipple, --crop and --detail are for an image")
	case isScene && f.box != nil:
		return scene.Drawing{}, cli.Usagef("--box is for an SVG or an image; a scene has fit")
	case f.svg.Frame == "true" && f.box != nil:
		return scene.Drawing{}, cli.Usagef("--frame true keeps the size and place, so it takes no --box")
	case isImage:
		return f.image.compile(ctx, c, data, f.box)
	case isScene:
		if err := refuseToolArguments(path, text); err != nil {
			return scene.Drawing{}, err
		}
		c.ReadFile = readBeside(path)
		return c.Compile(ctx, text)
	case isSVG:
		return c.FromSVG(ctx, data, f.box, f.svg)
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
	return drawing.New(ctx, s.Arm, source, f.Options)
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
