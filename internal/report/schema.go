package report

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/synod/synod/internal/store"
)

// JSONSchema returns the JSON Schema of a run, which is made from the record's types on first use.
// schema_rules.go says what the types cannot.
var JSONSchema = sync.OnceValue(func() []byte {
	data, err := store.Encode(runSchema())
	if err != nil {
		panic(err) // the schema depends on no input, so any test finds this
	}
	return data
})

func runSchema() *jsonschema.Schema {
	schema := infer(reflect.TypeFor[extendedRecord]())
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.ID = "urn:synod:run:1"
	schema.Title = "A synod run, version 1"
	schema.Description = "Later releases may add keys within this version."
	schema.Properties["schemaVersion"] = &jsonschema.Schema{Const: new(any(1))}
	schema.Defs = map[string]*jsonschema.Schema{}
	for t, name := range definitions {
		schema.Defs[name] = infer(t)
	}
	return schema
}

// infer has the library describe a type, and then applies synod's rules.
func infer(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
	}})
	if err != nil {
		panic(err) // as above
	}
	refine(schema, t, true)
	return schema
}

// refine applies the rules to the schema of t and to all below it.
// Unless strict is set, it only gives types: no key is required, and any string is allowed.
func refine(schema *jsonschema.Schema, t reflect.Type, strict bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case strict && enums[t] != nil:
		*schema = jsonschema.Schema{Enum: enums[t]}
	case schema.Items != nil:
		schema.Items = referOrRefine(schema.Items, t.Elem(), strict)
	case schema.Properties != nil:
		refineObject(schema, t, strict)
	}
}

// referOrRefine returns a reference if the type has a definition, and otherwise the refined schema.
func referOrRefine(schema *jsonschema.Schema, t reflect.Type, strict bool) *jsonschema.Schema {
	if name, defined := definitions[t]; defined && strict {
		return &jsonschema.Schema{Ref: "#/$defs/" + name}
	}
	refine(schema, t, strict)
	return schema
}

func refineObject(schema *jsonschema.Schema, t reflect.Type, strict bool) {
	inferred := schema.Required
	schema.Required = nil
	schema.AdditionalProperties = nil // later releases may add keys
	fields := fieldTypes(t)
	for _, name := range schema.PropertyOrder {
		property := schema.Properties[name]
		fieldType := fields[name]
		rule := keyRules[key{t, name}]
		alwaysWritten := slices.Contains(inferred, name)
		if strict && (rule.required || alwaysWritten && !rule.optional) {
			schema.Required = append(schema.Required, name)
		}
		if !alwaysWritten || rule.notNull || writesNilAsEmpty(fieldType) {
			forbidNull(property)
		}
		if !alwaysWritten && fieldType.Kind() == reflect.Pointer {
			fieldType = fieldType.Elem()
		}
		if strict && rule.enum != nil {
			schema.Properties[name] = &jsonschema.Schema{Enum: rule.enum}
			continue
		}
		property.Description = strings.ReplaceAll(property.Description, "'", "`") // a struct tag cannot hold a backtick
		schema.Properties[name] = referOrRefine(property, fieldType, strict && !rule.loose)
	}
}

// fieldTypes maps each JSON key of a struct to its field's type.
func fieldTypes(t reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		types[cmp.Or(name, field.Name)] = field.Type
	}
	return types
}

// writesNilAsEmpty is true of run.List and its like, which encode themselves so as never to be null.
func writesNilAsEmpty(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Implements(reflect.TypeFor[json.Marshaler]())
}

// forbidNull takes away the null that the library allows for every pointer and slice.
func forbidNull(schema *jsonschema.Schema) {
	if i := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); i >= 0 {
		schema.Type = schema.Types[i]
		schema.Types = nil
	}
}
