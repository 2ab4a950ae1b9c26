package prompt

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// documentedFields lists the paths in the tables of docs/templates.md, without their first dot.
func documentedFields(t *testing.T) []string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/templates.md")
	require.NoError(t, err)
	var paths []string
	for _, row := range regexp.MustCompile("(?m)^\\| `\\.([\\w.]+)").FindAllSubmatch(page, -1) {
		paths = append(paths, string(row[1]))
	}
	require.NotEmpty(t, paths)
	return paths
}

// member is the type of a field, or of a method's result, looking through lists and pointers.
func member(of reflect.Type, name string) (reflect.Type, bool) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if method, found := of.MethodByName(name); found {
		return method.Type.Out(0), true
	}
	if of.Kind() != reflect.Struct {
		return nil, false
	}
	field, found := of.FieldByName(name)
	return field.Type, found && field.IsExported()
}

func TestEveryDocumentedFieldExists(t *testing.T) {
	for _, root := range []reflect.Type{reflect.TypeFor[Data](), reflect.TypeFor[view]()} {
		for _, path := range documentedFields(t) {
			current := root
			for name := range strings.SplitSeq(path, ".") {
				next, found := member(current, name)
				require.True(t, found, "%s has no .%s", root, path)
				current = next
			}
		}
	}
}

func TestEveryTopLevelFieldIsDocumented(t *testing.T) {
	documented := documentedFields(t)
	data := reflect.TypeFor[Data]()
	for _, field := range reflect.VisibleFields(data) {
		if field.Name != "Docket" { // it is only the container of some of the others
			require.Contains(t, documented, field.Name)
		}
	}
	for i := range data.NumMethod() {
		require.Contains(t, documented, data.Method(i).Name)
	}
}
