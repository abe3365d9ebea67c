package desktop

// The roles that code here tells apart. Roles have their macOS names on every
// system; one that macOS lacks is "AX" and the system's own name.
const (
	RoleApp         = "AXApplication"
	RoleWindow      = "AXWindow"
	RoleGroup       = "AXGroup"
	RoleScrollArea  = "AXScrollArea"
	RoleScrollBar   = "AXScrollBar"
	RolePage        = "AXWebArea"
	RoleDocument    = "AXDocument"
	RoleTerminal    = "AXTerminal"
	RoleText        = "AXStaticText"
	RoleHeading     = "AXHeading"
	RoleImage       = "AXImage"
	RoleLink        = "AXLink"
	RoleButton      = "AXButton"
	RoleCheckBox    = "AXCheckBox"
	RoleRadioButton = "AXRadioButton"
	RoleTextField   = "AXTextField"
	RolePassword    = "AXSecureTextField"
	RoleDateField   = "AXDateField"
	RoleComboBox    = "AXComboBox"
	RoleSlider      = "AXSlider"
	RoleMenuBar     = "AXMenuBar"
	RoleMenu        = "AXMenu"
	RoleMenuItem    = "AXMenuItem"
	RoleToolbar     = "AXToolbar"
	RoleTab         = "AXTab"
	RoleList        = "AXList"
	RoleListItem    = "AXListItem"
	RoleTable       = "AXTable"
	RoleSheet       = "AXSpreadsheet"
	RoleRow         = "AXRow"
	RoleCell        = "AXCell"
)

// Switch is a state that only some elements have.
type Switch uint8

// The values of a Switch.
const (
	NoSwitch Switch = iota
	Off
	On
	Mixed // as a box is that stands for several, some of which are checked
)

// SwitchOf returns On or Off.
func SwitchOf(on bool) Switch {
	if on {
		return On
	}
	return Off
}

// Element is a node of an accessibility tree.
type Element struct {
	Ref     string // the same for as long as the element and this driver live
	Role    string
	Title   string
	Value   string // at most MaxValueLen code points; empty for a password field
	Actions []string
	// Region is the part that its scroll areas let show. It is empty for an
	// element that has no place on screen.
	Region Region
	// Min and Max are the range of an element that holds a number.
	Min, Max float64

	Offscreen bool // it can be scrolled into view
	Partial   bool // its value or its children are not all given
	Mute      bool // a combo box that says what it holds only in its open list
	Focused   bool
	Disabled  bool // greyed out
	Editable  bool // it takes typed text
	Selected  bool
	Several   bool // several of its entries can be selected
	Checked   Switch
	Expanded  Switch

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

// All returns e and all below it that fit, parents first.
func (e Element) All(fits func(Element) bool) (found []Element) {
	if fits(e) {
		found = append(found, e)
	}
	for _, child := range e.Children {
		found = append(found, child.All(fits)...)
	}
	return found
}

// Located is an element as it is now, without its children.
type Located struct {
	Element
	App    App
	Window Element // the top-level element that holds it; zero if that is not known
	// Changed says that its role or title is not what a tree last gave. Apps
	// reuse an element for another purpose.
	Changed bool
	InPage  bool // it is part of a web page
}

// MaxValueLen bounds an element's title and value, in code points.
const MaxValueLen = 2000

// TreeLimits bounds a walk. The root has depth 1.
type TreeLimits struct {
	MaxDepth int
	MaxNodes int
	// Window, if set, leaves out the app's other windows, but not its pop-ups.
	Window *Window
	// Below, if set, is the ref of the root; otherwise the root is the app.
	Below string
	// Brief makes a walk quick. It reads only the first rows and columns that a
	// spreadsheet shows, not into long toolbars, and MaxOffscreen elements of those
	// that are off screen.
	Brief        bool
	MaxOffscreen int
	NoCells      bool // leaves out a spreadsheet's cells
}

// Tree is an app's elements.
type Tree struct {
	Root Element
	// Truncated says that MaxNodes or MaxOffscreen left an element out.
	Truncated bool
}
