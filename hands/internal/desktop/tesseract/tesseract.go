// Package tesseract reads the text on a screen with the tesseract program.
package tesseract

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Check reports that the program is missing, or nil.
func Check() error {
	if _, err := exec.LookPath("tesseract"); err != nil {
		return desktop.Errorf(desktop.ErrUnavailable, "tesseract is not installed, so text cannot be read from the screen").
			WithFix("Install tesseract-ocr, or use find_element.")
	}
	return nil
}

// Recognize reads a picture in strips, one process for each core. Tesseract's own
// threads only slow it down.
func Recognize(ctx context.Context, img *image.RGBA, languages []string) ([]desktop.TextLine, error) {
	models, err := modelsOf(languages)
	if err := cmp.Or(err, Check()); err != nil {
		return nil, err
	}
	page := inkOf(img)
	parts := strips(page, min(8, runtime.GOMAXPROCS(0)))
	found, errs := make([][]desktop.TextLine, len(parts)), make([]error, len(parts))
	var runs sync.WaitGroup
	for i, part := range parts {
		runs.Go(func() {
			errs[i] = rescue.Call(func() error {
				table, err := run(ctx, enlarged(page, part), models)
				found[i] = phrases(parse(table, part.Min))
				return err
			})
		})
	}
	runs.Wait()
	return slices.Concat(found...), cmp.Or(errs...)
}

func modelsOf(languages []string) (string, error) {
	var models []string
	for _, name := range languages {
		tag, err := language.Parse(name)
		if err != nil {
			return "", desktop.Errorf(desktop.ErrUnavailable, "%q is not a language tag", name).
				WithFix("Set HANDS_OCR__LANGUAGES to tags such as en-US.")
		}
		base, _ := tag.Base()
		script, _ := tag.Script()
		models = append(models, cmp.Or(map[string]string{"Hans": "chi_sim", "Hant": "chi_tra"}[script.String()], base.ISO3()))
	}
	return cmp.Or(strings.Join(models, "+"), "eng"), nil
}

func run(ctx context.Context, pgm []byte, models string) (string, error) {
	const sparseText = "11"
	cmd := exec.CommandContext(
		ctx,
		"tesseract",
		"stdin",
		"stdout",
		"-l",
		models,
		"--psm",
		sparseText,
		"--dpi",
		fmt.Sprint(96*zoom),
		"-c",
		"tessedit_do_invert=0",
		"-c",
		"tessedit_create_tsv=1",
	)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "OMP_THREAD_LIMIT=1"), bytes.NewReader(pgm), &complaints
	out, err := cmd.Output()
	if strings.Contains(complaints.String(), "Failed loading language") {
		return "", desktop.Errorf(desktop.ErrUnavailable, "tesseract lacks a language of %s", models).
			WithFix("Install its data, such as tesseract-ocr-deu, or change HANDS_OCR__LANGUAGES.")
	}
	if err != nil {
		return "", fmt.Errorf("tesseract failed: %w", err)
	}
	return string(out), nil
}

// parse reads the words of a TSV table for a strip at corner.
func parse(table string, corner image.Point) (words []desktop.Word) {
	const wordLevel = 5
	for row := range strings.Lines(table) {
		var level, skip, x, y, width, height int
		var w desktop.Word
		_, err := fmt.Sscan(row, &level, &skip, &skip, &skip, &skip, &skip, &x, &y, &width, &height, &w.Confidence, &w.Text)
		if err != nil || level != wordLevel || w.Text == "|" { // that is the side of a box, or the text cursor
			continue
		}
		w.Confidence = max(0, min(1, w.Confidence/100))
		w.Box = image.Rect(x/zoom, y/zoom, (x+width+zoom-1)/zoom, (y+height+zoom-1)/zoom).Add(corner)
		words = append(words, w)
	}
	return words
}

// phrases joins words that stand close together on one line. Tesseract's own
// lines break wherever the spaces of a paragraph happen to align.
func phrases(words []desktop.Word) (lines []desktop.TextLine) {
	slices.SortStableFunc(words, func(a, b desktop.Word) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) })
	for _, w := range words {
		i := slices.IndexFunc(lines, func(l desktop.TextLine) bool {
			last := l.Words[len(l.Words)-1].Box
			shared := min(last.Max.Y, w.Box.Max.Y) - max(last.Min.Y, w.Box.Min.Y)
			return 2*shared > min(last.Dy(), w.Box.Dy()) && w.Box.Min.X-last.Max.X <= 2*max(l.Box.Dy(), w.Box.Dy())
		})
		if i < 0 {
			i, lines = len(lines), append(lines, desktop.TextLine{})
		}
		lines[i].Add(w)
	}
	slices.SortStableFunc(lines, func(a, b desktop.TextLine) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	return lines
}
