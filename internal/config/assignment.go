package config

import (
	"encoding"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/config/tomledit"
	"github.com/synod/synod/internal/fault"
)

// assignment is a key with its value as TOML.
type assignment struct {
	path    tomledit.Path
	literal string
}

const (
	checksKey = "checks"
	// checkCommandKey is where a check that is written as a table has its command.
	checkCommandKey = "run"
)

// wordLists are the lists that hold a command's words, so they are split as a shell would split them.
var wordLists = []string{"command", "args"}

// parseAssignment takes the value's type from Config, so the user need not write TOML.
func parseAssignment(key, value string) (assignment, error) {
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		return assignment{}, fault.Usage("the key or the value is not UTF-8").Next("give both in UTF-8")
	}
	path, kind, err := resolveKey(key)
	if err != nil {
		return assignment{}, err
	}
	a := assignment{path: path}
	a.literal, err = literalOf(kind, path[len(path)-1], value)
	if err == nil {
		_, err = a.alone()
	}
	if err != nil {
		return a, fault.Usage("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: ")).Next("give another value")
	}
	return a, nil
}

// alone is the config that has nothing but this assignment.
func (a assignment) alone() (Config, error) {
	var c Config
	err := decode(a.path.String()+" = "+a.literal, &c)
	return c, err
}

func (a assignment) needsTrust() bool {
	c, _ := a.alone() // parseAssignment has tried it
	asked := c.Privileged
	return asked.String() != "" && asked.Sandbox.Value != SandboxRequired
}

// applyTo minds that a check is either a string or a table, and loses nothing that the other form holds.
func (a assignment) applyTo(d *tomledit.Document) (string, error) {
	if a.path[0] != checksKey {
		return d.Set(a.path, a.literal)
	}
	check := a.path[:2]
	command := slices.Concat(check, tomledit.Path{checkCommandKey})
	setsCommand := len(a.path) == len(check) || slices.Equal(a.path, command)
	written, isString := d.StringAt(check)
	switch {
	case setsCommand && (isString || !d.Has(check)):
		return d.Set(check, a.literal)
	case setsCommand:
		return d.Set(command, a.literal)
	case isString:
		return d.Set(check, "{"+checkCommandKey+" = "+written+", "+a.path[2:].String()+" = "+a.literal+"}")
	default:
		return d.Set(a.path, a.literal)
	}
}

// resolveKey finds a key in Config. It also takes a flag's spelling, with dashes.
func resolveKey(key string) (tomledit.Path, reflect.Type, error) {
	path := tomledit.ParsePath(key)
	kind := reflect.TypeFor[Config]()
	for i, name := range path {
		if kind.Kind() == reflect.Map && name != "" {
			kind = kind.Elem()
			continue
		}
		path[i] = strings.ReplaceAll(name, "-", "_")
		fields := fieldsOf(kind)
		at := slices.IndexFunc(fields, func(f field) bool { return f.key == path[i] })
		if at < 0 {
			return nil, nil, fault.Usage("unknown key %q", key).Next("%s", keysUnder(path[:i], fields))
		}
		kind = fields[at].kind
	}
	isTable := kind.Kind() == reflect.Map || kind.Kind() == reflect.Struct && !readsText(kind)
	if isTable {
		return nil, nil, fault.Usage("%s is a table, and has no value of its own", path).
			Next("%s", keysUnder(path, fieldsOf(kind)))
	}
	return path, kind, nil
}

type field struct {
	key  string
	kind reflect.Type
}

func fieldsOf(table reflect.Type) []field {
	if table.Kind() != reflect.Struct {
		return nil
	}
	var fields []field
	for _, f := range reflect.VisibleFields(table) {
		key, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
		kind := f.Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		if key != "" && key != "-" {
			fields = append(fields, field{key, kind})
		}
	}
	return fields
}

func keysUnder(table tomledit.Path, fields []field) string {
	if len(table) == 0 || len(fields) == 0 {
		return "`synod config` lists the keys; one in a table is written like checks.test"
	}
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = table.String() + "." + f.key
	}
	return "choose from " + strings.Join(keys, ", ")
}

func readsText(kind reflect.Type) bool {
	return reflect.PointerTo(kind).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func literalOf(kind reflect.Type, name, value string) (string, error) {
	isNumber := kind == reflect.TypeFor[Count]() || kind == reflect.TypeFor[Interval]() ||
		kind == reflect.TypeFor[Dollars]()
	switch {
	case isNumber:
		target := reflect.New(kind).Interface().(encoding.TextUnmarshaler)
		if err := target.UnmarshalText([]byte(value)); err != nil {
			return "", err
		}
		return numberLiteral(strings.TrimPrefix(value, "$"))
	case readsText(kind), kind.Kind() == reflect.String:
		return tomledit.Quote(value), nil
	case kind.Kind() == reflect.Bool:
		var truth bool
		err := boolean(&truth)(value)
		return strconv.FormatBool(truth), err
	case kind.Kind() == reflect.Slice:
		return listLiteral(name, value)
	default:
		return numberLiteral(value)
	}
}

func numberLiteral(value string) (string, error) {
	if whole, err := strconv.ParseInt(value, 10, 64); err == nil {
		return strconv.FormatInt(whole, 10), nil
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return "", errors.New(strconv.Quote(value) + " is not a number")
	}
	return strconv.FormatFloat(number, 'g', -1, 64), nil
}

func listLiteral(name, value string) (string, error) {
	items, err := splitList(name, strings.TrimSpace(value))
	if err != nil {
		return "", err
	}
	for i, item := range items {
		items[i] = tomledit.Quote(item)
	}
	return "[" + strings.Join(items, ", ") + "]", nil
}

func splitList(name, value string) ([]string, error) {
	switch {
	case strings.HasPrefix(value, "["):
		var array struct{ Items []string }
		if toml.Unmarshal([]byte("items = "+value), &array) != nil {
			return nil, errors.New(`a list in brackets is written like ["a", "b"]`)
		}
		return array.Items, nil
	case slices.Contains(wordLists, name):
		return shellquote.Split(value)
	default:
		return splitAtCommas(value), nil
	}
}

// splitAtCommas keeps a glob such as *.{js,ts} whole.
func splitAtCommas(value string) []string {
	var items []string
	pending := ""
	for part := range strings.SplitSeq(value, ",") {
		pending += part
		if strings.Count(pending, "{") > strings.Count(pending, "}") {
			pending += ","
			continue
		}
		items = append(items, strings.TrimSpace(pending))
		pending = ""
	}
	items = append(items, strings.TrimSuffix(pending, ","))
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
