package gather

import (
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/synod/synod/internal/secret"
)

var (
	// assignment matches a line of a .env, .npmrc, INI or properties file, also one that is commented out.
	// A quoted value may have several lines.
	assignment = regexp.MustCompile(`(?m)^[\pZ\t#;]*(?:(?:export|set|declare -x)[\pZ\t]+)?` +
		`(?://\S*:)?([\w.-]+)[\pZ\t]*[=:][\pZ\t]*` +
		`("(?:[^"\\]|\\(?s:.))*"|'[^']*'|` + "`[^`]*`" + `)?(.*)$`)
	// quotedSetting matches name = "value" and the like in source code.
	quotedSetting = regexp.MustCompile(`([\w.-]+)["']?[ \t]*(?:=>|:=|[=:,])[ \t]*(?:"([^"\n]*)"|'([^'\n]*)')`)
	xmlElement    = regexp.MustCompile(`<([\w.-]+)>([^<>]+)</`)
	netrcPassword = regexp.MustCompile(`\bpassword\s+(?:"([^"]*)"|(\S+))`)
	pgpassLine    = regexp.MustCompile(`(?m)^(?:(?:[^:\\\n]|\\.)*:){4}(.+)$`)
	keyOrURL      = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [A-Z ]*-----|\w+://[^\s"'<>]+`)
	comment       = regexp.MustCompile(`\s+[#;].*`)
)

var settingsExtensions = []string{
	"", ".env", ".ini", ".cfg", ".cnf", ".conf", ".properties", ".vars", ".tfvars", ".txt",
}

// File finds the secrets in a file, which is read by the format that its name suggests.
func File(name, content string) secret.Mask {
	if strings.ContainsRune(content, 0) {
		return nil
	}
	content = strings.ReplaceAll(strings.TrimPrefix(content, "\ufeff"), "\r\n", "\n")
	base := strings.ToLower(path.Base(name))
	sensitive := secret.Suggests(name)
	documents, isDocument := decode(path.Ext(base), content)
	var m secret.Mask
	switch {
	case len(documents) > 0:
		for _, document := range documents {
			m = append(m, secret.Document(name, document, sensitive)...)
		}
		return m
	case strings.HasSuffix(base, "netrc"):
		m = passwords(name, netrcPassword, content)
	case strings.Contains(base, "pgpass"):
		m = passwords(name, pgpassLine, strings.ReplaceAll(content, `\\`, `\`))
	case sensitive && isBareValue(content):
		m = secret.Whole(name, strings.TrimSpace(content))
	case isDocument || isSettings(base): // a document that does not parse is read line by line
		m = assignments(name, content)
	}
	return addresses(name, content).With(quotedSettings(name, content)...).With(m...)
}

// decode returns no documents for a file of another format, or one that does not parse.
func decode(extension, content string) (documents []any, isDocument bool) {
	var document any
	switch extension {
	case ".json", ".jsonc":
		standard, err := hujson.Standardize([]byte(content))
		if err == nil && json.Unmarshal(standard, &document) == nil {
			documents = append(documents, document)
		}
	case ".toml":
		if toml.Unmarshal([]byte(content), &document) == nil {
			documents = append(documents, document)
		}
	case ".yaml", ".yml":
		documents = decodeYAML(content)
	default:
		return nil, false
	}
	return documents, true
}

func decodeYAML(content string) []any {
	var documents []any
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return documents
		}
		if err != nil {
			return nil
		}
		documents = append(documents, plain(&node))
	}
}

// plain keeps each scalar as it was written, since a password such as 0x1f2e3d4c is no number.
func plain(node *yaml.Node) any {
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Value
	case yaml.AliasNode:
		return node.Alias.Value // empty for a mapping, which is read where it stands
	case yaml.MappingNode:
		mapping := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			mapping[pair[0].Value] = plain(pair[1])
		}
		return mapping
	case yaml.DocumentNode:
		return plain(node.Content[0])
	default:
		var items []any
		for _, item := range node.Content {
			items = append(items, plain(item))
		}
		return items
	}
}

func isSettings(base string) bool {
	isDotfile := strings.HasPrefix(base, ".") && strings.Count(base, ".") == 1
	return isDotfile || strings.Contains(base, "env.") || slices.Contains(settingsExtensions, path.Ext(base))
}

// isBareValue reports whether a file holds one value and no name. Base64 ends with = signs.
func isBareValue(content string) bool {
	return !strings.ContainsAny(strings.TrimRight(strings.TrimSpace(content), "="), "=\n")
}

func passwords(name string, pattern *regexp.Regexp, content string) secret.Mask {
	var m secret.Mask
	for _, match := range pattern.FindAllStringSubmatch(content, -1) {
		m = append(m, secret.Whole(name, strings.ReplaceAll(cmp.Or(match[1:]...), `\:`, ":"))...)
	}
	return m
}

// assignments takes each value in every way that a dialect of .env reads it. The most usual way comes last,
// since a reference stands for the last value of its name.
func assignments(name, content string) secret.Mask {
	expanded, _ := godotenv.Unmarshal(content) // it refuses the whole file for one line of another dialect
	var m secret.Mask
	for _, match := range assignment.FindAllStringSubmatch(content, -1) {
		key, quoted, rest := match[1], match[2], match[3]
		values := []string{strings.TrimSpace(rest), comment.ReplaceAllString(strings.TrimSpace(rest), "")}
		if quoted != "" {
			alone, _ := godotenv.Unmarshal("value=" + quoted)
			values = []string{quoted[1 : len(quoted)-1], alone["value"]}
		}
		if words, err := shellquote.Split(quoted + rest); err == nil && len(words) == 1 {
			values = append(values, words[0])
		}
		if !strings.Contains(rest+quoted, "$") || strings.Contains(rest+quoted, "${") { // or it would cut pa$Sword short
			values = append(values, expanded[key])
		}
		for _, value := range values {
			m = append(m, setting(name+":"+key, key, value)...)
		}
	}
	return m
}

// setting takes a value that looks random for a secret under any key, since such a file is there to hold them.
func setting(name, key, value string) secret.Mask {
	m := secret.Setting(name, key, value)
	isAddress := strings.ContainsAny(value, ":@") || strings.Count(value, ".") > 2
	if len(m) == 0 && secret.LooksRandom(value) && !isAddress {
		return secret.Whole(name, value)
	}
	return m
}

func quotedSettings(name, content string) secret.Mask {
	var m secret.Mask
	for _, match := range quotedSetting.FindAllStringSubmatch(content, -1) {
		key, value := match[1], cmp.Or(match[2], match[3])
		m = append(m, secret.Setting(name+":"+key, key, value)...)
	}
	for _, match := range xmlElement.FindAllStringSubmatch(content, -1) {
		key, value := match[1], match[2]
		m = append(m, secret.Setting(name+":"+key, key, value)...)
		m = append(m, secret.Setting(name+":"+key, key, html.UnescapeString(value))...)
	}
	return m
}

// addresses finds what any file may hold: private keys, and URLs with a login.
func addresses(name, content string) secret.Mask {
	var m secret.Mask
	for _, found := range keyOrURL.FindAllString(content, -1) {
		m = append(m, secret.Inside(name, found)...)
	}
	return m
}
