package doodle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const kept = 48

// Drawing is one record of the dataset.
type Drawing struct {
	Key        string       `json:"key_id"`
	Word       string       `json:"word"`
	Recognized bool         `json:"recognized"`
	Lines      [][2][]int16 `json:"drawing"` // the xs and ys of each stroke
}

func (d Drawing) damaged() bool {
	return len(d.Lines) == 0 ||
		slices.ContainsFunc(d.Lines, func(l [2][]int16) bool { return len(l[0]) == 0 || len(l[0]) != len(l[1]) })
}

// Strokes returns the drawing on its grid of 0 to 255, in the order drawn.
func (d Drawing) Strokes() []geom.Stroke {
	strokes := make([]geom.Stroke, len(d.Lines))
	for i, line := range d.Lines {
		for j, x := range line[0] {
			strokes[i] = append(strokes[i], geom.Point{X: float64(x), Y: float64(line[1][j])})
		}
	}
	return strokes
}

// readRecords skips lines that are no record of the category, such as a cut last one.
func readRecords(data []byte, category string) (all []Drawing) {
	for line := range bytes.Lines(data) {
		var d Drawing
		if json.Unmarshal(line, &d) == nil && !d.damaged() && d.Word == category {
			all = append(all, d)
		}
	}
	return all
}

// pick returns the drawings with these keys, or nil unless all are there: a pick's number must not shift.
func pick(all []Drawing, keys []string) (picked []Drawing) {
	for _, key := range keys {
		i := slices.IndexFunc(all, func(d Drawing) bool { return d.Key == key })
		if i < 0 {
			return nil
		}
		picked = append(picked, all[i])
	}
	return picked
}

// score rates a drawing for a pen, up to 1.65. ok is false for a scribble or a scrap.
func score(d Drawing) (value float64, ok bool) {
	strokes := d.Strokes()
	box, points := geom.Bounds(strokes), geom.Points(strokes)
	density := geom.Ink(strokes) / box.Min.Dist(box.Max)
	if !d.Recognized || len(strokes) > 14 || points < 8 || min(box.Size().X, box.Size().Y) < 50 || density > 11 {
		return 0, false
	}
	value = 1 + 0.25*float64(min(points, 70))/70 - 0.15*max(density-6.5, 0)
	if len(strokes) >= 2 && len(strokes) <= 8 {
		value += 0.4
	}
	for _, s := range strokes {
		if len(s) <= 2 {
			value -= 0.08
		}
	}
	return value, true
}

// rank keeps the best. Many reach the top score, so ties go to the drawing
// whose ink lies most like the category's as a whole.
func rank(all []Drawing) (best []Drawing) {
	type entry struct {
		Drawing
		score, typical float64
		ink            inkMap
	}
	var entries []entry
	var total inkMap
	for _, d := range all {
		if value, ok := score(d); ok {
			e := entry{Drawing: d, score: value, ink: mapInk(d.Strokes())}
			for cell, share := range e.ink {
				total[cell] += share
			}
			entries = append(entries, e)
		}
	}
	for i := range entries {
		for cell, share := range entries[i].ink {
			entries[i].typical += math.Sqrt(share * total[cell])
		}
	}
	slices.SortStableFunc(
		entries,
		func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.typical, a.typical)) },
	)
	for _, e := range entries[:min(kept, len(entries))] {
		best = append(best, e.Drawing)
	}
	return best
}

const mapSide = 8

// inkMap is the share of a drawing's ink in each cell of a grid over it.
type inkMap [mapSide * mapSide]float64

func mapInk(strokes []geom.Stroke) (m inkMap) {
	const samples = 64
	geom.Fitting(geom.Bounds(strokes), geom.Rect{Max: geom.Point{X: mapSide, Y: mapSide}}.Grow(-0.01)).Move(strokes)
	total := geom.Ink(strokes) + 1e-9
	for _, s := range strokes {
		share := s.Length() / total / (samples + 1)
		for _, p := range s.Resample(samples) {
			m[int(p.Y)*mapSide+int(p.X)] += share
		}
	}
	return m
}
