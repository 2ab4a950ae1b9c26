package secret

import (
	"slices"
	"strings"
)

// ReferencePrefix starts what stands for a secret in a stored command.
const ReferencePrefix = "{{synod-secret:"

var (
	reference  = pattern(`\{\{synod-secret:([\w./:-]+)\}\}`)
	notInNames = pattern(`[^\w./:-]`)
)

func referenceName(name string) string { return notInNames().ReplaceAllString(name, "_") }

// Reference is the text that stands for the secret in a command.
func (s Secret) Reference() string { return ReferencePrefix + s.Name + "}}" }

// References lists the names of the secrets that a command refers to.
func References(command string) []string {
	var names []string
	for _, match := range reference().FindAllStringSubmatch(command, -1) {
		names = append(names, match[1])
	}
	return names
}

// Named returns the latest secret of a name.
func (m Mask) Named(name string) (Secret, bool) {
	for _, s := range slices.Backward(m) {
		if s.Name == name {
			return s, true
		}
	}
	return Secret{}, false
}

// Conceal replaces each secret in a command with a reference, so that Reveal gives back the very same bytes.
// It returns the secrets that it has referred to. For bytes that no name of the mask stands for,
// such as an escaped secret or one of the unnamed, it asks newName.
func (m Mask) Conceal(command string, unnamed Mask, newName func(Value) string) (string, Mask) {
	existing := reference().FindAllStringIndex(command, -1)
	var spans []span
	for _, h := range slices.Concat(m, unnamed).search([]byte(command)) {
		if !slices.ContainsFunc(existing, func(r []int) bool { return h.from < r[1] && r[0] < h.to }) {
			spans = append(spans, h.span)
		}
	}
	var concealed strings.Builder
	var used Mask
	copied := 0
	for _, s := range joinLines(command, merge(spans)) {
		value := Value(command[s.from:s.to])
		found, named := m.withValue(value)
		if !named {
			found = Secret{Name: newName(value), Value: value}
			if i := slices.IndexFunc(unnamed, func(u Secret) bool { return u.Value == value }); i >= 0 {
				found.Before, found.After = unnamed[i].Before, unnamed[i].After
			}
		}
		used = append(used, found)
		concealed.WriteString(command[copied:s.from] + found.Reference())
		copied = s.to
	}
	return concealed.String() + command[copied:], used
}

// withValue finds a secret whose name stands for the value now.
func (m Mask) withValue(value Value) (Secret, bool) {
	for _, s := range m {
		if s.Value != value {
			continue
		}
		if latest, _ := m.Named(s.Name); latest.Value == value {
			return s, true
		}
	}
	return Secret{}, false
}

// joinLines makes one span of the lines of a secret.
func joinLines(text string, spans []span) []span {
	var joined []span
	for _, s := range spans {
		last := len(joined) - 1
		if last >= 0 && joined[last].to < s.from && consistsOf(text[joined[last].to:s.from], "\r\n") {
			joined[last].to = s.to
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// Reveal fills in a command's references, and names those for which the mask has no value.
func (m Mask) Reveal(command string) (revealed string, missing []string) {
	if !strings.Contains(command, ReferencePrefix) {
		return command, nil
	}
	revealed = reference().ReplaceAllStringFunc(command, func(written string) string {
		name := References(written)[0]
		s, found := m.Named(name)
		if !found {
			missing = append(missing, name)
		}
		return string(s.Value)
	})
	return revealed, missing
}
