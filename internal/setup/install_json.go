package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"
	jsonSpace     = " \t\r\n"
)

// jsonText is the text of a JSON file, perhaps with comments. An edit changes no byte outside the entry that it is
// about. It makes the nodes that were looked up before it invalid.
type jsonText struct {
	content []byte
	root    hujson.Value
}

func parseJSONText(content []byte) (*jsonText, error) {
	t := &jsonText{}
	return t, t.set(content)
}

func (t *jsonText) set(content []byte) (err error) {
	t.content = content
	readable := slices.Concat(content, []byte("\n")) // a last line's comment needs its end
	if bytes.HasPrefix(readable, []byte(byteOrderMark)) {
		copy(readable, strings.Repeat(" ", len(byteOrderMark)))
	}
	t.root, err = hujson.Parse(readable)
	return err
}

// jsonEntry is a member of an object or an element of an array.
type jsonEntry struct {
	name string
	// first is the member's name, or else the same as value.
	first, value *hujson.Value
}

// entriesOf is empty for a node that is missing or is no container.
func entriesOf(node *hujson.Value) (entries []jsonEntry) {
	if node == nil {
		return nil
	}
	switch container := node.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			member := &container.Members[i]
			entries = append(entries, jsonEntry{stringOf(&member.Name), &member.Name, &member.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			entries = append(entries, jsonEntry{"", &container.Elements[i], &container.Elements[i]})
		}
	}
	return entries
}

// memberOf follows names through objects, and is nil if one is missing. Of two equal names the last counts.
func memberOf(node *hujson.Value, names ...string) *hujson.Value {
	for _, name := range names {
		entries := entriesOf(node)
		node = nil
		for _, entry := range entries {
			if entry.name == name {
				node = entry.value
			}
		}
	}
	return node
}

// stringOf is a string's content or another literal's text. It is empty for anything else.
func stringOf(node *hujson.Value) string {
	if node == nil {
		return ""
	}
	literal, _ := node.Value.(hujson.Literal)
	return literal.String()
}

func (t *jsonText) lineEnd() string {
	if bytes.Contains(t.content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt is the white space at the start of the line that has this offset.
func (t *jsonText) indentAt(offset int) string {
	line := t.content[bytes.LastIndexByte(t.content[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentStep is the file's own, as far as it shows one.
func (t *jsonText) indentStep() string {
	var own string
	if entries := entriesOf(&t.root); len(entries) > 0 {
		own = t.indentAt(entries[0].first.StartOffset)
	}
	return cmp.Or(own, "  ")
}

// format lays a value out for a line with that indent.
func (t *jsonText) format(value json.RawMessage, indent string) (string, error) {
	var out bytes.Buffer
	err := json.Indent(&out, bytes.TrimSpace(value), indent, t.indentStep())
	return strings.ReplaceAll(out.String(), "\n", t.lineEnd()), err
}

// add puts a value at the end of a container. name is empty for an array.
func (t *jsonText) add(container *hujson.Value, name string, value json.RawMessage) error {
	outer := t.indentAt(container.StartOffset)
	indent := outer + t.indentStep()
	added, err := t.format(value, indent)
	if err != nil {
		return err
	}
	if name != "" {
		added = string(hujson.String(name)) + ": " + added
	}
	added = t.lineEnd() + indent + added
	closing := container.EndOffset - 1
	at := len(bytes.TrimRight(t.content[:closing], jsonSpace))
	before := t.content[:at]
	entries := entriesOf(container)
	switch {
	case len(entries) == 0 && at == closing:
		added += t.lineEnd() + outer
	case len(entries) == 0:
	case hasTrailingComma(entries):
		added += ","
	default:
		end := entries[len(entries)-1].value.EndOffset
		before = slices.Concat(before[:end], []byte(","), before[end:])
	}
	return t.set(slices.Concat(before, []byte(added), t.content[at:]))
}

func hasTrailingComma(entries []jsonEntry) bool {
	return entries[len(entries)-1].value.AfterExtra != nil
}

// commaAfter is the offset of the comma that follows an entry.
func commaAfter(entry jsonEntry) int { return entry.value.EndOffset + len(entry.value.AfterExtra) }

func (t *jsonText) replace(node *hujson.Value, value json.RawMessage) error {
	formatted, err := t.format(value, t.indentAt(node.StartOffset))
	if err != nil {
		return err
	}
	return t.set(slices.Concat(t.content[:node.StartOffset], []byte(formatted), t.content[node.EndOffset:]))
}

// remove takes a value out of its container, with its name and its comma. The comments around it stay.
func (t *jsonText) remove(container, node *hujson.Value) error {
	entries := entriesOf(container)
	i := slices.IndexFunc(entries, func(entry jsonEntry) bool { return entry.value == node })
	before := slices.Clone(t.content[:entries[i].first.StartOffset])
	after := slices.Clone(t.content[node.EndOffset:])
	switch {
	case i < len(entries)-1 || hasTrailingComma(entries):
		comma := len(node.AfterExtra)
		after = slices.Delete(after, comma, comma+1)
	case i > 0:
		comma := commaAfter(entries[i-1])
		before = slices.Delete(before, comma, comma+1)
	}
	// A comment in front must keep the end of its line.
	commented := !entries[i].first.BeforeExtra.IsStandard()
	if !commented || bytes.HasPrefix(after, []byte(t.lineEnd())) {
		before = bytes.TrimRight(before, jsonSpace)
	}
	rest := bytes.TrimLeft(after, jsonSpace)
	if len(before) == container.StartOffset+1 && len(rest) == len(t.content)-container.EndOffset+1 {
		after = rest // nothing is left between the brackets
	}
	return t.set(slices.Concat(before, after))
}
