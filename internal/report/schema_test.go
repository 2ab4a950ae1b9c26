package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent/answer"
)

// constraints are what a schema says of the value at one path, references included.
type constraints struct {
	types, required     []string
	enum                []any
	description, format string
}

func parseSchema(t *testing.T, data []byte) (*jsonschema.Schema, map[string]constraints) {
	t.Helper()
	var root jsonschema.Schema
	require.NoError(t, json.Unmarshal(data, &root))
	paths := map[string]constraints{}
	var walk func(path string, s *jsonschema.Schema)
	walk = func(path string, s *jsonschema.Schema) {
		require.Nil(t, s.AdditionalProperties, "%s must allow further keys", path)
		if s.Ref != "" {
			walk(path, root.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")])
		}
		c := paths[path]
		if s.Type != "" {
			c.types = []string{s.Type}
		}
		c.types = append(c.types, s.Types...)
		c.required = append(c.required, s.Required...)
		c.enum = append(c.enum, s.Enum...)
		if s.Const != nil {
			c.enum = append(c.enum, *s.Const)
		}
		c.description += s.Description
		c.format += s.Format
		paths[path] = c
		for name, property := range s.Properties {
			walk(path+"."+name, property)
		}
		if s.Items != nil {
			walk(path+"[]", s.Items)
		}
	}
	walk("", &root)
	for name, definition := range root.Defs {
		walk("$defs."+name, definition)
	}
	return &root, paths
}

func TestTheSchemaKeepsAllThatWasReleased(t *testing.T) {
	data, err := os.ReadFile("testdata/released.schema.json")
	require.NoError(t, err)
	released, before := parseSchema(t, data)
	current, after := parseSchema(t, JSONSchema())
	require.Equal(t, released.Schema, current.Schema)
	require.Equal(t, released.ID, current.ID)
	require.Equal(t, released.Title, current.Title)
	for path, was := range before {
		is, kept := after[path]
		require.True(t, kept, "%s is gone", path)
		require.ElementsMatch(t, was.required, is.required, "the required keys of %s", path)
		require.ElementsMatch(t, was.types, is.types, "the types of %s", path)
		require.Equal(t, was.description, is.description, path)
		require.Equal(t, was.enum == nil, is.enum == nil, "whether %s is an enum", path)
		for _, value := range was.enum {
			require.Contains(t, is.enum, value, path)
		}
		if was.format != "" {
			require.Equal(t, was.format, is.format, path)
		}
	}
}

func TestWhatTheReleasedSchemaLeftOpenRequiresNothing(t *testing.T) {
	_, paths := parseSchema(t, JSONSchema())
	for _, path := range []string{".archives[]", ".plan.approval.graph[]", ".supervision.ruledOut[].evidence[]"} {
		require.Equal(t, constraints{types: []string{"object"}}, paths[path], path)
	}
}

func TestRecordsOfTheFirstReleaseFitTheSchema(t *testing.T) {
	files, err := filepath.Glob("testdata/released-*.run.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, answer.Validate(JSONSchema(), data), file)
	}
}

func TestEveryRuleNamesAKeyThatExists(t *testing.T) {
	for k := range keyRules {
		require.Contains(t, fieldTypes(k.owner), k.name, k.owner)
	}
}
