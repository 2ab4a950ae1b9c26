package provider

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

// toolServerTimeout is how long a CLI is set to wait for synod's tool, where a command may have to wait for another.
const toolServerTimeout = 2 * MaxCommandTime

// userSettings is a CLI's own settings file, most of which synod passes on unread.
// Its methods take dotted paths, such as "security.auth", and leave the receiver as it is.
type userSettings map[string]json.RawMessage

// readUserSettings takes a missing file for an empty one.
func readUserSettings(path string) (userSettings, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return userSettings{}, nil
	}
	if err != nil {
		return nil, err
	}
	return parseUserSettings(path, data)
}

// parseUserSettings allows comments and trailing commas.
func parseUserSettings(source string, data []byte) (userSettings, error) {
	settings := userSettings{}
	content := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if content == "" {
		return settings, nil
	}
	standard, err := hujson.Standardize([]byte(content + "\n")) // a last line's comment needs its end
	if err == nil {
		err = json.Unmarshal(standard, &settings)
	}
	if err != nil {
		return nil, fault.New("%s does not hold a JSON object: %w", source, err).Next("correct %s", source)
	}
	return settings, nil
}

// section is the object under a key, or nil if there is none.
func (s userSettings) section(key string) userSettings {
	var inner userSettings
	if json.Unmarshal(s[key], &inner) != nil {
		return nil
	}
	return inner
}

func (s userSettings) get(path string) json.RawMessage {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return s.section(key).get(rest)
	}
	return s[key]
}

// settingAt is the zero value if the setting is missing or has another type.
func settingAt[T any](s userSettings, path string) T {
	var value, zero T
	if json.Unmarshal(s.get(path), &value) != nil {
		return zero
	}
	return value
}

// with sets a value, or removes it if that is nil.
func (s userSettings) with(path string, value json.RawMessage) userSettings {
	if value == nil && s.get(path) == nil {
		return s
	}
	changed := userSettings{}
	maps.Copy(changed, s)
	key, rest, nested := strings.Cut(path, ".")
	switch {
	case nested:
		changed[key] = rawJSON(s.section(key).with(rest, value))
	case value == nil:
		delete(changed, key)
	default:
		changed[key] = value
	}
	return changed
}

func (s userSettings) only(paths ...string) userSettings {
	kept := userSettings{}
	for _, path := range paths {
		kept = kept.with(path, s.get(path))
	}
	return kept
}

func (s userSettings) without(paths ...string) userSettings {
	for _, path := range paths {
		s = s.with(path, nil)
	}
	return s
}

// overlaid merges objects at every depth. Any other value of over replaces that of s.
func (s userSettings) overlaid(over userSettings) userSettings {
	merged := userSettings{}
	maps.Copy(merged, s)
	for key, value := range over {
		ours, theirs := s.section(key), over.section(key)
		if ours != nil && theirs != nil {
			value = rawJSON(ours.overlaid(theirs))
		}
		merged[key] = value
	}
	return merged
}

// rawJSON is for strings, and for structs, slices and maps of what JSON can hold, all of which always encode.
func rawJSON[T any](value T) json.RawMessage {
	data, _ := store.Encode(value)
	return data
}

// insideJSONString is a text as it stands between the quotes of a JSON string.
func insideJSONString(text string) string {
	quoted := strings.TrimSpace(string(rawJSON(text)))
	return quoted[1 : len(quoted)-1]
}
