package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

// JSON is a setting written as JSON. Unknown and repeated keys are refused.
type JSON[T any] struct{ Value T }

// UnmarshalText implements encoding.TextUnmarshaler.
func (j *JSON[T]) UnmarshalText(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var value T
	if err := decoder.Decode(&value); err != nil {
		return fmt.Errorf("not the JSON expected: %w", err)
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return errors.New("text follows the JSON value")
	}
	j.Value = value
	return checkKeys(json.NewDecoder(bytes.NewReader(text)))
}

// checkKeys reads one valid value, and refuses a key that an object has twice:
// the second would undo the first in silence.
func checkKeys(decoder *json.Decoder) error {
	opening, _ := decoder.Token()
	if _, nests := opening.(json.Delim); !nests {
		return nil
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			if seen[key] {
				return fmt.Errorf("the key %q is given twice", key)
			}
			seen[key] = true
		}
		if err := checkKeys(decoder); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

// MarshalJSON writes the value alone.
func (j JSON[T]) MarshalJSON() ([]byte, error) { return json.Marshal(j.Value) }

func (j JSON[T]) String() string {
	text, _ := j.MarshalJSON() // what was decoded from JSON encodes again
	return string(text)
}

// Names is a setting that is a JSON list of names, or null.
type Names struct{ JSON[[]string] }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Names) UnmarshalText(text []byte) error {
	if err := n.JSON.UnmarshalText(text); err != nil {
		return err
	}
	for i, entry := range n.Value {
		name, err := policy.OneName(entry)
		if err != nil {
			return err
		}
		n.Value[i] = name
	}
	return nil
}
