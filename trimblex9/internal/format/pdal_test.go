package format_test

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// pdalRead returns the named dimensions of each point, as PDAL reads the file.
func pdalRead(t *testing.T, path, dimensions string) (rows [][]float64) {
	out := filepath.Join(t.TempDir(), "points.csv")
	log, err := exec.Command(
		testenv.Program(t, "pdal"),
		"translate",
		path,
		out,
		"--writers.text.order="+dimensions,
		"--writers.text.keep_unspecified=false",
		"--writers.text.precision=6",
	).CombinedOutput()
	require.NoError(t, err, "%s", log)
	records, err := csv.NewReader(strings.NewReader(string(load(t, out)))).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for i, text := range record {
			row[i], err = strconv.ParseFloat(text, 64)
			require.NoError(t, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestPDALReadsWhatWeWrite(t *testing.T) {
	for _, origin := range []float64{0, 5_400_000} {
		c := scattered(3, 5000, origin)[:3]
		want, err := collect(t.Context(), c)
		require.NoError(t, err)
		for _, ending := range endings {
			rows := pdalRead(t, store(t, ending, c), "X,Y,Z,Intensity,Red")
			require.Len(t, rows, len(want), ending)
			for i, p := range want {
				if ending == ".ply" {
					p.R >>= 8
				}
				require.InDeltaSlice(t, xyz(p), rows[i][:3], 0.00009, ending)
				require.InDeltaSlice(t, []uint16{p.Intensity, p.R}, rows[i][3:], 1, ending)
			}
		}
	}
}

func TestShadesOfRealE57FilesAgreeWithPDAL(t *testing.T) {
	path := testenv.Data(t, "trimblex9/formats/ColourRepresentation.e57")
	rows := pdalRead(t, path, "Red,Green,Blue")
	for i, p := range mustDecode(t, load(t, path)) {
		assert.InDeltaSlice(t, rows[i], []uint16{p.R, p.G, p.B}, 1)
	}
}

func TestCoordinateSystemInFeetIsKept(t *testing.T) {
	for _, name := range []string{"test1_4.las", "autzen-bmx-2010.las"} {
		f, err := os.Open(testenv.Data(t, "trimblex9/formats/"+name))
		require.NoError(t, err)
		defer f.Close()
		contents, err := format.Open(f)
		require.NoError(t, err)
		require.Contains(t, contents.Unit(), "US survey ft")

		info, err := exec.Command(testenv.Program(t, "pdal"), "info", "--metadata", store(t, ".las", contents.Cloud)).Output()
		require.NoError(t, err)
		assert.Regexp(t, `"compoundwkt": ".*US survey foot`, string(info))
		assert.Contains(t, string(load(t, store(t, ".e57", contents.Cloud))), "coordinateMetadata")
	}
}
