package text

import (
	"encoding/json"
	"errors"
	"strings"
)

// shortFalseStart is how far text can read as JSON and still be taken for prose.
const shortFalseStart = 2048

// LastJSONObject finds the last object in s that is not part of another, whatever surrounds it.
func LastJSONObject(s string) (json.RawMessage, bool) {
	var last json.RawMessage
	for {
		start := strings.IndexByte(s, '{')
		if start < 0 {
			return last, last != nil
		}
		s = s[start:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(s)).Decode(&object)
		read := len(s)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			read = int(syntax.Offset) - 1
		}
		switch {
		case err == nil:
			last, s = object, s[len(object):]
		case read > shortFalseStart:
			// A broken document: its parts are no answer, and reading each again would take quadratic time.
			s = s[read:]
		default:
			s = s[1:]
		}
	}
}
