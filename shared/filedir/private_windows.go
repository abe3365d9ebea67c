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
	list, _, err := security.DACL()
	if err != nil {
		return err
	}
	const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
	if errors.Is(err, errors.ErrUnsupported) { // FAT drives have no access lists
		return nil
	}
	return err
}
