package win32

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	sendInputs        = user("SendInput")
	getSystemMetrics  = user("GetSystemMetrics")
	getCursorPos      = user("GetCursorPos")
	getKeyboardLayout = user("GetKeyboardLayout")
	scanKey           = user("VkKeyScanExW")
	mapVirtualKey     = user("MapVirtualKeyExW")
	getAsyncKeyState  = user("GetAsyncKeyState")
	getGUIThreadInfo  = user("GetGUIThreadInfo")
)

// ourMark tells our input from the person's. It spells "hand".
const ourMark = 0x68616e64

func metric(index uintptr) int { return int(int32(getSystemMetrics.do(index))) }

func sendInput(inputs ...abi.INPUT) error {
	if len(inputs) == 0 {
		return nil
	}
	sent, _, err := sendInputs.Call(uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])), unsafe.Sizeof(inputs[0]))
	if int(uint32(sent)) != len(inputs) {
		return fmt.Errorf("input was blocked: %w", err)
	}
	return nil
}

func mouseInput(m abi.MOUSEINPUT) abi.INPUT {
	m.DwExtraInfo = ourMark
	return abi.INPUT{Type: abi.INPUT_MOUSE, Mi: m}
}

func keyInput(k abi.KEYBDINPUT) abi.INPUT {
	k.DwExtraInfo = ourMark
	input := abi.INPUT{Type: abi.INPUT_KEYBOARD}
	*(*abi.KEYBDINPUT)(unsafe.Pointer(&input.Mi)) = k
	return input
}

func (system) Send(events ...windows.Event) error {
	inputs := make([]abi.INPUT, len(events))
	for i, e := range events {
		inputs[i] = encode(e)
	}
	return sendInput(inputs...)
}

func encode(e windows.Event) abi.INPUT {
	switch {
	case e.MoveTo != nil:
		return mouseInput(abi.MOUSEINPUT{
			Dx:      share(e.MoveTo.X-metric(abi.SM_XVIRTUALSCREEN), metric(abi.SM_CXVIRTUALSCREEN)),
			Dy:      share(e.MoveTo.Y-metric(abi.SM_YVIRTUALSCREEN), metric(abi.SM_CYVIRTUALSCREEN)),
			DwFlags: abi.MOUSEEVENTF_MOVE | abi.MOUSEEVENTF_ABSOLUTE | abi.MOUSEEVENTF_VIRTUALDESK,
		})
	case e.Wheel.Y != 0:
		return mouseInput(abi.MOUSEINPUT{MouseData: int32(e.Wheel.Y), DwFlags: abi.MOUSEEVENTF_WHEEL})
	case e.Wheel.X != 0:
		return mouseInput(abi.MOUSEINPUT{MouseData: int32(e.Wheel.X), DwFlags: abi.MOUSEEVENTF_HWHEEL})
	case e.Button != "":
		return mouseInput(abi.MOUSEINPUT{DwFlags: buttonFlag(e.Button, e.Up)})
	}
	key := abi.KEYBDINPUT{WScan: e.Unit, DwFlags: abi.KEYEVENTF_UNICODE}
	if e.Key != 0 {
		scanCode := mapVirtualKey.do(uintptr(e.Key), abi.MAPVK_VK_TO_VSC, frontLayout())
		key = abi.KEYBDINPUT{WVk: uint16(e.Key), WScan: uint16(scanCode)}
	}
	if e.Extended {
		key.DwFlags |= abi.KEYEVENTF_EXTENDEDKEY
	}
	if e.Up {
		key.DwFlags |= abi.KEYEVENTF_KEYUP
	}
	return keyInput(key)
}

// share gives the middle of a pixel in 65,536ths of the screen.
func share(pixel, size int) int32 { return int32((pixel<<16 + 1<<15) / max(size, 1)) }

// buttonFlag allows for a left-handed mouse, whose buttons SendInput does not swap back.
func buttonFlag(button desktop.Button, up bool) uint32 {
	var press, release uint32 = abi.MOUSEEVENTF_RIGHTDOWN, abi.MOUSEEVENTF_RIGHTUP
	swapped := metric(abi.SM_SWAPBUTTON) != 0
	switch {
	case button == desktop.MiddleButton:
		press, release = abi.MOUSEEVENTF_MIDDLEDOWN, abi.MOUSEEVENTF_MIDDLEUP
	case (button == desktop.LeftButton) != swapped:
		press, release = abi.MOUSEEVENTF_LEFTDOWN, abi.MOUSEEVENTF_LEFTUP
	}
	if up {
		return release
	}
	return press
}

func (system) Cursor() (image.Point, error) {
	var at abi.POINT
	found, _, err := getCursorPos.Call(uintptr(unsafe.Pointer(&at)))
	if int32(found) == 0 {
		return image.Point{}, fmt.Errorf("cannot find the cursor: %w", err)
	}
	return image.Pt(int(at.X), int(at.Y)), nil
}

func frontLayout() uintptr {
	thread, _ := threadAndProcess(getForeground.do())
	return getKeyboardLayout.do(uintptr(thread))
}

func (system) KeyFor(char rune) (key windows.VirtualKey, with desktop.Modifiers, ok bool) {
	found := int16(scanKey.do(uintptr(char), frontLayout()))
	if found == -1 || char > 0xffff {
		return 0, 0, false
	}
	for bit, modifier := range []desktop.Modifiers{desktop.Shift, desktop.Ctrl, desktop.Alt} {
		if found>>(8+bit)&1 != 0 {
			with |= modifier
		}
	}
	return windows.VirtualKey(found & 0xff), with, true
}

func (system) IsDown(key windows.VirtualKey) bool {
	return int16(getAsyncKeyState.do(uintptr(key))) < 0
}

func (system) FocusedControl() windows.Handle {
	info := abi.GUITHREADINFO{CbSize: uint32(unsafe.Sizeof(abi.GUITHREADINFO{}))}
	getGUIThreadInfo.do(0, uintptr(unsafe.Pointer(&info)))
	return windows.Handle(info.HwndFocus)
}
