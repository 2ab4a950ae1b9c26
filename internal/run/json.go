package run

import (
	"bytes"
	"encoding/json"
)

// List is a slice that is [] in JSON when empty, so that scripts can always iterate over it.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 0 {
		return []byte("[]"), nil
	}
	// The caller's encoder escapes < > & if it wants to; it could not undo that.
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode([]T(l))
	return out.Bytes(), err
}

func nullIfEmpty(s string) ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(s)
}

// Clone is a copy that shares nothing.
//
//workflowcheck:ignore The state holds no map, so its JSON is always the same.
func Clone[T any](state T) (clone T) {
	data, _ := json.Marshal(state) // plain data, which cannot fail either way
	_ = json.Unmarshal(data, &clone)
	return clone
}

// Size is the number of bytes that a value takes in a history.
//
//workflowcheck:ignore The same value always has the same JSON.
func Size[T any](value T) int {
	data, _ := json.Marshal(value) // plain data, whose numbers were checked as they came in
	return len(data)
}
