package layer

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Split is a way to share layers out among pens.
type Split string

// The splits.
const (
	One     Split = "one"
	ByColor Split = "color"
	ByLayer Split = "layer"
	ByBoth  Split = "both" // each colour of each layer, which is what a file keeps
)

const (
	defaultColors = 8   // pens that a split by colour makes when it is given no limit
	maxPens       = 500 // of any split
	unnamed       = "unnamed"
)

// Pen is what a person fits to the arm.
type Pen struct {
	Name  string // "" is whichever pen is fitted
	Color color.RGBA
}

// Share is what one pen draws.
type Share struct {
	Pen Pen
	Stack
}

// Share shares the layers out, in order of first appearance, among at most
// limit pens; 0 is the split's own limit. The notes say what was merged.
func (s Stack) Share(split Split, limit int) (shares []Share, notes []string, err error) {
	var groups []*group
	switch split {
	case ByColor:
		groups = s.byColor(s.all())
		limit = cmp.Or(limit, defaultColors)
	case ByLayer:
		groups = s.byName()
	case ByBoth:
		groups = s.byBoth()
	default:
		return []Share{{Pen{Color: Black}, s}}, s.mergedNote(), nil
	}
	if len(groups) > maxPens {
		return nil, nil, fmt.Errorf(
			`the drawing would need %d pens, and the limit is %d; choose some with layers, or set pens to "one"`,
			len(groups), maxPens)
	}
	for limit > 0 && len(groups) > limit {
		groups = mergeNearest(groups)
	}
	var merged []string
	for _, g := range groups {
		slices.Sort(g.members)
		share := Share{Pen: g.pen}
		for _, i := range g.members {
			share.Add(s[i])
		}
		shares = append(shares, share)
		if len(g.absorbed) > 0 {
			merged = append(merged, g.pen.Name+" also draws "+list(g.absorbed))
		}
	}
	if len(merged) > 0 {
		notes = []string{"Some colours or layers share a pen: " + strings.Join(shorten(merged), "; ") + "."}
	}
	return shares, notes, nil
}

// group is a share in the making.
type group struct {
	pen      Pen
	lab      lab
	ink      float64
	members  []int    // places in the stack
	absorbed []string // the other pens that it stands for
}

func (s Stack) all() []int {
	all := make([]int, len(s))
	for i := range all {
		all[i] = i
	}
	return all
}

// gather makes a group of the members that have each pen.
func (s Stack) gather(members []int, penOf func(*Layer) Pen) (groups []*group) {
	known := map[Pen]*group{}
	for _, i := range members {
		pen := penOf(&s[i])
		if known[pen] == nil {
			known[pen] = &group{pen: pen, lab: labOf(pen.Color)}
			groups = append(groups, known[pen])
		}
		known[pen].members = append(known[pen].members, i)
		known[pen].ink += s[i].Ink()
	}
	return groups
}

// byColor groups near colours. A pen that has a name but no colour stays apart.
func (s Stack) byColor(members []int) (groups []*group) {
	exact := s.gather(members, func(l *Layer) Pen {
		if l.Color.A == 0 && l.Name != "" {
			return Pen{Name: l.Name}
		}
		return Pen{Color: cmp.Or(l.Color, Black)}
	})
	// The most used colours choose first, so that a pen has the colour of most of its ink.
	slices.SortStableFunc(exact, func(a, b *group) int { return cmp.Compare(b.ink, a.ink) })
	for _, g := range exact {
		near := slices.IndexFunc(groups, func(other *group) bool {
			return g.pen.Name == "" && other.pen.Name == "" && g.lab.distance(other.lab) < nearColors
		})
		if near < 0 {
			groups = append(groups, g)
			continue
		}
		g.pen.Name = Hex(g.pen.Color)
		groups[near].absorb(g)
	}
	for _, g := range groups {
		g.pen.Name = cmp.Or(g.pen.Name, s[g.members[0]].colorWord(), Describe(g.pen.Color))
	}
	slices.SortFunc(groups, func(a, b *group) int { return slices.Min(a.members) - slices.Min(b.members) })
	return groups
}

// byName groups by layer, and gives each pen the colour of most of its ink.
func (s Stack) byName() []*group {
	groups := s.gather(s.all(), func(l *Layer) Pen { return Pen{Name: cmp.Or(l.Name, unnamed)} })
	for _, g := range groups {
		colors := s.gather(g.members, func(l *Layer) Pen { return Pen{Color: l.Color} })
		most := slices.MaxFunc(colors, func(a, b *group) int { return cmp.Compare(a.ink, b.ink) })
		g.pen.Color, g.lab = most.pen.Color, most.lab
		if g.pen.Name == unnamed {
			g.pen.Color = cmp.Or(g.pen.Color, Black)
		}
	}
	return groups
}

// byBoth splits each layer by colour. The parts keep the layer's name, if it has one. A great
// many plain groups are only how a program wrote its shapes, and to keep them would cost travel.
func (s Stack) byBoth() (groups []*group) {
	const mostPlainGroups = 16
	layers := s.byName()
	if len(layers) > mostPlainGroups && slices.ContainsFunc(s, func(l Layer) bool { return l.Group }) {
		return s.byColor(s.all())
	}
	for _, named := range layers {
		for _, g := range s.byColor(named.members) {
			if named.pen.Name != unnamed {
				g.pen.Name = named.pen.Name
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func (g *group) absorb(other *group) {
	g.ink += other.ink
	g.members = append(g.members, other.members...)
	g.absorbed = append(append(g.absorbed, other.pen.Name), other.absorbed...)
}

// mergeNearest makes one of the two groups that are most alike in colour. It
// has the earlier one's turn, and the pen of the one with more ink.
func mergeNearest(groups []*group) []*group {
	first, second, nearest := 0, 1, math.Inf(1)
	for i, a := range groups {
		for j := i + 1; j < len(groups); j++ {
			if d := a.lab.distance(groups[j].lab); d < nearest {
				first, second, nearest = i, j, d
			}
		}
	}
	if groups[second].ink > groups[first].ink {
		groups[first], groups[second] = groups[second], groups[first]
	}
	groups[first].absorb(groups[second])
	return slices.Delete(groups, second, second+1)
}

// mergedNote says which colours and layers one pen draws, if there are several.
func (s Stack) mergedNote() []string {
	var colors, layers []string
	for _, g := range s.byColor(s.all()) {
		colors = append(colors, g.pen.Name)
	}
	for _, g := range s.byName() {
		if g.pen.Name != unnamed && !s[g.members[0]].Group {
			layers = append(layers, strconv.Quote(g.pen.Name))
		}
	}
	var merged, ways []string
	if len(colors) > 1 {
		merged = append(merged, fmt.Sprintf("%d colours (%s)", len(colors), list(colors)))
		ways = append(ways, `"color"`)
	}
	if len(layers) > 1 {
		merged = append(merged, fmt.Sprintf("%d layers (%s)", len(layers), list(layers)))
		ways = append(ways, `"layer"`)
	}
	if len(merged) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s are merged and drawn with one pen. For a pass each, set pens to %s.",
		strings.Join(merged, " and "), strings.Join(ways, " or "))}
}

// Choose keeps the layers that the choices pick. A choice is a layer's name in
// any letter case, or else its number from 1, or else a colour.
func (s Stack) Choose(choices []string) (chosen Stack, err error) {
	if len(choices) == 0 {
		return s, nil
	}
	named := s.byName()
	keep := make([]bool, len(s))
	for _, choice := range choices {
		picked := s.pick(strings.TrimSpace(choice), named)
		if len(picked) == 0 {
			return nil, s.noSuchLayer(choice, named)
		}
		for _, i := range picked {
			keep[i] = true
		}
	}
	for i, l := range s {
		if keep[i] {
			chosen.Add(l)
		}
	}
	return chosen, nil
}

func (s Stack) pick(choice string, named []*group) (picked []int) {
	for _, g := range named {
		if strings.EqualFold(g.pen.Name, choice) {
			picked = append(picked, g.members...)
		}
	}
	if len(picked) > 0 {
		return picked
	}
	if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= len(named) {
		return named[number-1].members
	}
	wanted, isColor := ParseColor(choice)
	for _, g := range s.byColor(s.all()) {
		word, _, _ := strings.Cut(Describe(g.pen.Color), " (")
		called := g.pen.Color.A != 0 && strings.EqualFold(word, choice) || strings.EqualFold(g.pen.Name, choice)
		if called || isColor && g.pen.Color.A != 0 && Near(g.pen.Color, wanted) {
			picked = append(picked, g.members...)
		}
	}
	return picked
}

func (s Stack) noSuchLayer(choice string, named []*group) error {
	var names, colors []string
	for i, g := range named {
		names = append(names, fmt.Sprintf("%d %q", i+1, g.pen.Name))
	}
	for _, g := range s.byColor(s.all()) {
		colors = append(colors, g.pen.Name)
	}
	return fmt.Errorf("no layer or colour %.60q has anything to draw; the layers are %s, and the colours %s",
		choice, list(names), list(colors))
}

func list(items []string) string { return strings.Join(shorten(items), ", ") }

func shorten(items []string) []string {
	const listed = 12
	if len(items) <= listed {
		return items
	}
	return append(items[:listed:listed], fmt.Sprintf("and %d more", len(items)-listed))
}
