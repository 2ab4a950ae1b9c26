package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.temporal.io/sdk/activity"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

// storedTypes names each type that is kept in a file or in a history, or that is sent to another program.
type storedTypes map[string]reflect.Type

func allStoredTypes() storedTypes {
	types := storedTypes{
		"answer":          reflect.TypeFor[agent.Answer](),
		"archive":         reflect.TypeFor[record.Archive](),
		"auto-review":     reflect.TypeFor[autoreview.Input](),
		"auto-review log": reflect.TypeFor[queue.Log](),
		"pending review":  reflect.TypeFor[queue.Pending](),
		"git hook":        reflect.TypeFor[githook.Installation](),
		"signal commit":   reflect.TypeFor[autoreview.Commit](),
		"call exit":       reflect.TypeFor[proc.Exit](),
		"call input":      reflect.TypeFor[agent.CallInput](),
		"call job":        reflect.TypeFor[proc.Job](),
		"call transcript": reflect.TypeFor[provider.Transcript](),
		"call writes":     reflect.TypeFor[workspace.WriteReport](),
		"command request": reflect.TypeFor[provider.CommandRequest](),
		"contract":        reflect.TypeFor[supervise.Contract](),
		"daemon":          reflect.TypeFor[daemonctl.Info](),
		"journal":         reflect.TypeFor[supervise.Journal](),
		"lease":           reflect.TypeFor[workspace.Holder](),
		"plan":            reflect.TypeFor[build.Plan](),
		"pool host":       reflect.TypeFor[pool.HostSpec](),
		"record":          reflect.TypeFor[record.Record](),
		"set-up":          reflect.TypeFor[run.SetupConfig](),
		"signal amend":    reflect.TypeFor[control.Amend](),
		"signal answer":   reflect.TypeFor[control.AnswerQuestion](),
		"signal approve":  reflect.TypeFor[control.Approve](),
		"signal bulletin": reflect.TypeFor[control.Snapshot](),
		"signal message":  reflect.TypeFor[control.Message](),
		"signal notice":   reflect.TypeFor[control.Change](),
		"signal pause":    reflect.TypeFor[control.Pause](),
		"signal reject":   reflect.TypeFor[control.Reject](),
		"signal resume":   reflect.TypeFor[control.Resume](),
		"signal reverify": reflect.TypeFor[control.Reverify](),
		"signal waive":    reflect.TypeFor[control.Waive](),
		"spec":            reflect.TypeFor[frozen.Spec](),
		"task":            reflect.TypeFor[task.Task](),
		"workflow input":  reflect.TypeFor[state.Input](),
		"workflow status": reflect.TypeFor[state.Status](),
	}
	new(activities.Activities).Register(types)
	return types
}

// localActivities are those whose arguments never enter a history.
var localActivities = []string{
	"amend", "archive", "call-input", "cluster", "docket", "freeze", "identify", "minute", "publish", "report",
}

// RegisterActivityWithOptions takes an activity's argument and result, which histories keep.
func (s storedTypes) RegisterActivityWithOptions(function any, options activity.RegisterOptions) {
	if strings.Contains(options.Name, " ") || options.Name == activities.PublishPause.Name() { // another name of one of those
		return
	}
	signature := reflect.TypeOf(function)
	if !slices.Contains(localActivities, options.Name) {
		s["activity "+options.Name+" argument"] = signature.In(1)
	}
	s["activity "+options.Name+" result"] = signature.Out(0)
}

func TestStoredJSONOpensWhole(t *testing.T) {
	const file = "stored.json"
	types := allStoredTypes()
	requireCurrent(t, file, samples(t, types))
	forEachRelease(t, file, func(t *testing.T, pinned []byte) {
		for name, stored := range gjson.ParseBytes(pinned).Map() {
			require.Contains(t, types, name)
			value := reflect.New(types[name]).Interface()
			require.NoError(t, json.Unmarshal([]byte(stored.Raw), value), name)
			written, err := json.Marshal(value)
			require.NoError(t, err)
			assertKept(t, name, stored, gjson.ParseBytes(written))
		}
	})
}

// assertKept allows for keys that have been added since.
func assertKept(t *testing.T, path string, stored, written gjson.Result) {
	t.Helper()
	if !stored.IsObject() && !stored.IsArray() {
		assert.Equal(t, stored.Raw, written.Raw, path)
		return
	}
	for key, value := range stored.ForEach {
		assertKept(t, path+"."+key.String(), value, written.Get(gjson.Escape(key.String())))
	}
}

// samples is a JSON object with a line for each type, in which every field has a value.
func samples(t *testing.T, types storedTypes) []byte {
	t.Helper()
	var lines [][]byte
	for _, name := range slices.Sorted(maps.Keys(types)) {
		value := reflect.New(types[name]).Elem()
		fill(value)
		data, err := json.Marshal(value.Interface())
		require.NoError(t, err, name)
		lines = append(lines, fmt.Appendf(nil, "%q: %s", name, gjson.GetBytes(data, `@pretty:{"sortKeys":true}|@ugly`).Raw))
	}
	return fmt.Appendf(nil, "{\n%s\n}\n", bytes.Join(lines, []byte(",\n")))
}

func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(0, 0).UTC()))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte("1"))
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.CanFloat():
		v.SetFloat(1.5)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("x")
	default:
		fillParts(v)
	}
}

func fillParts(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}
