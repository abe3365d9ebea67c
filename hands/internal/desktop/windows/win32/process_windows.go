package win32

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
)

var getPackageID = kernel("GetApplicationUserModelId")

func openProcess(pid int) (sys.Handle, error) {
	return sys.OpenProcess(sys.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
}

func (system) Process(pid int) (p windows.Process, err error) {
	process, err := openProcess(pid)
	if err != nil {
		return p, err
	}
	defer sys.CloseHandle(process) //nolint:errcheck // it was only read
	var units [1024]uint16
	size := uint32(len(units))
	if err := sys.QueryFullProcessImageName(process, 0, &units[0], &size); err != nil {
		return p, err
	}
	p.Path = sys.UTF16ToString(units[:size])
	p.Description = describeProgram(p.Path)
	self, _ := os.Executable()
	p.Ours = strings.EqualFold(p.Path, self)

	theirs, err := integrity(process)
	ours, _ := integrity(sys.CurrentProcess())
	p.Elevated = err != nil || theirs > ours // only a process above us hides its token

	p.PackageID = packageID(process)
	return p, nil
}

// packageID is empty for a program that is not from the Store, which Wine lacks.
func packageID(process sys.Handle) string {
	if getPackageID.Find() != nil {
		return ""
	}
	var units [256]uint16
	size := uint32(len(units))
	fault := getPackageID.do(uintptr(process), uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&units)))
	if int32(fault) != 0 {
		return ""
	}
	return sys.UTF16ToString(units[:])
}

func integrity(process sys.Handle) (uint32, error) {
	var token sys.Token
	if err := sys.OpenProcessToken(process, sys.TOKEN_QUERY, &token); err != nil {
		return 0, err
	}
	defer token.Close()
	var label struct {
		sys.Tokenmandatorylabel
		room [68]byte // for the longest SID
	}
	var size uint32
	buffer := (*byte)(unsafe.Pointer(&label))
	err := sys.GetTokenInformation(token, sys.TokenIntegrityLevel, buffer, uint32(unsafe.Sizeof(label)), &size)
	if err != nil {
		return 0, err
	}
	// The level ends the SID, which lies in room. A moved stack would leave Label.Sid behind.
	level := (*sys.SID)(unsafe.Pointer(&label.room))
	return level.SubAuthority(uint32(level.SubAuthorityCount()) - 1), nil
}

var descriptions sync.Map // by path

func describeProgram(path string) string {
	if known, ok := descriptions.Load(path); ok {
		return known.(string)
	}
	description := readDescription(path)
	descriptions.Store(path, description)
	return description
}

func readDescription(path string) string {
	size, err := sys.GetFileVersionInfoSize(path, nil)
	if err != nil {
		return ""
	}
	block := unsafe.Pointer(&make([]byte, size)[0])
	var language *[2]uint16
	var text *uint16
	if sys.GetFileVersionInfo(path, 0, size, block) != nil ||
		sys.VerQueryValue(block, `\VarFileInfo\Translation`, unsafe.Pointer(&language), &size) != nil || size < 4 {
		return ""
	}
	key := fmt.Sprintf(`\StringFileInfo\%04x%04x\FileDescription`, language[0], language[1])
	if sys.VerQueryValue(block, key, unsafe.Pointer(&text), &size) != nil || size == 0 {
		return ""
	}
	return strings.TrimSpace(sys.UTF16PtrToString(text))
}

// family remembers one process's descendants for a second, since listing them is slow.
var family struct {
	sync.Mutex
	pids []int // the ancestor first
	at   time.Time
}

func familyOf(pid int) []int {
	family.Lock()
	defer family.Unlock()
	if len(family.pids) > 0 && family.pids[0] == pid && time.Since(family.at) < time.Second {
		return family.pids
	}
	children := childrenByParent()
	pids := []int{pid}
	for i := 0; i < len(pids); i++ {
		for _, child := range children[pids[i]] {
			if !slices.Contains(pids, child) { // a reused id can close a loop
				pids = append(pids, child)
			}
		}
	}
	family.pids = pids
	family.at = time.Now()
	return pids
}

func childrenByParent() map[int][]int {
	snapshot, err := sys.CreateToolhelp32Snapshot(sys.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer sys.CloseHandle(snapshot) //nolint:errcheck // it was only read
	children := map[int][]int{}
	entry := sys.ProcessEntry32{Size: uint32(unsafe.Sizeof(sys.ProcessEntry32{}))}
	for err = sys.Process32First(snapshot, &entry); err == nil; err = sys.Process32Next(snapshot, &entry) {
		parent := int(entry.ParentProcessID)
		children[parent] = append(children[parent], int(entry.ProcessID))
	}
	return children
}

func (system) WorkDone(pid int) (total time.Duration) {
	length := func(t sys.Filetime) time.Duration {
		return 100 * time.Duration(uint64(t.HighDateTime)<<32|uint64(t.LowDateTime))
	}
	for _, member := range familyOf(pid) {
		process, err := openProcess(member)
		if err != nil {
			continue
		}
		var born, ended, inKernel, inUser sys.Filetime
		if sys.GetProcessTimes(process, &born, &ended, &inKernel, &inUser) == nil {
			total += length(inKernel) + length(inUser)
		}
		_ = sys.CloseHandle(process)
	}
	return total
}

func (system) Kill(pid int) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer process.Release() //nolint:errcheck // it only closes a handle
	return process.Kill()
}
