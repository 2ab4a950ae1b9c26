package secret

import (
	"bytes"
	"encoding/json"
	"sort"
)

// literal is what stands between the quotes of a string in JSON.
type literal struct {
	span
	isKey bool
}

// literalsOf lists the strings of a JSON object, array or string. It reports false for any other text.
func literalsOf(data []byte) ([]literal, bool) {
	start := bytes.TrimSpace(data)
	if len(start) == 0 || !bytes.ContainsAny(start[:1], `{["`) || !json.Valid(data) {
		return nil, false
	}
	var literals []literal
	for at := 0; at < len(data); at++ {
		if data[at] != '"' {
			continue
		}
		from := at + 1
		for at = from; data[at] != '"'; at++ {
			if data[at] == '\\' {
				at++
			}
		}
		rest := bytes.TrimLeft(data[at+1:], " \t\r\n")
		literals = append(literals, literal{span{from, at}, bytes.HasPrefix(rest, []byte(":"))})
	}
	return literals, true
}

// keepJSON narrows sorted spans to the insides of strings, where data or a line of it is JSON.
func keepJSON(data []byte, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	literals, isJSON := literalsOf(data)
	if isJSON {
		return insideStrings(data, literals, spans)
	}
	var kept []span
	for len(spans) > 0 {
		line := lineAround(data, spans[0].from)
		count := sort.Search(len(spans), func(i int) bool { return spans[i].from >= line.to })
		literals, isJSON = literalsOf(data[line.from:line.to])
		if isJSON {
			kept = append(kept, insideStrings(data, shifted(literals, line.from), spans[:count])...)
		} else {
			kept = append(kept, spans[:count]...)
		}
		spans = spans[count:]
	}
	return kept
}

// lineAround includes the line's break.
func lineAround(data []byte, at int) span {
	line := span{bytes.LastIndexByte(data[:at], '\n') + 1, len(data)}
	length := bytes.IndexByte(data[at:], '\n')
	if length >= 0 {
		line.to = at + length + 1
	}
	return line
}

func shifted(literals []literal, by int) []literal {
	for i := range literals {
		literals[i].from += by
		literals[i].to += by
	}
	return literals
}

// insideStrings leaves out the keys that are plain words too, since a program reads the JSON by them.
func insideStrings(data []byte, literals []literal, spans []span) []span {
	var inside []span
	for _, s := range spans {
		first := sort.Search(len(literals), func(i int) bool { return literals[i].to > s.from })
		for _, l := range literals[first:] {
			if l.from >= s.to {
				break
			}
			if !l.isKey || !isIdentifier(string(data[l.from:l.to])) {
				inside = append(inside, span{max(s.from, l.from), min(s.to, l.to)})
			}
		}
	}
	return inside
}
