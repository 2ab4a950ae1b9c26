package compat

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/worker"
	"github.com/synod/synod/workflows"
)

func TestProgramsKeepEveryFieldAndMethod(t *testing.T) {
	requireNames(t, "go-names.txt", slices.Concat(
		selectors("Input", reflect.TypeFor[workflows.Input]()),
		selectors("Status", reflect.TypeFor[workflows.Status]()),
		selectors("Host", reflect.TypeFor[worker.Host]()),
	))
}

func TestTemplatesKeepEveryFieldAndMethod(t *testing.T) {
	requireNames(t, "template-names.txt", selectors("", reflect.TypeFor[prompt.Data]()))
}

func requireNames(t *testing.T, file string, names []string) {
	t.Helper()
	slices.Sort(names)
	requireCurrent(t, file, []byte(strings.Join(names, "\n")+"\n"))
	forEachRelease(t, file, func(t *testing.T, pinned []byte) {
		for line := range strings.Lines(string(pinned)) {
			_, kept := slices.BinarySearch(names, strings.TrimSpace(line))
			assert.True(t, kept, "gone or changed: %s", line)
		}
	})
}

// selectors lists all that can follow path after a dot, each with its kind. Outside the module no type can be named,
// so a type may move or be renamed, and a field may move into an embedded struct.
func selectors(path string, t reflect.Type) []string {
	var names []string
	for {
		names = append(names, methods(path, t)...)
		if t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
			break
		}
		if t.Kind() != reflect.Pointer {
			path += "[]"
		}
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || !isOurs(t) {
		return names
	}
	for _, field := range reflect.VisibleFields(t) {
		if !field.IsExported() {
			continue
		}
		name := path + "." + field.Name
		names = append(names, name+" "+field.Type.Kind().String())
		if !field.Anonymous { // an embedded struct's fields are listed as those of its holder
			names = append(names, selectors(name, field.Type)...)
		}
	}
	return names
}

func methods(path string, t reflect.Type) []string {
	if !isOurs(t) {
		return nil
	}
	var names []string
	for method := range reflect.PointerTo(t).Methods() {
		var in, out []string
		for i := 1; i < method.Type.NumIn(); i++ {
			in = append(in, method.Type.In(i).Kind().String())
		}
		for result := range method.Type.Outs() {
			out = append(out, result.Kind().String())
		}
		signature := "(" + strings.Join(in, ", ") + ") " + strings.Join(out, ", ")
		names = append(names, strings.TrimSpace(path+"."+method.Name+signature))
	}
	return names
}

func isOurs(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), testkit.Module+"/") }
