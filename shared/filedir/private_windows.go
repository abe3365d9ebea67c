package filedir

import (
	"errors"

	"golang.org/x/sys/windows"
)

// MakePrivate keeps other users out of a file that was made with the mode 0600.
// Windows ignores the mode, so the file gets an access list of this user alone.
func MakePrivate(path string) error {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	security, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + self.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(name, windows.WRITE_DAC, sharing, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(file) //nolint:errcheck // nothing was written through it
	// Unlike SetNamedSecurityInfo under Wine, this adds nothing from the folder's list.
	const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	err = windows.SetKernelObjectSecurity(file, what, security)
	if errors.Is(err, errors.ErrUnsupported) { // FAT drives have no access lists
		return nil
	}
	return err
}
