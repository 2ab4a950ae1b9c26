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
	sources, err := sourcesOf(home, project, shell, effective.Withheld.String() != "")
	if err != nil {
		return nil, err
	}
	var origins []Origin
	list := func(values map[string]string, source func(key string) string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			name := key[strings.LastIndex(key, ".")+1:]
			hidden := secret.In(append(slices.Clone(shell), name+"="+values[key])...)
			origins = append(origins, Origin{key, hidden.Text(values[key]), source(key)})
		}
	}
	list(flatten(effective.spelledOut()), func(key string) string { return cmp.Or(sources[key], "default") })
	withheld := flatten(Config{Privileged: effective.Withheld})
	maps.DeleteFunc(withheld, func(_, value string) bool { return value == "" })
	list(withheld, func(string) string { return ProjectPath(File) + ", ignored until `synod trust`" })
	return origins, nil
}

// sourcesOf maps each key that is set to the strongest file or variable that sets it.
func sourcesOf(home store.Home, project Project, shell proc.Environment, untrusted bool) (map[string]string, error) {
	ownText, err := ReadText(home.ConfigFile, FileLimit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	theirText, err := project.Read(File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var own, theirs Config
	if err := decode(ownText.Text, &own); err != nil {
		return nil, err
	}
	if err := decode(theirText, &theirs); err != nil {
		return nil, err
	}
	if untrusted {
		theirs.Privileged = Privileged{}
	}
	sources := map[string]string{}
	claim := func(source string, layer Config) {
		for key, value := range flatten(layer) {
			if value != "" {
				sources[key] = source
			}
		}
	}
	claim(home.ConfigFile, own)
	claim(ProjectPath(File), theirs)
	for i, setting := range new(Config).AllSettings() {
		var layer Config // with this one variable set
		value := shell.Get(setting.Variable())
		if value != "" && layer.AllSettings()[i].Set(value) == nil {
			claim(setting.Variable(), layer)
		}
	}
	return sources, nil
}

// spelledOut fills in the defaults that apply where a setting is empty.
func (c Config) spelledOut() Config {
	c.Sandbox.Value = cmp.Or(c.Sandbox.Value, SandboxAuto)
	c.Temporal.Value = cmp.Or(c.Temporal.Value, TemporalEmbedded)
	limits := c.LimitsByRole()
	for role, own := range c.Limits.byRole() {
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
			switch {
			case v.IsNil():
				values[key] = ""
			case v.Elem().Kind() == reflect.Bool: // false is a value here, and not "unset"
				values[key] = fmt.Sprint(v.Elem())
			default:
				walk(key, v.Elem())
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
			values[key] = ""
			if !v.IsZero() {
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
