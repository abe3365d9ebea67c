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
				found[i] = parse(table, part.Min)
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
			return "", desktop.Errorf(desktop.ErrUnavailable, "%q is not a language tag", name).WithFix("Set HANDS_OCR__LANGUAGES to tags such as en-US.")
		}
		base, _ := tag.Base()
		script, _ := tag.Script()
		models = append(models, cmp.Or(map[string]string{"Hans": "chi_sim", "Hant": "chi_tra"}[script.String()], base.ISO3()))
	}
	return cmp.Or(strings.Join(models, "+"), "eng"), nil
}

func run(ctx context.Context, pgm []byte, models string) (string, error) {
	const sparseText = "11"
	cmd := exec.CommandContext(ctx, "tesseract", "stdin", "stdout", "-l", models, "--psm", sparseText, "--dpi", fmt.Sprint(96*zoom),
		"-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")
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

// parse reads the words of a TSV table for a strip at corner. A wide gap ends a
// line, so that neighbouring buttons do not read as one phrase.
func parse(table string, corner image.Point) (lines []desktop.TextLine) {
	const wordLevel = 5
	var previous [3]int
	for row := range strings.Lines(table) {
		var level, skip, x, y, width, height int
		var line [3]int // block, paragraph and line
		var w desktop.Word
		if _, err := fmt.Sscan(row, &level, &skip, &line[0], &line[1], &line[2], &skip, &x, &y, &width, &height, &w.Confidence, &w.Text); err != nil || level != wordLevel {
			continue
		}
		if w.Text == "|" { // the side of a box, or the text cursor
			continue
		}
		w.Confidence = max(0, min(1, w.Confidence/100))
		w.Box = image.Rect(x/zoom, y/zoom, (x+width+zoom-1)/zoom, (y+height+zoom-1)/zoom).Add(corner)
		if n := len(lines); n == 0 || line != previous || w.Box.Min.X-lines[n-1].Box.Max.X > 3*lines[n-1].Box.Dy() {
			lines = append(lines, desktop.TextLine{})
		}
		lines[len(lines)-1].Add(w)
		previous = line
	}
	return lines
}
