// Package batch draws one scene on many sheets, each with the values of one row
// in its text: place cards, labels, envelopes.
package batch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

const (
	// MaxRows is the most rows in a batch.
	MaxRows = 200
	// maxBytes bounds the rows' scenes together.
	maxBytes = 32 << 20
)

// Request is a batch as it was asked for.
type Request struct {
	Template Template
	Rows     []Row
	Only     []int // rows to draw, from 1; none is all
	Options  drawing.Options
}

// Sheet is one row, planned.
type Sheet struct {
	Row   int    // from 1
	Label string // its number and first value
	*drawing.Plan
}

// Batch is the chosen rows, in order.
type Batch []Sheet

// New plans a batch. All its rows are laid out together, so one that is drawn again matches the others.
func New(ctx context.Context, arm motion.Arm, compiler *scene.Compiler, r Request) (Batch, error) {
	chosen, err := r.chosen()
	if err != nil {
		return nil, err
	}
	sources, err := r.sources()
	if err != nil {
		return nil, err
	}
	drawings, err := compiler.CompileBatch(ctx, sources)
	if err != nil {
		return nil, err
	}
	var b Batch
	for _, number := range chosen {
		source, row := drawings[number-1], r.Rows[number-1]
		if blank := slices.Index(row, ""); blank >= 0 {
			source.Warnings = append(source.Warnings, fmt.Sprintf("{%s} is empty.", r.Template.Fields[blank]))
		}
		p, err := drawing.New(ctx, arm, source, r.Options)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", number, err)
		}
		if p.Passes[0].Tile != nil {
			return nil, errors.New("a batch has one sheet for each row, so it cannot be tiled")
		}
		b = append(b, Sheet{number, label(number, row), p})
	}
	return b, nil
}

func (r Request) chosen() ([]int, error) {
	switch {
	case len(r.Rows) == 0:
		return nil, errors.New("there are no rows")
	case len(r.Rows) > MaxRows:
		return nil, fmt.Errorf("there are more than %d rows; send them in parts", MaxRows)
	case len(r.Only) > MaxRows:
		return nil, fmt.Errorf("only names more than %d rows", MaxRows)
	}
	for _, number := range r.Only {
		if number < 1 || number > len(r.Rows) {
			return nil, fmt.Errorf("only names row %d, and the rows are 1 to %d", number, len(r.Rows))
		}
	}
	if len(r.Only) > 0 {
		return r.Only, nil
	}
	all := make([]int, len(r.Rows))
	for i := range all {
		all[i] = i + 1
	}
	return all, nil
}

func (r Request) sources() (sources []scene.Source, err error) {
	size := 0
	for _, row := range r.Rows {
		source, err := r.Template.fill(row)
		if err != nil {
			return nil, err
		}
		size += len(source)
		if size > maxBytes {
			return nil, fmt.Errorf("the rows' scenes come to more than %d MB; give pictures by file name", maxBytes>>20)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func label(number int, row Row) string {
	words := strings.FieldsFunc(row[0], func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' })
	return fmt.Sprintf("row %d (%.30s)", number, strings.Join(words, " "))
}

// Refusal says why the batch must not be drawn, or is nil.
func (b Batch) Refusal(arm motion.Arm) error {
	for _, sheet := range b {
		if err := sheet.Refusal(arm); err != nil {
			return fmt.Errorf("%s: %w", sheet.Label, err)
		}
	}
	return nil
}

// Work returns the batch as one job's passes.
func (b Batch) Work() (work jobs.Work) {
	for i, sheet := range b {
		for _, pass := range plot.Work(sheet.Plan) {
			pass.Sheet = i
			pass.Label = sheet.Label
			work = append(work, pass)
		}
	}
	return work
}

// Picture shows every sheet under its label.
func (b Batch) Picture(arm motion.Arm, pen preview.Pen, simulate bool) preview.Picture {
	sheets := make([]preview.Sheet, len(b))
	for i, sheet := range b {
		sheets[i] = preview.Sheet{Label: sheet.Label, Marks: pen.Marks(arm, sheet.Plan, sheet.Passes, simulate)}
	}
	paper := preview.Paper(arm, b[0].Plan)
	columns := math.Round(math.Sqrt(float64(len(b)) * paper.Size().Y / paper.Size().X))
	return pen.Sheets(paper, max(int(columns), 1), sheets)
}

// Report adds up the rows' figures. Its passes are those of the first row, and
// rows with a finding of one kind share a warning.
func (b Batch) Report() drawing.Report {
	total := b[0].Report()
	total.SceneID = ""
	strokes := b[0].Strokes()
	for _, sheet := range b[1:] {
		r := sheet.Report()
		total.Strokes += r.Strokes
		total.Points += r.Points
		total.SourcePoints += r.SourcePoints
		total.InkMM = drawing.Round(total.InkMM+r.InkMM, 2)
		total.TravelMM += r.TravelMM
		total.EstimatedS = drawing.Round(total.EstimatedS+r.EstimatedS, 1)
		strokes = append(strokes, sheet.Strokes()...)
	}
	total.BoxMM = drawing.Corners(geom.Bounds(strokes))
	total.Warnings, total.Findings = b.warnings()
	return total
}

func (b Batch) warnings() (warnings []string, findings []drawing.Finding) {
	// Messages that differ only in their figures are alike.
	gist := func(message string) string { return strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "") }
	indexOf := map[string]int{}
	var rows [][]string
	for _, sheet := range b {
		for _, finding := range sheet.Findings {
			i, seen := indexOf[gist(finding.Message)]
			if !seen {
				i = len(warnings)
				indexOf[gist(finding.Message)] = i
				warnings = append(warnings, finding.Message)
				findings = append(findings, drawing.Finding{Kind: finding.Kind, Warning: i})
				rows = append(rows, nil)
			}
			rows[i] = slices.Compact(append(rows[i], strconv.Itoa(sheet.Row)))
		}
	}
	for i, numbers := range rows {
		warnings[i] = fmt.Sprintf("Row %s: %s", numbers[0], warnings[i])
		if len(numbers) > 1 {
			warnings[i] += fmt.Sprintf(" Likewise row %s.", strings.Join(numbers[1:], ", "))
		}
	}
	return warnings, findings
}
