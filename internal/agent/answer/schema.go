// Package answer says what an agent's answer must look like, and reads one.
package answer

import (
	"bytes"
	"encoding/json"
	"slices"
)

type jsonType string

const (
	typeObject  jsonType = "object"
	typeArray   jsonType = "array"
	typeString  jsonType = "string"
	typeInteger jsonType = "integer"
	typeBoolean jsonType = "boolean"
	typeNull    jsonType = "null"
)

// shape is one description of a value, from which both dialects of its JSON Schema are written.
type shape struct {
	name     string
	about    string
	required bool
	kind     jsonType
	choices  []string
	items    *shape
	// loose lets a text be given as a list of texts, and the reverse.
	loose bool
	// fields keep their order, since a model writes them in it: reasons come before verdicts.
	fields []shape
}

func str(name, about string) shape { return shape{name: name, about: about, kind: typeString} }

func choice(name, about string, choices ...string) shape {
	return shape{name: name, about: about, kind: typeString, choices: choices}
}

func list(name, about string, items shape) shape {
	return shape{name: name, about: about, kind: typeArray, items: new(must(items))}
}

func loosely(s shape) shape {
	s.loose = true
	return s
}

func object(fields ...shape) shape { return shape{kind: typeObject, fields: fields} }

func must(s shape) shape {
	s.required = true
	return s
}

// dialect is a way of writing a shape as JSON Schema.
type dialect bool

const (
	// lenient is what synod holds an answer to: what is optional may be missing or null, and unknown keys pass.
	lenient dialect = false
	// strict is the subset that OpenAI's API takes: every key is required, and there are no others.
	strict dialect = true
)

type schema struct {
	Type        json.RawMessage `json:"type"`
	Description string          `json:"description,omitempty"`
	Enum        []*string       `json:"enum,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	Properties  json.RawMessage `json:"properties,omitempty"`
	Required    []string        `json:"required,omitempty"`
	Additional  *bool           `json:"additionalProperties,omitempty"`
}

func (s shape) schema(d dialect) *schema {
	out := &schema{Type: encode(s.kind), Description: s.about}
	for _, c := range s.choices {
		out.Enum = append(out.Enum, &c)
	}
	if !s.required && d == lenient {
		out.Type = encode([]jsonType{s.kind, typeNull})
		if out.Enum != nil {
			out.Enum = append(out.Enum, new(""), nil)
		}
	}
	if s.loose && d == lenient {
		out.Type = encode([]jsonType{typeString, typeArray, typeNull})
	}
	if s.items != nil {
		out.Items = s.items.schema(d)
	}
	if s.kind != typeObject {
		return out
	}
	var properties [][]byte
	for _, field := range s.fields {
		properties = append(properties, slices.Concat(encode(field.name), []byte(":"), encode(field.schema(d))))
		if field.required || d == strict {
			out.Required = append(out.Required, field.name)
		}
	}
	out.Properties = slices.Concat([]byte("{"), bytes.Join(properties, []byte(",")), []byte("}"))
	if d == strict {
		out.Additional = new(false)
	}
	return out
}

func encode[T string | jsonType | []jsonType | *schema](value T) json.RawMessage {
	data, _ := json.Marshal(value) // none of these types can fail
	return data
}
