package batch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
)

func TestAFolderGivesItsScansInOrder(t *testing.T) {
	for _, c := range []struct{ files, want, noted string }{
		{files: "Scan10.E57 scan2.laz scan1.ply notes.txt ._scan1.ply photo.jpg", want: "scan1.ply scan2.laz Scan10.E57"},
		{files: "a.las a.e57 a.copc.laz b.pts", want: "a.e57 b.pts", noted: "a.las: it is taken for a copy of a.e57"},
		{files: "a.ply merged.las project.e57 registration.json x-merged.las x-registration.json", want: "a.ply"},
		{files: "project.e57", want: "project.e57"},
		{files: "2/scan.ptx 10/scan.ptx out/merged.las out/registration.json", want: "2/scan.ptx 10/scan.ptx"},
		{files: "a.ply old/b.ply", want: "a.ply", noted: "old: name it too"},
		{files: "1.csv 2.txt control.csv", want: "1.csv 2.txt"},
		{files: "damaged.tzf", want: "damaged.tzf"},
		{files: "photo.jpg"},
	} {
		dir := t.TempDir()
		for name := range strings.FieldsSeq(c.files) {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("1.5 2.5 3.5\n4.5 5.5 6.5\n"), 0o600))
		}
		names, notes, err := batch.Expand([]string{dir}, filepath.Join(dir, "control.csv"))
		if c.want == "" {
			assert.ErrorContains(t, err, "holds no scan")
			continue
		}
		require.NoError(t, err, c.files)
		found := strings.ReplaceAll(strings.Join(names, " "), dir+string(filepath.Separator), "")
		assert.Equal(t, c.want, filepath.ToSlash(found))
		assert.Contains(t, strings.Join(notes, " "), c.noted)
		assert.Equal(t, c.noted == "", notes == nil, notes)
	}
}
