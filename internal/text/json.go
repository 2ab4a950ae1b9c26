package text

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
)

// shortFalseStart is how far text can read as JSON and still be taken for prose.
const shortFalseStart = 2048

// JSONObject is a piece of a text that starts with a brace.
type JSONObject struct {
	// Start and End are offsets in the text. A broken object ends where it stops being JSON.
	Start, End int
	// Err is nil for a whole object, and io.ErrUnexpectedEOF for one that is cut off.
	Err error
}

// JSONObjects yields the objects in s that are not part of a whole one, and the broken ones too.
func JSONObjects(s string) iter.Seq[JSONObject] {
	return func(yield func(JSONObject) bool) {
		for offset := 0; ; {
			brace := strings.IndexByte(s[offset:], '{')
			if brace < 0 {
				return
			}
			object := jsonObjectAt(s, offset+brace)
			if !yield(object) {
				return
			}
			offset = object.End
			// Reading the parts of a long broken document again would take quadratic time.
			if object.Err != nil && object.End-object.Start <= shortFalseStart {
				offset = object.Start + 1
			}
		}
	}
}

func jsonObjectAt(s string, start int) JSONObject {
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(s[start:])).Decode(&raw)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return JSONObject{start, start + int(syntax.Offset) - 1, err}
	}
	if err != nil {
		return JSONObject{start, len(s), io.ErrUnexpectedEOF}
	}
	return JSONObject{start, start + len(raw), nil}
}

// LastJSONObject finds the last whole object in s that is not part of another, whatever surrounds it.
func LastJSONObject(s string) (json.RawMessage, bool) {
	var last json.RawMessage
	for object := range JSONObjects(s) {
		if object.Err == nil {
			last = json.RawMessage(s[object.Start:object.End])
		}
	}
	return last, last != nil
}
