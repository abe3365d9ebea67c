package schema_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/schema"
)

type box struct {
	W *float64 `json:"w,omitempty" above:"0"`
}

type args struct {
	Text  string          `json:"text" min:"1" max:"5" desc:"What to type."`
	Count int             `json:"count" default:"1" min:"1" max:"3"`
	Keys  []string        `json:"keys,omitempty" enum:"alt,cmd" max:"2"`
	Wait  bool            `json:"wait" default:"true"`
	Join  json.RawMessage `json:"join,omitempty" desc:"True or an object."`
	Then  *args           `json:"then,omitempty"`
	Area  *box            `json:"area,omitempty"`
	box
}

func TestSchemaIsPortableAndInOrder(t *testing.T) {
	const want = `{"type":"object","properties":{` +
		`"text":{"type":"string","description":"What to type.","minLength":1,"maxLength":5},` +
		`"count":{"type":"integer","default":1,"minimum":1,"maximum":3},` +
		`"keys":{"type":"array","maxItems":2,"items":{"type":"string","enum":["alt","cmd"]}},` +
		`"wait":{"type":"boolean","default":true},` +
		`"join":{"description":"True or an object."},` +
		`"then":{"description":"The same shape as the value that holds it."},` +
		`"area":{"type":"object","properties":{"w":{"type":"number","exclusiveMinimum":0}},"additionalProperties":false},` +
		`"w":{"type":"number","exclusiveMinimum":0}},"required":["text"],"additionalProperties":false}`
	text, err := json.Marshal(schema.For[args]())
	require.NoError(t, err)
	assert.Equal(t, want, string(text))

	var back schema.Schema
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, schema.For[args](), &back)

	text, err = json.Marshal(schema.For[struct{}]())
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"object","properties":{},"additionalProperties":false}`, string(text))
}

func TestBadDefaultPanics(t *testing.T) {
	type bad struct {
		N int `json:"n" default:"9" max:"3"`
	}
	assert.Panics(t, func() { schema.For[bad]() })
}

var accepted = map[string]args{

	`{"text":"😀😀😀😀😀"}`: {Text: "😀😀😀😀😀", Count: 1, Wait: true},

	`{"text":"[1]","count":null,"keys":null,"w":null,"wait":false}`: {Text: "[1]", Count: 1},
	`{"text":"5","count":"2.0","keys":"[\"alt\"]","wait":"false","area":"{\"w\":\"1.5\"}","join":"{\"weld\":1}"}`: {
		Text: "5", Count: 2, Keys: []string{"alt"}, Area: &box{new(1.5)}, Join: json.RawMessage(`{"weld":1}`),
	},
	`{"text":"a","join":"5"}`: {Text: "a", Count: 1, Wait: true, Join: json.RawMessage(`"5"`)},
}

func TestDecode(t *testing.T) {
	for text, want := range accepted {
		var got args
		require.NoError(t, schema.For[args]().Decode([]byte(text), &got), text)
		assert.Equal(t, want, got)
	}
}

func TestRefusalsSayWhatIsAllowed(t *testing.T) {
	for text, want := range map[string]string{
		``:                                 `text is required: a string of 1 to 5 characters`,
		`[]`:                               `the input must be an object, not []`,
		`{"text":5}`:                       `text must be a string of 1 to 5 characters, not 5`,
		`{"text":"","count":1.5}`:          `not "". count must be an integer, 1 to 3, not 1.5`,
		`{"text":"a","cuont":1}`:           `cuont is an unknown argument (did you mean "count"?); valid names: text, count,`,
		`{"text":"a","TEXT":"b"}`:          `TEXT is an unknown argument (did you mean "text"?)`,
		`{"text":"a","area":{"h":1}}`:      `area.h is an unknown argument; valid names: w`,
		`{"text":"a","keys":["alt","x"]}`:  `keys[1] must be one of alt, cmd, not "x"`,
		`{"text":"a","keys":[null]}`:       `keys[0] must be one of alt, cmd, not null`,
		`{"text":"a","keys":["a","b",""]}`: `keys must be an array of at most 2 items, but has 3`,
		`{"text":"a","w":0}`:               `w must be a number, above 0, not 0`,
		`{"text":"a","w":"NaN"}`:           `w must be a number, above 0, not "NaN"`,
		`{"text":"a","w":"1e999"}`:         `w is too large`,
		`{"text":"a","then":{"count":[]}}`: `then.count has the wrong type`,
	} {
		err := schema.For[args]().Decode([]byte(text), new(args))
		require.ErrorAs(t, err, new(schema.Problems), text)
		assert.ErrorContains(t, err, want)
	}
}

type counts struct {
	ByName map[string][]int `json:"by_name"`
}

type result struct {
	Warnings []string        `json:"warnings"`
	Extra    []string        `json:"extra,omitzero"`
	ETA      *float64        `json:"eta_s"`
	Jobs     []*counts       `json:"jobs"`
	Raw      json.RawMessage `json:"raw"`
	At       time.Time       `json:"at"`
	Note     string          `json:"note"`
	counts
}

func TestResultsHaveNoNullLists(t *testing.T) {
	r := result{Jobs: []*counts{{map[string][]int{"a": nil}}}, Note: "<&>"}
	text, err := schema.Marshal(r)
	require.NoError(t, err)
	assert.Equal(
		t,
		`{"warnings":[],"eta_s":null,"jobs":[{"by_name":{"a":[]}}],"raw":null,`+
			`"at":"0001-01-01T00:00:00Z","note":"<&>","by_name":{}}`,
		string(text),
	)
	assert.Nil(t, r.Jobs[0].ByName["a"], "the caller's value was changed")
	assert.Equal(t, &schema.Schema{Description: "Null or number."}, schema.ForResult[result]().Properties.Get("eta_s"))
}

func FuzzNormalize(f *testing.F) {
	for text := range accepted {
		f.Add([]byte(text))
	}
	s := schema.For[args]()
	f.Fuzz(func(t *testing.T, text []byte) {
		once, err := s.Normalize(text)
		if err != nil {
			return
		}
		twice, err := s.Normalize(once)
		require.NoError(t, err)
		require.Equal(t, string(once), string(twice))
	})
}
