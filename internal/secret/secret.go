// Package secret keeps secrets out of what synod stores and shows.
//
// In a text, a secret becomes as many stars as it has bytes, so that offsets and line numbers stay as they are.
// In a command that synod is still to run, it becomes a reference, which is filled in when the command starts.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Secret is a value to hide, with a name that says where it comes from.
type Secret struct {
	Name  string `json:"name"`
	Value Value  `json:"value,omitempty"`
	// Before and After are set for a value that could be an ordinary word. It is hidden only between them.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Value is a secret's bytes. JSON stores it quoted, since it need not be UTF-8.
type Value string

// MarshalText implements encoding.TextMarshaler.
func (v Value) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(v)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Value) UnmarshalText(quoted []byte) error {
	plain, err := strconv.Unquote(string(quoted))
	*v = Value(plain)
	return err
}

// Mask is the secrets to hide.
type Mask []Secret

// With adds secrets. One that the mask has already moves to the end, where the latest value of a name is.
func (m Mask) With(more ...Secret) Mask {
	all := slices.Concat(m, more)
	slices.Reverse(all)
	seen := map[Secret]bool{}
	all = slices.DeleteFunc(all, func(s Secret) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
	slices.Reverse(all)
	return all
}

// Find names a secret that is in data, if there is one.
func (m Mask) Find(data []byte) (name string, found bool) {
	hits := m.search(data)
	if len(hits) == 0 {
		return "", false
	}
	return hits[0].name, true
}

// Hide returns data without the secrets. Lines of JSON stay valid.
func (m Mask) Hide(data []byte) []byte {
	spans := m.spans(data)
	if len(spans) == 0 {
		return data
	}
	hidden := bytes.Clone(data)
	for _, s := range spans {
		copy(hidden[s.from:], s.stars())
	}
	return hidden
}

// Text is Hide for a string.
func (m Mask) Text(s string) string {
	if len(m) == 0 {
		return s
	}
	return string(m.Hide([]byte(s)))
}

// Within hides the secrets in every text of a value that JSON can hold.
func Within[T any](m Mask, value *T) error {
	if len(m) == 0 {
		return nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	masked := m.Hide(data)
	if bytes.Equal(masked, data) {
		return nil
	}
	var hidden T
	if err := json.Unmarshal(masked, &hidden); err != nil {
		return err
	}
	*value = hidden
	return nil
}

// PatchWarning starts the first line of a patch in which a secret was hidden. git apply skips that line.
const PatchWarning = "synod has put stars in place of secrets in this patch"

// Patch is Hide for a patch that somebody may apply.
func (m Mask) Patch(patch []byte) []byte {
	var names []string
	for _, h := range m.search(patch) {
		names = append(names, h.name)
	}
	if len(names) == 0 {
		return patch
	}
	slices.Sort(names)
	warning := fmt.Sprintf("%s (%s). Put the values back before you apply it.\n\n",
		PatchWarning, strings.Join(slices.Compact(names), ", "))
	return append([]byte(warning), m.Hide(patch)...)
}

// span is a range of bytes.
type span struct{ from, to int }

func (s span) stars() []byte { return bytes.Repeat([]byte{'*'}, s.to-s.from) }

// spans lists the bytes to overwrite, in order and without overlaps.
func (m Mask) spans(data []byte) []span {
	var spans []span
	for _, h := range m.search(data) {
		spans = append(spans, h.span)
	}
	return keepJSON(data, merge(spans))
}

// merge sorts spans and joins those that overlap, as when one secret is part of another.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var merged []span
	for _, s := range spans {
		last := len(merged) - 1
		if last >= 0 && s.from < merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
