package region

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	probes          = 15   // of the width, round each outline
	samplesPerWidth = 2.5  // fewer, and a circle through three of them can slip out between the rest
	finestSampleMM  = 0.01 // a hair thinner than about this stays an outline, whose sides are one line anyway
	maxSamples      = 200_000

	// A branch is a spur if it reaches less than this many radii from its junction. One into a square corner reaches 1.41.
	spurRadii = 1.7
)

// Slim takes an area's outline, and gives each part of the area that is thinner than the
// nib its centre lines instead. It returns the rest of the outline, and those lines.
//
// The outline is sampled and triangulated. The circles through the triangles' corners are
// the largest that fit, so the centres of those inside the area run along its middle.
func (k *Knife) Slim(outline []geom.Stroke, a *Area, nibMM float64) (rest, centres []geom.Stroke) {
	nib := nibMM * k.Unit
	thin := make([]bool, len(outline))
	thinnest := math.Inf(1)
	for i, s := range outline {
		// What is small every way has no middle worth drawing.
		if size := s.Bounds().Size(); nib > 0 && max(size.X, size.Y) >= nib/2 {
			width := k.width(s, a, 2*nib)
			thin[i] = width <= nib
			thinnest = min(thinnest, width)
		}
	}
	if !slices.Contains(thin, true) {
		return outline, nil
	}
	step := max(thinnest/samplesPerWidth, finestSampleMM*k.Unit, geom.Ink(outline)/maxSamples)
	ax := k.axis(outline, a, step)
	if k.Spent() {
		return outline, nil
	}

	// A part stays as it is unless it is thin all round, nowhere a blob, and spanned by its lines.
	stays := make([]bool, len(outline))
	for i, s := range outline {
		size := s.Bounds().Size()
		if !thin[i] && max(size.X, size.Y) >= nib/2 || !ax.reached[i] {
			stays[ax.parts.Of(i)] = true
		}
	}
	wanted := make([]bool, len(outline))
	for i := range outline {
		wanted[ax.parts.Of(i)] = wanted[ax.parts.Of(i)] || thin[i]
	}
	for _, n := range ax.nodes {
		if n.radius > nib {
			stays[ax.parts.Of(n.outline)] = true
		}
	}
	slimmed := func(i int) bool { return wanted[ax.parts.Of(i)] && !stays[ax.parts.Of(i)] }
	for i, s := range outline {
		if !slimmed(i) {
			rest = append(rest, s)
		}
	}
	for i := range ax.nodes {
		ax.nodes[i].gone = !slimmed(ax.nodes[i].outline)
	}
	ax.prune()
	return rest, ax.lines(nib/2, 0.01*k.Unit)
}

// width returns how wide the area is beside most of a stroke of its outline, up to limit.
func (k *Knife) width(s geom.Stroke, a *Area, limit float64) float64 {
	var widths []float64
	spacing, passed := s.Length()/probes, 0.0
	for i := 1; i < len(s); i++ {
		length := s[i-1].Dist(s[i])
		for at := spacing * (float64(len(widths)) + early); at < passed+length; at += spacing {
			b := banksAt(s[i-1], s[i], (at-passed)/length, probeMM*k.Unit)
			if !a.Contains(b[0]) {
				b[0], b[1] = b[1], b[0]
			}
			k.ts = a.crossings(b[0], b[0].Add(b[0].Sub(b[1]).Unit().Scale(limit)), append(k.ts[:0], 1))
			widths = append(widths, limit*slices.Min(k.ts))
		}
		passed += length
	}
	if len(widths) == 0 {
		return limit
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

// axis is an area's medial axis, as a graph.
type axis struct {
	nodes   []axisNode
	parts   geom.Sets // of the outline's strokes: those round one part of the area
	reached []bool    // for each stroke, whether circles inside the area touch nearly all of it
}

type axisNode struct {
	at      geom.Point
	radius  float64
	outline int // a stroke that its circle touches
	links   []int
	gone    bool
}

func (k *Knife) axis(outline []geom.Stroke, a *Area, step float64) *axis {
	samples, strokeOf := sampleOutline(outline, step)
	t := k.triangulate(samples)
	ax := &axis{parts: geom.NewSets(len(outline))}
	nodeOf := make([]int, len(t.from)/3) // plus 1
	touched := make([]bool, len(samples))
	for i := 0; i < len(nodeOf) && !k.Spent(); i++ {
		corners := t.from[3*i : 3*i+3]
		centre, radius := t.circle(i)
		if int(slices.Max(corners)) >= len(samples) || !a.Contains(centre) {
			continue
		}
		node := len(ax.nodes)
		ax.nodes = append(ax.nodes, axisNode{at: centre, radius: radius, outline: strokeOf[corners[0]]})
		nodeOf[i] = node + 1
		for j, corner := range corners {
			touched[corner] = true
			ax.parts.Unite(strokeOf[corners[0]], strokeOf[corner])
			if twin := t.twin[3*i+j]; twin >= 0 && nodeOf[twin/3] > 0 {
				other := nodeOf[twin/3] - 1
				ax.nodes[node].links = append(ax.nodes[node].links, other)
				ax.nodes[other].links = append(ax.nodes[other].links, node)
			}
		}
	}

	const mostMissed = 0.1 // a sharp tip is finer than the samples
	missed, all := make([]float64, len(outline)), make([]float64, len(outline))
	for i, stroke := range strokeOf {
		all[stroke]++
		if !touched[i] {
			missed[stroke]++
		}
	}
	for i := range outline {
		ax.reached = append(ax.reached, missed[i] <= mostMissed*all[i])
	}
	return ax
}

// sampleOutline shakes each sample a very little, so that none are in a line or on a circle.
func sampleOutline(outline []geom.Stroke, step float64) (samples []geom.Point, strokeOf []int) {
	random := rand.New(rand.NewPCG(1, 1))
	for i, s := range outline {
		count := max(3, int(math.Ceil(s.Length()/step)))
		for _, p := range s.Resample(count)[:count] {
			shake := geom.Point{X: random.Float64() - 0.5, Y: random.Float64() - 0.5}
			samples = append(samples, p.Add(shake.Scale(step/100)))
			strokeOf = append(strokeOf, i)
		}
	}
	return samples, strokeOf
}

// branch returns the nodes from one through a neighbour, up to the next that is not simply on the way.
func (ax *axis) branch(from, through int) []int {
	path := []int{from, through}
	for through != path[0] && len(ax.nodes[through].links) == 2 {
		links := ax.nodes[through].links
		next := links[0]
		if next == from {
			next = links[1]
		}
		from, through = through, next
		path = append(path, next)
	}
	return path
}

// prune takes off the spurs that run into the outline's corners.
func (ax *axis) prune() {
	for {
		var spurs [][]int
		for i, tip := range ax.nodes {
			if tip.gone || len(tip.links) != 1 {
				continue
			}
			path := ax.branch(i, tip.links[0])
			root := ax.nodes[path[len(path)-1]]
			if len(root.links) > 2 && tip.at.Dist(root.at)+tip.radius < spurRadii*root.radius {
				spurs = append(spurs, path)
			}
		}
		if len(spurs) == 0 {
			return
		}
		for _, path := range spurs {
			for _, i := range path[:len(path)-1] {
				ax.nodes[i].gone = true
			}
			root := &ax.nodes[path[len(path)-1]]
			root.links = slices.DeleteFunc(root.links, func(i int) bool { return ax.nodes[i].gone })
		}
	}
}

// lines returns the branches, and then the loops that have no junction. A part whose axis is under shortest is a dot.
func (ax *axis) lines(shortest, tolerance float64) (lines []geom.Stroke) {
	walked := map[[2]int]bool{}
	add := func(from, through int) {
		if walked[[2]int{from, through}] {
			return
		}
		path := ax.branch(from, through)
		line := geom.Stroke{ax.nodes[from].at}
		for i := 1; i < len(path); i++ {
			walked[[2]int{path[i-1], path[i]}] = true
			walked[[2]int{path[i], path[i-1]}] = true
			line = append(line, ax.nodes[path[i]].at)
		}
		alone := len(ax.nodes[from].links) == 1 && len(ax.nodes[path[len(path)-1]].links) == 1
		if box := line.Bounds(); alone && max(box.Size().X, box.Size().Y) < shortest {
			line = geom.Stroke{box.Centre()}
		}
		lines = append(lines, geom.Simplify(line, tolerance))
	}
	for _, loops := range []bool{false, true} {
		for i, n := range ax.nodes {
			if n.gone || (len(n.links) == 2) != loops {
				continue
			}
			if len(n.links) == 0 {
				lines = append(lines, geom.Stroke{n.at})
			}
			for _, through := range n.links {
				add(i, through)
			}
		}
	}
	return lines
}
