//go:build unix

package macos

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"strings"
	"unicode/utf16"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Recognize implements desktop.Recognizer, with Vision.
func (d *Driver) Recognize(
	ctx context.Context,
	img *image.RGBA,
	_ float64,
	languages []string,
) ([]desktop.TextLine, error) {
	const accurate = 0
	picture := canvas.PNG(img)
	return use(ctx, d, func(s *scope) (lines []desktop.TextLine, _ error) {
		var tags []Ref
		for _, language := range languages {
			tags = append(tags, s.str(language))
		}
		request := s.create("VNRecognizeTextRequest", "init")
		s.send(request, "setRecognitionLevel:", accurate)
		s.send(request, "setRecognitionLanguages:", s.array(tags...))
		s.send(request, "setUsesLanguageCorrection:", 0) // screens hold names and numbers
		handler := s.create(
			"VNImageRequestHandler",
			"initWithData:options:",
			s.data(picture.Data),
			s.create("NSDictionary", "init"),
		)
		if !s.ask(handler, "performRequests:error:", s.array(request), 0) {
			return nil, errors.New("the system could not read the picture's text; check HANDS_OCR__LANGUAGES")
		}
		for _, observation := range s.items(s.send(request, "results")) {
			for _, candidate := range s.items(s.send(observation, "topCandidates:", 1)) {
				lines = append(lines, s.line(observation, candidate, img.Rect.Size()))
			}
		}
		return lines, nil
	})
}

func (s *scope) line(observation, candidate Ref, size image.Point) (line desktop.TextLine) {
	confidence, start := float64(s.GetFloat32(candidate, s.Selector("confidence"))), 0
	for word := range strings.SplitSeq(s.text(s.send(candidate, "string")), " ") {
		length := len(utf16.Encode([]rune(word)))
		if length > 0 {
			// An NSRange travels as two integers.
			box := cmp.Or(s.send(candidate, "boundingBoxForRange:error:", Ref(start), Ref(length), 0), observation)
			line.Add(
				desktop.Word{Text: word, Box: pixels(s.GetRect(box, s.Selector("boundingBox")), size), Confidence: confidence},
			)
		}
		start += length + 1
	}
	return line
}

// pixels converts from fractions of the picture, counted from its bottom left.
func pixels(r Rect, size image.Point) image.Rectangle {
	x := func(f float64) int { return int(math.Round(f * float64(size.X))) }
	y := func(f float64) int { return int(math.Round((1 - f) * float64(size.Y))) }
	return image.Rect(x(r.X), y(r.Y+r.Height), x(r.X+r.Width), y(r.Y))
}
