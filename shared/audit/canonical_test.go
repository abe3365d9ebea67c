package audit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var canonicalForms = map[string]string{
	` { "b" : [ 1 , true , null , false ] , "a" : { } } `: `{"a":{},"b":[1,true,null,false]}`,
	`{"😀":1,"～":2}`:                        `{"\uff5e":2,"\ud83d\ude00":1}`,
	`"é/\/<>&'\u007F\u0001\b\f\n\r\t\"\\"`: `"\u00e9//<>&'\u007f\u0001\b\f\n\r\t\"\\"`,
	`"\uD800 \udc00\ud83d\ude00"`:          `"\ud800 \udc00\ud83d\ude00"`,
	`[1,1.0,1.50,-0,-0.0,1E2]`:             `[1,1.0,1.5,0,-0.0,100.0]`,
	`[0.0001,0.00001,1e15,1e16,2.5e-8]`:    `[0.0001,1e-05,1000000000000000.0,1e+16,2.5e-08]`,
	`123456789012345678901234567890`:       `123456789012345678901234567890`,
}

func TestCanonicalForm(t *testing.T) {
	for text, want := range canonicalForms {
		got, err := canonical([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, string(got))
	}
}

func TestCanonicalRefusesWhatHasNoOneMeaning(t *testing.T) {
	deep := strings.Repeat("[", 900) + strings.Repeat("]", 900)
	for _, text := range []string{``, `{"a":1,"\u0061":2}`, `[1e999]`, `NaN`, "\"\xff\"", `{} {}`, deep} {
		_, err := canonical([]byte(text))
		assert.Error(t, err, "%.40s", text)
	}
}

func FuzzCanonical(f *testing.F) {
	for text := range canonicalForms {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		once, err := canonical(text)
		if err != nil {
			return
		}
		twice, err := canonical(once)
		require.NoError(t, err)
		require.Equal(t, string(once), string(twice))
		var before, after any
		if json.Unmarshal(text, &before) == nil {
			require.NoError(t, json.Unmarshal(once, &after))
			require.Equal(t, before, after)
		}
	})
}
