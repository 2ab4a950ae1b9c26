package answer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/run"
)

// A slip is a departure from the schema that has only one meaning, such as "High" for "high".

var (
	// otherKeys are what models often write for a key, in the form that plainKey gives.
	otherKeys = map[string]string{
		"file": "path", "filepath": "path", "filename": "path", "startline": "line", "linenumber": "line",
		"lines": "line", "snippet": "quote", "description": "detail", "details": "detail",
	}
	otherChoices = map[string]string{"confirmed": "confirm", "refuted": "refute", "n/a": "not_applicable"}
	severityKeys = []string{"priority", "level", "sev", "severitylevel", "impact", "risk"}
	// severityTag is a word that is set off at the start of a title, as in "[HIGH] ..." or "High: ...".
	severityTag = regexp.MustCompile(`^[\s*]*(?:[\[(]\w+[\])]|\w+\**:)`)
	// lineNumber is a line, a range of lines or a line with its column.
	lineNumber = regexp.MustCompile(`(?i)^(?:l|lines? ?)?(\d{1,9})(?:\s*(?:[-–:,]|\.\.)\s*l?\d+)*$`)
)

// corrected returns the value with its slips corrected. What is no slip stays, for the schema to refuse.
func (s shape) corrected(raw json.RawMessage) (json.RawMessage, error) {
	var written string
	isString := bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &written) == nil
	written = strings.TrimSpace(written)
	switch {
	case s.loose:
		return raw, nil
	case s.kind == typeObject:
		return s.correctedObject(raw)
	case s.kind == typeArray && isString && strings.HasPrefix(written, "[") && json.Valid([]byte(written)):
		return s.correctedList(json.RawMessage(written))
	case s.kind == typeArray:
		return s.correctedList(raw)
	case s.kind == typeInteger:
		return correctedLine(raw, written), nil
	case s.kind == typeBoolean && slices.Contains([]string{"true", "false"}, strings.ToLower(written)):
		return json.RawMessage(strings.ToLower(written)), nil
	case len(s.choices) > 0 && isString:
		return encode(s.correctedChoice(written)), nil
	case s.kind == typeString && isNumber(raw), slices.Contains(s.choices, string(raw)): // such as the basis false
		return encode(string(raw)), nil
	default:
		return raw, nil
	}
}

func isNumber(raw json.RawMessage) bool {
	_, err := strconv.ParseFloat(string(raw), 64)
	return err == nil
}

func (s shape) correctedChoice(written string) string {
	if slices.Contains(s.choices, written) {
		return written
	}
	meant := plainKey(written)
	if other, known := otherChoices[meant]; known {
		meant = plainKey(other)
	}
	if meant == "notapplicable" && slices.Contains(s.choices, noChoice) {
		return noChoice
	}
	for _, choice := range s.choices {
		if plainKey(choice) == meant {
			return choice
		}
	}
	return written
}

// correctedLine takes the first line of a range, and nothing for an empty text.
func correctedLine(raw json.RawMessage, written string) json.RawMessage {
	var lines []int
	if json.Unmarshal(raw, &lines) == nil && len(lines) > 0 {
		return json.RawMessage(strconv.Itoa(lines[0]))
	}
	if string(raw) == `""` {
		return json.RawMessage("null")
	}
	match := lineNumber.FindStringSubmatch(written)
	if match == nil {
		return raw
	}
	line, _ := strconv.Atoi(match[1]) // it has nine digits at most
	return json.RawMessage(strconv.Itoa(line))
}

// correctedList also takes a single object for a list of one.
func (s shape) correctedList(raw json.RawMessage) (json.RawMessage, error) {
	var items []json.RawMessage
	switch {
	case s.items.kind == typeObject && bytes.HasPrefix(raw, []byte("{")) && !emptyObject.Match(raw):
		items = []json.RawMessage{raw}
	case !bytes.HasPrefix(raw, []byte("[")):
		return raw, nil
	default:
		if err := json.Unmarshal(raw, &items); err != nil {
			return nil, err
		}
	}
	for i, item := range items {
		var err error
		items[i], err = s.items.corrected(item)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

func (s shape) correctedObject(raw json.RawMessage) (json.RawMessage, error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return raw, nil
	}
	m, err := distinctMembers(raw)
	if err != nil {
		return nil, err
	}
	for _, field := range s.fields {
		key, given := s.keyOf(field.name, m)
		if !given {
			continue
		}
		value := m[key]
		delete(m, key)
		m[field.name], err = field.corrected(value)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(m)
}

// keyOf finds the key under which a field was given.
func (s shape) keyOf(name string, m members) (string, bool) {
	if _, exact := m[name]; exact {
		return name, true
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		plain := plainKey(key)
		if !s.has(key) && (plain == plainKey(name) || otherKeys[plain] == name) {
			return key, true
		}
	}
	return "", false
}

func (s shape) has(key string) bool {
	return slices.ContainsFunc(s.fields, func(field shape) bool { return field.name == key })
}

// plainKey is a word without its letter case and separators.
func plainKey(key string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
}

// distinctMembers refuses a key that has two values, of which a decoder would silently keep the last.
func distinctMembers(raw json.RawMessage) (members, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	m := members{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		key, _ := token.(string) // in an object, it is one
		if earlier, twice := m[key]; twice && !bytes.Equal(earlier, value) {
			return nil, fmt.Errorf("an object has the key %q twice, with different values", key)
		}
		m[key] = value
	}
	return m, nil
}

// impliedSeverity is that of a finding that gives none: the highest under another key or in a tag before its title.
// Such a word may mean something else, so it never lowers the default. A key of the task type's own is not read.
func impliedSeverity(finding members, own []run.FieldSpec) run.Severity {
	highest := run.Medium
	for key, value := range finding {
		var written string
		_ = json.Unmarshal(value, &written) // only a text can name one
		isOwn := slices.ContainsFunc(own, func(field run.FieldSpec) bool { return field.Name == key })
		if key == "title" {
			written = strings.Trim(severityTag.FindString(written), "[]():* ")
		} else if isOwn || !slices.Contains(severityKeys, plainKey(key)) {
			continue
		}
		severity := run.Severity(plainKey(written))
		if slices.Contains(run.Severities, severity) && severity.Rank() > highest.Rank() {
			highest = severity
		}
	}
	return highest
}
