package plugin

import (
	"fmt"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

const changeRights = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.DELETE |
	windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_WRITE | windows.GENERIC_ALL

// checkWriters fails if anyone could change the file but this user, the system and administrators.
func checkWriters(path string, _ fs.FileInfo) error {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	if owner, _, err := security.Owner(); err != nil || !isTrusted(owner) {
		return fmt.Errorf("%s belongs to another user", path)
	}
	open := fmt.Errorf("other users can write %s; keep it below your own user folder", path)
	list, _, err := security.DACL()
	if err != nil || list == nil { // no list lets everyone in
		return open
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return err
		}
		grants := entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE &&
			entry.Header.AceFlags&windows.INHERIT_ONLY_ACE == 0
		if grants && entry.Mask&changeRights != 0 && !isTrusted((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return open
		}
	}
	return nil
}

func isTrusted(who *windows.SID) bool {
	if who == nil {
		return false
	}
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && who.Equals(self.User.Sid) ||
		who.IsWellKnown(windows.WinLocalSystemSid) ||
		who.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
		who.IsWellKnown(windows.WinCreatorOwnerRightsSid)
}
