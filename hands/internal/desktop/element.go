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
	Children []Element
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
