package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// JSON is a setting written as JSON. Unknown keys are refused.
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
	return nil
}

// MarshalJSON writes the value alone.
func (j JSON[T]) MarshalJSON() ([]byte, error) { return json.Marshal(j.Value) }

func (j JSON[T]) String() string {
	text, _ := j.MarshalJSON() // what was decoded from JSON encodes again
	return string(text)
}
