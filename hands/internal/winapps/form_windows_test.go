//go:build desktop

package winapps

import (
	"encoding/json"
	"os"
	"runtime"
	"strconv"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"
)

// The form is an app that owes nothing to the driver, so it makes its own calls.

// filled is what the form holds. It is saved at each change.
type filled struct {
	User, Password, Notes string
	Agreed                bool
	Sent                  int
}

const (
	userField = iota + 1
	passwordField
	notesField
	agreeBox
	showButton
	sendButton
)

const (
	wmDestroy, wmCommand          = 0x2, 0x111
	emSetLimit, emSetPasswordChar = 0xc5, 0xcc
	bmGetCheck                    = 0xf0
	enKillFocus                   = 0x200

	wsOverlapped, wsVisible, wsChild, wsBorder, wsTabStop = 0xcf0000, 0x10000000, 0x40000000, 0x800000, 0x10000
	esMultiline, esPassword, esScrolls, esWantReturn      = 0x4, 0x20, 0xc0, 0x1000
	bsAutoCheckBox                                        = 0x3

	formRed = 0x0000ff
)

var user32 = sys.NewLazySystemDLL("user32.dll")

//go:uintptrescapes
func call(name string, args ...uintptr) uintptr {
	result, _, _ := user32.NewProc(name).Call(args...)
	return result
}

func wide(text string) unsafe.Pointer { return unsafe.Pointer(sys.StringToUTF16Ptr(text)) }

type form struct {
	window uintptr
	file   string
	blur   time.Duration // how long the user field takes to give up the focus
	sent   int
}

// showForm takes a title, the file to keep, the left edge and the milliseconds of blur.
func showForm(args []string) {
	runtime.LockOSThread()
	left, _ := strconv.Atoi(args[2])
	ms, _ := strconv.Atoi(args[3])
	f := &form{file: args[1], blur: time.Duration(ms) * time.Millisecond}
	red, _, _ := sys.NewLazySystemDLL("gdi32.dll").NewProc("CreateSolidBrush").Call(formRed)
	class := struct {
		style, handler, extra, instance, icon, cursor, brush, menu uintptr
		name                                                       unsafe.Pointer
	}{handler: sys.NewCallback(f.handle), brush: red, name: wide("Form")}
	call("RegisterClassW", uintptr(unsafe.Pointer(&class)))
	f.window = call("CreateWindowExW", 0, uintptr(wide("Form")), uintptr(wide(args[0])),
		wsOverlapped, uintptr(left), 60, 440, 420, 0, 0, 0, 0)
	f.layOut()
	call("ShowWindow", f.window, sys.SW_SHOW)
	call("SetForegroundWindow", f.window)
	call("SetFocus", f.control(userField))
	f.save()
	var message [6]uintptr
	for int32(call("GetMessageW", uintptr(unsafe.Pointer(&message)), 0, 0, 0)) > 0 {
		if int32(call("IsDialogMessageW", f.window, uintptr(unsafe.Pointer(&message)))) == 0 {
			call("TranslateMessage", uintptr(unsafe.Pointer(&message)))
			call("DispatchMessageW", uintptr(unsafe.Pointer(&message)))
		}
	}
}

func (f *form) layOut() {
	top := uintptr(10)
	add := func(id uintptr, class, caption string, style, height uintptr) {
		call("CreateWindowExW", 0, uintptr(wide(class)), uintptr(wide(caption)),
			wsChild|wsVisible|style, 10, top, 260, height, f.window, id, 0, 0)
		top += height + 6
	}
	const field = wsBorder | wsTabStop | esScrolls
	add(0, "Static", "User", 0, 18)
	add(userField, "Edit", "", field, 24)
	add(0, "Static", "Password", 0, 18)
	add(passwordField, "Edit", "", field|esPassword, 24)
	add(0, "Static", "Notes", 0, 18)
	add(notesField, "Edit", "", field|esMultiline|esWantReturn, 80)
	add(agreeBox, "Button", "I &agree", wsTabStop|bsAutoCheckBox, 24)
	add(showButton, "Button", "Show", wsTabStop, 24)
	add(sendButton, "Button", "Send", wsTabStop, 24)
	call("SendMessageW", f.control(notesField), emSetLimit, 0, 0)
}

func (f *form) control(id uintptr) uintptr { return call("GetDlgItem", f.window, id) }

func (f *form) handle(window, message, wParam, lParam uintptr) uintptr {
	switch message {
	case wmDestroy:
		call("PostQuitMessage", 0)
	case wmCommand:
		f.command(wParam&0xffff, wParam>>16&0xffff)
	}
	return call("DefWindowProcW", window, message, wParam, lParam)
}

func (f *form) command(id, event uintptr) {
	switch {
	case id == userField && event == enKillFocus:
		time.Sleep(f.blur)
	case id == showButton:
		f.reveal("hunter2")
	case id == sendButton:
		f.sent++
	}
	f.save()
}

// reveal fills in a saved password and stops hiding it.
func (f *form) reveal(password string) {
	call("SendMessageW", f.control(passwordField), emSetPasswordChar, 0, 0)
	call("SetWindowTextW", f.control(passwordField), uintptr(wide(password)))
}

func (f *form) text(id uintptr) string {
	units := make([]uint16, call("GetWindowTextLengthW", f.control(id))&0xffffff+1)
	call("GetWindowTextW", f.control(id), uintptr(unsafe.Pointer(&units[0])), uintptr(len(units)))
	return sys.UTF16ToString(units)
}

// save adds a line, since Windows cannot replace a file that is being read.
func (f *form) save() {
	out, err := os.OpenFile(f.file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer out.Close()
	_ = json.NewEncoder(out).Encode(filled{
		User:     f.text(userField),
		Password: f.text(passwordField),
		Notes:    f.text(notesField),
		Agreed:   call("SendMessageW", f.control(agreeBox), bmGetCheck, 0, 0) == 1,
		Sent:     f.sent,
	})
}
