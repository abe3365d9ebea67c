package win32

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var shellExecute = function{shell32.NewProc("ShellExecuteExW")}

// builtIn come with Windows, and need have no shortcut. The paths are from its folder.
var builtIn = [][2]string{
	{"Notepad", `System32\notepad.exe`},
	{"File Explorer", `explorer.exe`},
	{"Calculator", `System32\calc.exe`},
}

func (system) Shortcuts() (all []windows.Shortcut) {
	for _, folder := range []*sys.KNOWNFOLDERID{sys.FOLDERID_Programs, sys.FOLDERID_CommonPrograms} {
		if menu, err := sys.KnownFolderPath(folder, 0); err == nil {
			all = append(all, shortcutsBelow(menu)...)
		}
	}
	home, _ := sys.GetSystemWindowsDirectory()
	for _, app := range builtIn {
		program := filepath.Join(home, app[1])
		if _, err := os.Stat(program); err == nil {
			all = append(all, windows.Shortcut{Name: app[0], Open: program, Program: program})
		}
	}
	return all
}

func shortcutsBelow(menu string) (found []windows.Shortcut) {
	_ = filepath.WalkDir(menu, func(path string, _ fs.DirEntry, _ error) error { // a folder that cannot be read adds none
		if !strings.EqualFold(filepath.Ext(path), ".lnk") {
			return nil
		}
		if program := targetOf(path); strings.EqualFold(filepath.Ext(program), ".exe") {
			name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
			found = append(found, windows.Shortcut{Name: name, Open: path, Program: program})
		}
		return nil
	})
	return found
}

func targetOf(shortcut string) string {
	link := create(abi.CLSID_ShellLink, abi.IID_IShellLinkW)
	if link.as(abi.IID_IPersistFile).call(abi.IPersistFile_Load, uintptr(unsafe.Pointer(wide(shortcut))), 0) != nil {
		return ""
	}
	var path [sys.MAX_PATH]uint16
	_ = link.call(abi.IShellLinkW_GetPath, uintptr(unsafe.Pointer(&path)), sys.MAX_PATH, 0, 0) // it then stays empty
	return sys.UTF16ToString(path[:])
}

// StoreApps asks PowerShell, since these apps have no shortcut files.
func (system) StoreApps() (all []windows.Shortcut) {
	const script = `[Console]::OutputEncoding = New-Object Text.UTF8Encoding; ConvertTo-Json @(Get-StartApps)`
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	folder, _ := sys.GetSystemDirectory()
	shell := filepath.Join(folder, "WindowsPowerShell", "v1.0", "powershell.exe")
	cmd := exec.CommandContext(ctx, shell, "-NoProfile", "-NonInteractive", "-Command", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: sys.CREATE_NO_WINDOW}
	out, _ := cmd.Output()
	var apps []struct{ Name, AppID string }
	_ = json.Unmarshal(out, &apps) // with no answer there are none
	for _, app := range apps {
		if strings.Contains(app.AppID, "!") { // as between a package and its app
			all = append(all, windows.Shortcut{Name: app.Name, Open: `shell:AppsFolder\` + app.AppID, PackageID: app.AppID})
		}
	}
	return all
}

func (system) Start(s windows.Shortcut) (pid int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // the shell wants an apartment of its own, which ends with this thread
		_ = sys.CoInitializeEx(0, abi.COINIT_APARTMENTTHREADED)
		defer sys.CoUninitialize()
		pid, err = open(s)
	}()
	<-done
	return pid, err
}

func open(s windows.Shortcut) (pid int, err error) {
	request := abi.SHELLEXECUTEINFOW{
		CbSize: uint32(unsafe.Sizeof(abi.SHELLEXECUTEINFOW{})),
		FMask:  abi.SEE_MASK_NOCLOSEPROCESS | abi.SEE_MASK_NOASYNC | abi.SEE_MASK_FLAG_NO_UI,
		LpFile: wide(s.Open),
		NShow:  abi.SW_SHOWNORMAL,
	}
	started, _, err := shellExecute.Call(uintptr(unsafe.Pointer(&request)))
	if int32(started) == 0 {
		return 0, fmt.Errorf("cannot start %s: %w", s.Name, err)
	}
	if request.HProcess == 0 {
		return 0, nil
	}
	id, _ := sys.GetProcessId(sys.Handle(request.HProcess))
	return int(id), sys.CloseHandle(sys.Handle(request.HProcess))
}
