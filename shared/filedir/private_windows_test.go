package filedir_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

func TestPrivateFilesAdmitOnlyTheirUser(t *testing.T) {
	const everyoneOrAdministrators = `;(WD|BU|AU|BA)\)`
	access := func(perm os.FileMode) string {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, filedir.WriteFile(path, nil, perm))
		security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		require.NoError(t, err)
		return security.String()
	}
	assert.Regexp(t, everyoneOrAdministrators, access(0o644))
	assert.NotRegexp(t, everyoneOrAdministrators, access(0o600))
}
