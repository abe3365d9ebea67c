package sheet

import (
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// symbol is an entry of a key. Its sample is a fill, or lines at so many shares of its height.
type symbol struct {
	layer
	words string
	lines []float64
}

var oneLine = []float64{0.5}

// The lines that stand for what fills an opening, as shares of the wall's thickness.
var (
	windowLines   = []float64{0, 0.4, 0.6, 1}
	shutDoorLines = []float64{0.3, 0.7}
	lintelLines   = []float64{0, 1}
)

var storeySymbols = []symbol{
	{wallFillLayer, "Wall, both faces seen", nil},
	{unbackedLayer, "Wall, one face seen: thickness nominal", nil},
	{unseenLayer, "Not seen: carried on, or where the scans end", oneLine},
	{otherWallLayer, "Face of a wall outside these rooms", oneLine},
	{partitionLayer, "Partition that stops short of the ceiling", oneLine},
	{windowLayer, "Window", windowLines},
	{lintelLayer, "Lintel over a doorway", lintelLines},
	{stairLayer, "Stair: its outline is rough, its treads nominal", oneLine},
}

var siteSymbols = []symbol{
	{buildingLayer, "Building", oneLine},
	{lowWallLayer, "Low wall, or other low face", oneLine},
	{detailLayer, "Post, or other small face", oneLine},
	{plantLayer, "Vegetation", oneLine},
}

// drawn returns those of some symbols that are on the sheet.
func (s *Sheet) drawn(symbols []symbol) []symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(sym symbol) bool {
		return !slices.ContainsFunc(s.shapes, func(sh shape) bool { return sh.layer == sym.layer })
	})
}

// key explains symbols, and adds notes.
func (p *panel) key(symbols []symbol, notes []string) {
	const sampleMM = 9
	p.table("Key", nil, nil, 0)
	for _, sym := range symbols {
		p.y -= rowMM
		from, to, up := geom.XY{p.x, p.y}, geom.XY{p.x + sampleMM, p.y}, geom.XY{0, smallMM}
		l := sym.layer
		l.name = frameLayer.name + "-" + strings.TrimPrefix(l.name, "A-") // so that the building's layers hold only it
		if sym.lines == nil {
			p.fill(l, from, to, to.Add(up), from.Add(up))
		}
		for _, share := range sym.lines {
			p.line(l, from.Add(up.Scale(share)), to.Add(up.Scale(share)))
		}
		p.write(text{layer: frameLayer, words: sym.words, at: to.Add(geom.XY{3, 0}), heightMM: smallMM})
	}
	p.y -= rowMM / 2
	for _, note := range notes {
		p.put(smallMM, rowMM, note)
	}
}
