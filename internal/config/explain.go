package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// Origin is a setting's value and where that comes from.
type Origin struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Explain lists every setting as Load would leave it, and then those that wait for trust.
func Explain(home store.Home, project Project, shell proc.Environment) ([]Origin, error) {
	effective, err := Load(home, project, shell)
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	claim := func(source string, layer Config) {
		for key, value := range flatten(layer) {
			if value != "" {
				sources[key] = source
			}
		}
	}
	var own, theirs Config
	ownText, errOwn := ReadText(home.ConfigFile, FileLimit)
	theirText, errTheirs := project.Read(File)
	for _, err := range []error{errOwn, errTheirs, decode(ownText.Text, &own), decode(theirText, &theirs)} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if effective.Withheld.String() != "" {
		theirs.Privileged = Privileged{}
	}
	claim(home.ConfigFile, own)
	claim(ProjectPath(File), theirs)
	for i, setting := range new(Config).AllSettings() {
		if layer, value := new(Config), shell.Get(setting.Variable()); value != "" && layer.AllSettings()[i].Set(value) == nil {
			claim(setting.Variable(), *layer)
		}
	}
	var origins []Origin
	list := func(values map[string]string, source func(key string) string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			hidden := secret.In(append(slices.Clone(shell), key[strings.LastIndex(key, ".")+1:]+"="+values[key])...)
			origins = append(origins, Origin{key, hidden.Text(values[key]), source(key)})
		}
	}
	list(flatten(effective.spelledOut()), func(key string) string { return cmp.Or(sources[key], "default") })
	withheld := flatten(Config{Privileged: effective.Withheld})
	maps.DeleteFunc(withheld, func(_, value string) bool { return value == "" })
	list(withheld, func(string) string { return ProjectPath(File) + ", ignored until `synod trust`" })
	return origins, nil
}

// spelledOut fills in the defaults that apply where a setting is empty.
func (c Config) spelledOut() Config {
	c.Sandbox.Value, c.Temporal.Value = cmp.Or(c.Sandbox.Value, SandboxAuto), cmp.Or(c.Temporal.Value, TemporalEmbedded)
	limits := c.LimitsByRole()
	for role, own := range map[run.Role]*Limits{
		run.Worker: &c.Limits.Worker, run.Lead: &c.Limits.Lead, run.Critic: &c.Limits.Critic, run.ReportWriter: &c.Limits.ReportWriter,
		run.Executor: &c.Limits.Executor, run.Auditor: &c.Limits.Audit, run.Adviser: &c.Limits.Opinion,
	} {
		*own = Limits{Duration{limits[role].Timeout}, Duration{limits[role].Stall}}
	}
	return c
}

// flatten maps each key, as a file writes it, to its value. One that is not set is empty.
func flatten(c Config) map[string]string {
	values := map[string]string{}
	var walk func(key string, v reflect.Value)
	walk = func(key string, v reflect.Value) {
		below := func(name string) string { return strings.Trim(key+"."+name, ".") }
		switch v.Kind() {
		case reflect.Pointer:
			if values[key] = ""; !v.IsNil() {
				delete(values, key)
				walk(key, v.Elem())
				if v.Elem().Kind() == reflect.Bool {
					values[key] = fmt.Sprint(v.Elem())
				}
			}
		case reflect.Map:
			for _, name := range v.MapKeys() {
				walk(below(name.String()), v.MapIndex(name))
			}
		case reflect.Struct: // a value's own type has one field, with no name in a file
			for i := range v.NumField() {
				if name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("toml"), ","); name != "-" {
					walk(below(name), v.Field(i))
				}
			}
		default:
			if values[key] = ""; !v.IsZero() {
				values[key] = fmt.Sprint(v)
			}
			if v.Kind() == reflect.Slice && !v.IsZero() {
				values[key] = strings.ReplaceAll(fmt.Sprintf("%q", v), `" "`, `", "`)
			}
		}
	}
	walk("", reflect.ValueOf(c))
	return values
}
