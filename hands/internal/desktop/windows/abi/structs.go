package abi

// POINT is a place in pixels.
type POINT struct{ X, Y int32 }

// RECT leaves out its right and bottom edges.
type RECT struct{ Left, Top, Right, Bottom int32 }

// INPUT is one event for SendInput. For a key, Mi's bytes hold a KEYBDINPUT.
type INPUT struct {
	Type uint32
	Mi   MOUSEINPUT
}

// MOUSEINPUT is a move, a button or a turn of the wheel.
type MOUSEINPUT struct {
	Dx, Dy      int32
	MouseData   int32
	DwFlags     uint32
	Time        uint32
	DwExtraInfo uintptr
}

// KEYBDINPUT is a key, or a unit of text.
type KEYBDINPUT struct {
	WVk, WScan  uint16
	DwFlags     uint32
	Time        uint32
	DwExtraInfo uintptr
}

// KBDLLHOOKSTRUCT is what a keyboard hook is told.
type KBDLLHOOKSTRUCT struct {
	VkCode, ScanCode uint32
	Flags, Time      uint32
	DwExtraInfo      uintptr
}

// MSLLHOOKSTRUCT is what a mouse hook is told.
type MSLLHOOKSTRUCT struct {
	Pt          POINT
	MouseData   uint32
	Flags, Time uint32
	DwExtraInfo uintptr
}

// MSG is a message in a thread's queue.
type MSG struct {
	Hwnd           uintptr
	Message        uint32
	WParam, LParam uintptr
	Time           uint32
	Pt             POINT
}

// WNDCLASSW is a kind of window.
type WNDCLASSW struct {
	Style                       uint32
	LpfnWndProc                 uintptr
	CbClsExtra, CbWndExtra      int32
	HInstance, HIcon, HCursor   uintptr
	HbrBackground               uintptr
	LpszMenuName, LpszClassName *uint16
}

// GUITHREADINFO says which of a thread's windows has the focus.
type GUITHREADINFO struct {
	CbSize, Flags                          uint32
	HwndActive, HwndFocus, HwndCapture     uintptr
	HwndMenuOwner, HwndMoveSize, HwndCaret uintptr
	RcCaret                                RECT
}

// MONITORINFO is a monitor's place.
type MONITORINFO struct {
	CbSize            uint32
	RcMonitor, RcWork RECT
	DwFlags           uint32
}

// BITMAPINFOHEADER leads a bitmap. A negative height puts the top row first.
type BITMAPINFOHEADER struct {
	BiSize                           uint32
	BiWidth, BiHeight                int32
	BiPlanes, BiBitCount             uint16
	BiCompression, BiSizeImage       uint32
	BiXPelsPerMeter, BiYPelsPerMeter int32
	BiClrUsed, BiClrImportant        uint32
}

// VARIANT is a value of the type that Vt names.
type VARIANT struct {
	Vt    uint16
	_     [3]uint16
	Value uint64 `c:"ullVal"`
	_     uintptr
}

// SHELLEXECUTEINFOW asks the shell to open something.
type SHELLEXECUTEINFOW struct {
	CbSize, FMask                             uint32
	Hwnd                                      uintptr
	LpVerb, LpFile, LpParameters, LpDirectory *uint16
	NShow                                     int32
	HInstApp, LpIDList                        uintptr
	LpClass                                   *uint16
	HkeyClass                                 uintptr
	DwHotKey                                  uint32
	HIcon, HProcess                           uintptr
}
