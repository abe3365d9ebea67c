package svg

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// label is the HTML in a <foreignObject>, which is how diagram tools write their words. It is laid out as one
// block of lines. The elements that wrap all of it say where the block goes; the rest only break and style lines.
type label struct {
	*walker
	box     geom.Rect
	flex    bool       // the block is as wide as its text, not as the box
	align   geom.Point // of the block in the box, each 0 to 1
	letters []letter   // with '\n' where a line must end
	number  *int       // of the next item, within an ordered list
}

var (
	blockElements = []string{
		"body", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "table", "tr", "pre", "blockquote", "hr",
	}
	unsetElements = []string{
		"img",
		"svg",
		"canvas",
		"video",
		"iframe",
		"input",
		"select",
		"math",
		"object",
		"hr",
		"table",
	}
	unsetProperties = []string{"border", "border-style", "transform", "background-image", "float", "writing-mode"}
	headingSizes    = map[string]float64{"h1": 2, "h2": 1.5, "h3": 1.17, "h5": 0.83, "h6": 0.67, "sup": 0.83, "sub": 0.83}
)

func (w *walker) foreignObject(n *node, f *frame) {
	width, _ := lengthOf(n, f.across(), "width")
	height, _ := lengthOf(n, f.down(), "height")
	clipped := f.overflow != "visible" && f.overflow != "auto"
	if f.clipping && !f.measuring || clipped && (width <= 0 || height <= 0) {
		return
	}
	at := corner(n, f)
	l := &label{walker: w, box: geom.Rect{Min: at, Max: at.Add(geom.Point{X: width, Y: height})}}
	l.read(n, f, true)
	lines := l.lines()
	size := blockSize(lines)
	if size.Y == 0 {
		return
	}
	// Our face is not the one that the box was measured for, and a viewer shows all of the label.
	shrink := 1.0
	if room := l.box.Size(); clipped || room.X > 1 {
		for _, line := range lines {
			if width := widthOf(line); width > room.X {
				squeeze(line, max(room.X/width, tightest))
			}
		}
		if clipped && room.Y > 1 {
			shrink = min(1, room.Y/size.Y)
		}
	}
	l.set(lines, shrink)
}

// tightest is how far letters are squeezed to keep a line in its box.
const tightest = 0.6

// read gathers an element's letters. It is a wrapper if no text lies outside it.
func (l *label) read(n *node, f *frame, wrapper bool) {
	shown := 0
	for _, child := range n.children {
		if child.name != "style" && child.name+strings.TrimSpace(child.text) != "" {
			shown++
		}
	}
	for _, child := range n.children {
		switch child.name {
		case "":
			l.readText(child.text, f)
		case "br":
			l.letters = append(trimmed(l.letters), letter{char: '\n', frame: f})
		case "style", "script", "head":
		default:
			l.element(child, f, wrapper && shown == 1)
		}
	}
}

func (l *label) readText(text string, f *frame) {
	if !strings.HasPrefix(f.space, "pre") && f.space != "break-spaces" {
		l.letters = l.spell(l.letters, text, f)
		return
	}
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			l.letters = append(l.letters, letter{char: '\n', frame: f})
		}
		l.letters = l.spell(l.letters, line, f)
	}
}

func (l *label) element(n *node, parent *frame, wrapper bool) {
	around := *parent
	around.fontSize *= cmp.Or(headingSizes[n.name], 1)
	f := l.inline(n, &around)
	if f.display == "none" || !l.spend(elementCost) {
		return
	}
	f.fill, f.stroke, f.fillOpacity = paint{kind: currentColor}, paint{kind: none}, 1
	f.applyTag(n.name)
	if background := l.background(n); background.kind == solid && background.alpha >= 0.5 {
		f.highlight = background
	}
	l.noteUnset(n)

	block := slices.Contains(blockElements, n.name) && !strings.HasPrefix(f.display, "inline") || f.display == "block"
	if wrapper {
		l.narrow(n, f)
	}
	if block {
		l.endLine(f)
	}
	switch n.name {
	case "ol", "ul":
		outer := l.number
		defer func() { l.number = outer }()
		l.number = firstNumber(n)
	case "li":
		l.letters = l.spell(l.letters, l.bullet(n), f)
	case "td", "th":
		l.letters = l.spell(l.letters, " ", f)
	}
	l.read(n, f, wrapper)
	if block {
		l.endLine(f)
	}
}

// firstNumber returns where a list starts to count, or nil if it does not.
func firstNumber(list *node) *int {
	if list.name != "ol" {
		return nil
	}
	if start, err := strconv.Atoi(list.attr("start")); err == nil {
		return &start
	}
	return new(1)
}

// bullet returns what a list's item begins with, and counts it.
func (l *label) bullet(item *node) string {
	if l.number == nil {
		return "- "
	}
	number, err := strconv.Atoi(item.attr("value"))
	if err != nil {
		number = *l.number
	}
	*l.number = number + 1
	return strconv.Itoa(number) + ". "
}

// applyTag gives text what its tag means.
func (f *frame) applyTag(name string) {
	switch name {
	case "u":
		f.decoration += " underline"
	case "s", "strike", "del":
		f.decoration += " line-through"
	case "sup":
		f.rise += 0.4 * f.fontSize
	case "sub":
		f.rise -= 0.25 * f.fontSize
	case "center":
		f.textAlign = "center"
	case "pre":
		f.space = "pre"
	}
}

// noteUnset warns of what a browser shows and this layout does not.
func (l *label) noteUnset(n *node) {
	if slices.Contains(unsetElements, n.name) {
		l.warn.leftOut("a <" + n.name + "> in a label, but for its words")
	}
	for _, name := range unsetProperties {
		if value := n.property(name); value != "" && value != "none" && value[0] != '0' {
			l.warn.leftOut("the " + name + " of a label")
		}
	}
}

func (w *walker) background(n *node) paint {
	value := cmp.Or(n.property("background-color"), n.property("background"))
	return readColor(strings.ToLower(value))
}

func (l *label) endLine(f *frame) {
	l.letters = trimmed(l.letters)
	if len(l.letters) > 0 && l.letters[len(l.letters)-1].char != '\n' {
		l.letters = append(l.letters, letter{char: '\n', frame: f})
	}
}

// narrow moves the box to a wrapper's content, and takes its alignment.
func (l *label) narrow(n *node, f *frame) {
	size := l.box.Size()
	length := func(name string, whole float64) (float64, bool) {
		return ruler{whole, f.fontSize}.length(n.property(name))
	}
	// inset returns the room that margins and padding take on a side, which is that many from the top, clockwise.
	inset := func(side string, place int) (total float64) {
		for _, kind := range []string{"margin", "padding"} {
			value, given := length(kind+"-"+side, size.X)
			if all := (ruler{size.X, f.fontSize}).lengths(n.property(kind)); !given && len(all) > 0 {
				value = all[[][]int{{0, 0, 0, 0}, {0, 1, 0, 1}, {0, 1, 2, 1}, {0, 1, 2, 3}}[min(len(all), 4)-1][place]]
			}
			total += value
		}
		offset, _ := length(side, size.X)
		return total + offset
	}
	l.box.Min = l.box.Min.Add(geom.Point{X: inset("left", 3), Y: inset("top", 0)})
	l.box.Max = l.box.Max.Sub(geom.Point{X: inset("right", 1), Y: inset("bottom", 2)})
	if width, given := length("width", size.X); given && !l.flex {
		l.box.Max.X = l.box.Min.X + width
	}
	if height, given := length("height", size.Y); given && !l.flex {
		l.box.Max.Y = l.box.Min.Y + height
	}

	switch {
	case strings.HasSuffix(f.display, "flex") && !l.flex:
		l.flex = true
		l.align = geom.Point{X: alignShare(n.property("justify-content")), Y: alignShare(n.property("align-items"))}
		if strings.HasPrefix(n.property("flex-direction"), "column") {
			l.align.X, l.align.Y = l.align.Y, l.align.X
		}
	case strings.HasPrefix(f.display, "table") && !l.flex: // its maker has measured the box to hold it
		l.align.Y = 0.5
	}
}

func alignShare(value string) float64 {
	switch {
	case strings.Contains(value, "center"):
		return 0.5
	case strings.Contains(value, "end") || value == "right":
		return 1
	}
	return 0
}

// lines breaks the letters where they must, and at spaces where a line would leave the box.
func (l *label) lines() (lines [][]letter) {
	const slack = 1.08 // a line that only our face makes too long is squeezed instead
	for rest := l.letters; len(rest) > 0 && l.spend(len(rest)/100); {
		end, width := indexOr(rest, 0, func(one letter) bool { return one.char == '\n' }), 0.0
		for i, space := 0, -1; i < end; i++ {
			width += rest[i].advance
			wraps := rest[i].frame.space != "nowrap" && rest[i].frame.space != "pre"
			if rest[i].char == ' ' && wraps {
				space = i
			} else if width > slack*l.box.Size().X && space > 0 {
				end = space
			}
		}
		if end == 0 {
			lines = append(lines, rest[:1]) // a blank line has a height
		} else {
			lines = append(lines, trimmed(rest[:end]))
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return lines
}

// lineSize returns a line's height, and the size of its largest font.
func lineSize(line []letter) (height, em float64) {
	for _, l := range line {
		f := l.frame
		own, given := ruler{f.fontSize, f.fontSize}.length(f.lineHeight)
		if _, err := strconv.ParseFloat(f.lineHeight, 64); err == nil {
			own *= f.fontSize
		} else if !given {
			own = 1.15 * f.fontSize
		}
		height, em = max(height, own), max(em, f.fontSize)
	}
	return height, em
}

func blockSize(lines [][]letter) (size geom.Point) {
	for _, line := range lines {
		height, _ := lineSize(line)
		size = geom.Point{X: max(size.X, widthOf(line)), Y: size.Y + height}
	}
	return size
}

// set places the lines, all scaled by shrink.
func (l *label) set(lines [][]letter, shrink float64) {
	room, size := l.box.Size(), blockSize(lines)
	if !l.flex || size.X < room.X && len(lines) > 1 && l.align.X != 0.5 {
		size.X = room.X / shrink
	}
	spare := room.Sub(size.Scale(shrink))
	corner := l.box.Min.Add(geom.Point{X: l.align.X * spare.X, Y: l.align.Y * spare.Y})
	block := geom.Translation(corner).After(geom.Scaling(shrink, shrink))
	s := &setter{walker: l.walker}
	top := 0.0
	for _, line := range slices.DeleteFunc(lines, func(line []letter) bool { return len(line) == 0 }) {
		height, em := lineSize(line)
		x := alignShare(line[0].frame.textAlign) * (size.X - widthOf(line))
		l.highlight(line, block.Bounds(geom.Rect{
			Min: geom.Point{X: x, Y: top},
			Max: geom.Point{X: x + widthOf(line), Y: top + height},
		}))
		baseline := top + (height+(ascent-descent)*em)/2
		for _, one := range line {
			s.set(one, block.After(geom.Translation(geom.Point{X: x, Y: baseline - one.frame.rise})))
			x += one.advance
		}
		top += height
	}
	s.finish()
}

// highlight paints a line's background, which keeps an arrow from running through its words. A pale one only erases.
func (l *label) highlight(line []letter, box geom.Rect) {
	const clearance = 0.15 // ems
	f := line[0].frame
	if f.highlight.kind != solid || !f.visible() || widthOf(line) == 0 {
		return
	}
	margin := geom.Point{X: clearance * f.fontSize}
	it := f.item(rectangle(box.Min.Sub(margin), box.Size().Add(margin.Scale(2)), geom.Point{}))
	it.fill = f.highlight
	if it.fill.depth < pale {
		it.fill = white
		it.quiet = true
	}
	l.add(it, f)
}
