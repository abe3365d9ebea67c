package svg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// layerName is the layer that an item is in.
type layerName struct {
	name  string
	group bool // it is a plain group, in a file that declares no layers
}

func isLayer(n *node) bool { return n.name == "g" && n.attr("inkscape:groupmode") == "layer" }

// nameOf returns the name that a group's maker gave it. Illustrator writes a % in an id as _x25_.
func nameOf(n *node) string {
	name := cmp.Or(n.attr("inkscape:label"), n.attr("data-name"), n.attr("id"))
	return strings.Join(strings.Fields(strings.Replace(name, "_x25_", "%", 1)), " ")
}

// findLayers takes Inkscape's outermost layers, or where a file has none, the root's own groups.
func (w *walker) findLayers(root *node) {
	var found []*node
	var search func(*node)
	search = func(n *node) {
		if isLayer(n) {
			found = append(found, n)
			return
		}
		for _, child := range n.children {
			search(child)
		}
	}
	search(root)
	plain := len(found) == 0
	if plain {
		found = slices.DeleteFunc(slices.Clone(root.children), func(n *node) bool { return n.name != "g" })
	}
	w.layers = map[*node]*layerName{}
	for i, n := range found {
		w.layers[n] = &layerName{name: fmt.Sprintf("%.60s", cmp.Or(nameOf(n), strconv.Itoa(i+1))), group: plain}
	}
}

// enterLayer notes the layer that an element begins, if any. It refuses one that holds notes.
func (w *walker) enterLayer(n *node, f *frame) bool {
	named := w.layers[n]
	if (named != nil || isLayer(n)) && strings.HasPrefix(nameOf(n), "%") {
		w.warn.leftOut(fmt.Sprintf("the layer %.40q, whose %% marks it as notes", nameOf(n)))
		return false
	}
	f.layer = cmp.Or(f.layer, named)
	return true
}

// inLayer returns strokes of an item with its layer's name.
func (it *item) inLayer(l layer.Layer) layer.Layer {
	if it.layer != nil {
		l.Name = it.layer.name
		l.Group = it.layer.group
	}
	if it.capital > 0 {
		l.Kind = layer.Lettering
	}
	return l
}
