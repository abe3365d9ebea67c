package desktop

// Element is a node of an accessibility tree. Roles have their macOS names on
// every system: AXApplication, AXWindow, AXButton, AXTextField, AXUnknown.
type Element struct {
	Ref      string // for Locate; valid while this driver lives
	Role     string
	Title    string
	Value    string // at most MaxValueLen code points; empty for a password field
	Actions  []string
	Region   Region // empty if it has no place on screen
	Focused  bool
	Disabled bool // greyed out
	Children []Element
}

// Find returns the first of e and all below it that fits, parents first.
func (e Element) Find(fits func(Element) bool) (Element, bool) {
	if fits(e) {
		return e, true
	}
	for _, child := range e.Children {
		if found, ok := child.Find(fits); ok {
			return found, true
		}
	}
	return Element{}, false
}

// Located is an element as it is now, without its children.
type Located struct {
	Element
	App    App
	Window Element // the top-level element that holds it; zero if that is not known
}

// MaxValueLen bounds an element's title and value, in code points.
const MaxValueLen = 2000

// TreeLimits bounds a walk. The root has depth 1.
type TreeLimits struct {
	MaxDepth int
	MaxNodes int
}

// Tree is an app's elements.
type Tree struct {
	Root Element
	// Truncated says that MaxNodes left an element out. MaxDepth does not set it.
	Truncated bool
}
