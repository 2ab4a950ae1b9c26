package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	// setting matches name=value in a query, a connection string or a list of options.
	setting = pattern(`([A-Za-z_][\w.-]*)=(?:"([^"]*)"|'([^']*)'|([^\s&;"']+))`)
	// header matches an HTTP header that may have a scheme before its credentials.
	header = pattern(`(?i)(?:^|[\s"'=])([a-z][\w-]*): *(?:(?:bearer|basic|token) +)?([^\s"']+)`)
	scheme = pattern(`^(?i)(?:bearer|basic|token) +(\S+)$`)
	// privateKey matches a key in the PEM format.
	privateKey = pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*-----`)
)

// In finds the secrets among NAME=value pairs.
func In(env ...string) Mask {
	var m Mask
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		m = append(m, Setting(name, name, value)...)
	}
	return m
}

// Setting finds the secrets in a value that is kept under a key: the value itself if the key suggests that,
// and whatever Inside finds. Their names start with name.
func Setting(name, key, value string) Mask {
	f := finder{name: name}
	f.setting(key, value)
	f.inside(value)
	return f.found
}

// Inside finds the secrets that a text shows by its form: the passwords of URLs, settings and
// HTTP headers with a telling name, private keys, and the same in JSON.
func Inside(name, text string) Mask {
	f := finder{name: name}
	f.inside(text)
	return f.found
}

// Whole takes a value for a secret, whatever it is kept under.
func Whole(name, value string) Mask {
	f := finder{name: name}
	f.add("", value, hintPassword, "", "")
	return f.found
}

// finder collects the secrets of one value.
type finder struct {
	name  string
	found Mask
}

func (f *finder) setting(key, value string) {
	h := hintOf(key)
	value = strings.TrimSpace(value)
	isURL := leadingScheme().MatchString(value)
	needsRandom := h == hintRandom || isURL
	if h == hintNone || needsRandom && !hasRandomRun(value) || isURL && strings.Contains(value, "@") {
		return
	}
	f.add(key, value, h, key+"=", "")
	if credentials := scheme().FindStringSubmatch(value); credentials != nil {
		f.add("credentials", credentials[1], h, "", "")
	}
}

func (f *finder) inside(text string) {
	if strings.Contains(text, "@") {
		f.logins(text)
	}
	if strings.Contains(text, "=") {
		f.settings(text)
	}
	if strings.Contains(text, ":") {
		for _, match := range header().FindAllStringSubmatch(text, -1) {
			f.setting(match[1], match[2])
		}
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, key := range privateKey().FindAllString(text, -1) {
			f.add("key", key, hintPassword, "", "")
		}
	}
	var document any
	if strings.HasPrefix(strings.TrimSpace(text), "{") && json.Unmarshal([]byte(text), &document) == nil {
		f.found = append(f.found, Document(f.name, document, false)...)
	}
}

func (f *finder) settings(text string) {
	for _, match := range setting().FindAllStringSubmatch(text, -1) {
		key, value := match[1], cmp.Or(match[2], match[3], match[4])
		f.setting(key, value)
		f.setting(key, percentDecoded(value))
		f.settings(value) // as in url=https://host/?token=value
	}
}

// add keeps an ordinary value only if it is a password and has a place, which is between before and after.
func (f *finder) add(part, value string, h hint, before, after string) {
	if isNoSecret(value) {
		return
	}
	if !isOrdinary(value, h) {
		f.keep(part, Secret{Value: Value(value)})
	} else if h == hintPassword && before != "" {
		f.keep(part, Secret{Value: Value(value), Before: before, After: after})
	}
	if !strings.Contains(value, "\n") || json.Valid([]byte(value)) {
		return
	}
	// A diff or a log puts something before each line.
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "-----") {
			f.add("line", line, h, "", "")
		}
	}
}

// keep gives a secret a name that no other of this value has.
func (f *finder) keep(part string, s Secret) {
	same := func(known Secret) bool { return known.Value == s.Value && known.Before == s.Before }
	if slices.ContainsFunc(f.found, same) {
		return
	}
	name := f.name
	if part != "" && !strings.HasSuffix(name, part) {
		name += "." + part
	}
	name = referenceName(name)
	s.Name = name
	for n := 2; slices.ContainsFunc(f.found, func(known Secret) bool { return known.Name == s.Name }); n++ {
		s.Name = name + "." + strconv.Itoa(n)
	}
	f.found = append(f.found, s)
}

// Document finds the secrets in decoded JSON, YAML or TOML. Below a key such as "secrets",
// or everywhere if sensitive is set, a value that looks random is one too.
func Document(name string, document any, sensitive bool) Mask {
	return walk(name, "", document, sensitive)
}

func walk(name, key string, node any, sensitive bool) (m Mask) {
	switch node := node.(type) {
	case string:
		if sensitive && LooksRandom(node) && !leadingScheme().MatchString(node) {
			m = Whole(name, node)
		}
		if key == "key" && !LooksRandom(node) { // in a document, that is mostly the name of an entry
			key = ""
		}
		return m.With(Setting(name, key, node)...)
	case []any:
		for i, item := range node {
			m = append(m, walk(name+"."+strconv.Itoa(i), key, item, sensitive)...)
		}
	case map[string]any:
		for _, child := range slices.Sorted(maps.Keys(node)) {
			childKey := child
			if entry, named := node["name"].(string); named && child == "value" { // as in Kubernetes
				childKey = entry
			}
			m = append(m, walk(name+"."+child, childKey, node[child], sensitive || Suggests(key))...)
		}
	}
	return m
}
