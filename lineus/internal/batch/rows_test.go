package batch

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func template(t testing.TB, text string) Template {
	made, err := NewTemplate([]byte(`{"shapes": [{"text": ` + text + `}]}`))
	require.NoError(t, err)
	return made
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := []Row{{"Zoë", "007"}, {"Lee, Bob", ""}}
	for name, file := range map[string]string{
		"clean":             "first_name,seat\nZoë,007\n\"Lee, Bob\",\n",
		"Windows":           "\ufefffirst_name,seat\r\nZoë,007\r\n\"Lee, Bob\",\r\n\r\n",
		"old Mac":           "first_name,seat\rZoë,007\r\"Lee, Bob\"",
		"semicolons":        "sep=;\nSeat;Notes;First name\n007;1,5;Zoë\n;;Lee, Bob\n;;\n",
		"tabs":              "first_name\tnotes\tseat\nZoë\t\t007\nLee, Bob\t\t\n",
		"a title and space": "Our \"big\" day\n\n FIRST NAME , Seat\n Zoë , 007\n\n \"Lee, Bob\"\n",
		"two files joined":  "first_name,seat\nZoë,007\nfirst_name,seat\n\"Lee, Bob\",\n",
	} {
		rows, err := template(t, `"{first_name} {seat}"`).ReadCSV([]byte(file))
		require.NoError(t, err, name)
		assert.Equal(t, want, rows, name)
	}
	rows, err := template(t, `"{n}"`).ReadCSV([]byte("\xff\xfen\x00\n\x00\xe9\x00"))
	require.NoError(t, err)
	assert.Equal(t, []Row{{"é"}}, rows)
	rows, err = template(t, `"{name}"`).ReadCSV([]byte("name\nLee, Bob\nRobert \"Bob\" Lee\n\"Two\nlines\"\n"))
	require.NoError(t, err)
	assert.Equal(t, []Row{{"Lee, Bob"}, {`Robert "Bob" Lee`}, {"Two\nlines"}}, rows)
}

func TestADoubtfulTableIsRefusedWithItsCause(t *testing.T) {
	for file, want := range map[string]string{
		"name,seat\nZo\xeb,1\n":         "CSV UTF-8",
		"guest,seat\nAda,1\n":           `"guest,seat"`,
		"name,seat\nAda,1\nLee,Bob,2\n": "line 3",
		"name,seat\n\"Ada,1\nBob,2\n":   "line 2 opens a quote",
		"name,Name,seat\nAda,Bob,1\n":   "two columns",
	} {
		_, err := template(t, `"{name} {seat}"`).ReadCSV([]byte(file))
		assert.ErrorContains(t, err, want)
	}
}

func TestAValueStaysText(t *testing.T) {
	made, err := NewTemplate([]byte(`{"shapes": [{"text": ["{{{a}}}", {"s": "{b}"}], "font": "{a}"}, {"svg": "{b}"}]}`))
	require.NoError(t, err)
	rows, err := made.RowsOf([]json.RawMessage{[]byte(`{"a": "{b} $1 \"}], \"x\": [", "b": 1.50}`)})
	require.NoError(t, err)
	filled, err := made.fill(rows[0])
	require.NoError(t, err)
	want := `{"shapes": [{"text": ["{{b} $1 \"}], \"x\": [}", {"s": "1.50"}], "font": "{a}"}, {"svg": "{b}"}]}`
	assert.JSONEq(t, want, string(filled))

	rows, err = made.RowsOf([]json.RawMessage{[]byte(`{"a": 1, "b": null}`)})
	require.NoError(t, err)
	assert.Equal(t, []Row{{"1", ""}}, rows)

	for row, want := range map[string]string{`{"a": 1}`: "no value for {b}", `{"a": 1, "b": []}`: "must be text"} {
		_, err := made.RowsOf([]json.RawMessage{[]byte(row)})
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadCSV(f *testing.F) {
	f.Add("a;b\n1;\"2\n3\"\n")
	f.Add("title\n\"a\",b\r\n\"1,2\n")
	made := template(f, `"{a} {b}"`)
	f.Fuzz(func(t *testing.T, file string) {
		rows, _ := made.ReadCSV([]byte(file))
		for _, row := range rows {
			filled, err := made.fill(row)
			require.NoError(t, err)
			require.True(t, json.Valid(filled))
		}
	})
}
