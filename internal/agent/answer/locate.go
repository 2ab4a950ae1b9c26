package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/synod/synod/internal/text"
)

var (
	// objectStart is how an answer begins, also with the wrong quotes or none. Code in prose seldom does.
	objectStart = regexp.MustCompile(`^\{\s*(["'“]?)\w+["'”]?\s*:`)
	// cutAtOnce is an answer that ends before its first key does.
	cutAtOnce = regexp.MustCompile(`^\{\s*"\w*"?\s*$`)
	// valueFollows is the text before a value within a document.
	valueFollows = regexp.MustCompile(`(?:[\[,]|["']\s*:)\s*$`)
	emptyObject  = regexp.MustCompile(`^\{\s*\}$`)
)

// lookBehind is how much of the text before a place is searched or shown.
const lookBehind = 60

// located is the final answer in what an agent said.
type located struct {
	final json.RawMessage
	// earlier holds the other whole objects.
	earlier []json.RawMessage
}

// locate finds the last object. If the agent began a later one that is broken, no earlier one is taken instead.
func (f Form) locate(said string) (located, error) {
	var found located
	var broken *text.JSONObject
	lastKey, lastBrace := f.lastKey(said), strings.LastIndexByte(said, '}')
	for object := range text.JSONObjects(said) {
		piece := said[object.Start:object.End]
		switch {
		case object.Err != nil:
			if broken == nil && isAttempt(said, object, lastKey) {
				broken = &object
			}
		case emptyObject.MatchString(piece): // code in prose, such as interface{}
		case broken != nil && isPart(said, object, lastBrace):
		default:
			if found.final != nil {
				found.earlier = append(found.earlier, found.final)
			}
			found.final, broken = json.RawMessage(piece), nil
		}
	}
	if broken != nil {
		return located{}, brokenError(said, *broken)
	}
	if found.final == nil {
		return located{}, errors.New("the answer holds no JSON object")
	}
	return found, nil
}

// lastKey is the offset of the last place where one of the form's keys is written as a key, or -1.
func (f Form) lastKey(said string) int {
	names := make([]string, len(f.shape.fields))
	for i, field := range f.shape.fields {
		names[i] = regexp.QuoteMeta(field.name)
	}
	key := regexp.MustCompile(`(?i)[{,]\s*["'“]?(?:` + strings.Join(names, "|") + `)["'”]?\s*:`)
	places := key.FindAllStringIndex(said, -1)
	if len(places) == 0 {
		return -1
	}
	return places[len(places)-1][0]
}

// isAttempt reports whether a broken object was meant as an answer.
func isAttempt(said string, object text.JSONObject, lastKey int) bool {
	start := said[object.Start:min(object.Start+lookBehind, len(said))]
	if errors.Is(object.Err, io.ErrUnexpectedEOF) {
		return objectStart.MatchString(start) || cutAtOnce.MatchString(start)
	}
	return lastKey >= object.Start
}

// isPart reports whether a whole object lies within the broken one before it.
func isPart(said string, object text.JSONObject, lastBrace int) bool {
	before := said[max(object.Start-lookBehind, 0):object.Start]
	startsLine := strings.HasSuffix(strings.TrimRight(before, " \t"), "\n")
	return valueFollows.MatchString(before) || !startsLine && lastBrace >= object.End
}

func brokenError(said string, object text.JSONObject) error {
	ending := strings.ToValidUTF8(said[max(object.End-lookBehind, object.Start):object.End], "")
	if errors.Is(object.Err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the answer's JSON object is cut off after `%s`; if it was too long, make it shorter",
			text.Line(ending))
	}
	return fmt.Errorf("the answer's JSON object is broken after `%s`: %w", text.Line(ending), object.Err)
}
