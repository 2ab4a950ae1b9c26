// Package secret keeps the values of secret environment variables out of what synod stores and shows.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
)

var (
	telling = strings.Fields("KEY APIKEY TOKEN AUTHTOKEN SECRET SECRETS PASSWORD PASSWD PASS PASSPHRASE PGPASSWORD CREDENTIAL CREDENTIALS AUTH AUTHORIZATION PAT COOKIE")
	// A variable that ends like this says where a secret is, or how it is used.
	harmless = strings.Fields("FILE PATH DIR URL ID SOCK NAME TYPE METHOD")
)

// Mask hides secrets behind as many stars as they have bytes, so that offsets and JSON stay as they are.
type Mask []value

type value struct {
	name  string
	bytes []byte
}

// In finds the secrets among NAME=value pairs: by the variable's name, or as the password of a URL.
func In(env ...string) (m Mask) {
	for _, pair := range env {
		name, content, _ := strings.Cut(pair, "=")
		words := strings.Split(strings.ToUpper(name), "_")
		if slices.ContainsFunc(words, func(w string) bool { return slices.Contains(telling, w) }) &&
			!slices.Contains(harmless, words[len(words)-1]) && !strings.HasPrefix(name, "GIT_CONFIG_KEY") && !isPath(content) {
			m.add(name, content)
		}
		if _, rest, isURL := strings.Cut(content, "://"); isURL {
			if login, _, found := strings.Cut(rest, "@"); found && !strings.Contains(login, "/") {
				_, password, _ := strings.Cut(login, ":")
				m.add(name, password)
			}
		}
	}
	slices.SortFunc(m, func(a, b value) int { return cmp.Compare(len(b.bytes), len(a.bytes)) }) // one may be part of another
	return m
}

func isPath(content string) bool {
	_, err := os.Stat(content)
	return err == nil && strings.HasPrefix(content, "/")
}

// add passes over what could as well be a word or a number, whose masking would garble every text.
func (m *Mask) add(name, secret string) {
	const shortest, longestWord = 8, 15
	only := func(characters string) bool { return strings.Trim(secret, characters) == "" }
	if len(secret) < shortest || only("0123456789") || len(secret) <= longestWord && only("abcdefghijklmnopqrstuvwxyz") {
		return
	}
	*m = append(*m, value{name, []byte(secret)})
	for _, html := range []bool{true, false} { // as it stands in a JSON string
		var quoted bytes.Buffer
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(html)
		_ = encoder.Encode(secret)
		if escaped := quoted.Bytes()[1 : quoted.Len()-2]; !bytes.Equal(escaped, (*m)[len(*m)-1].bytes) {
			*m = append(*m, value{name, escaped})
		}
	}
}

// Find names a variable whose secret is in data, if there is one.
func (m Mask) Find(data []byte) (name string, found bool) {
	for _, v := range m {
		if bytes.Contains(data, v.bytes) {
			return v.name, true
		}
	}
	return "", false
}

// Hide returns data without the secrets.
func (m Mask) Hide(data []byte) []byte {
	for _, v := range m {
		if bytes.Contains(data, v.bytes) {
			data = bytes.ReplaceAll(data, v.bytes, bytes.Repeat([]byte{'*'}, len(v.bytes)))
		}
	}
	return data
}

// Text is Hide for a string.
func (m Mask) Text(s string) string { return string(m.Hide([]byte(s))) }

// Within hides the secrets in every text of a value that JSON can hold.
func Within[T any](m Mask, value *T) error {
	if len(m) == 0 {
		return nil
	}
	data, err := json.Marshal(value)
	if _, found := m.Find(data); err != nil || !found {
		return err
	}
	var hidden T
	err = json.Unmarshal(m.Hide(data), &hidden)
	*value = hidden
	return err
}

// Scrub hides the secrets that a growing file has got since an offset, in place, and returns the next offset.
func (m Mask) Scrub(path string, offset int64) int64 {
	if len(m) == 0 {
		return offset
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return offset
	}
	defer file.Close()
	const stretch = 1 << 20
	info, err := file.Stat()
	for overlap := int64(len(m[0].bytes)); err == nil && offset < info.Size(); {
		from := max(offset-overlap, 0) // a secret may have been written in two parts
		data := make([]byte, min(info.Size(), offset+stretch)-from)
		if _, err = io.ReadFull(io.NewSectionReader(file, from, int64(len(data))), data); err != nil {
			break
		}
		if _, found := m.Find(data); found {
			_, err = file.WriteAt(m.Hide(data), from)
		}
		offset = from + int64(len(data))
	}
	return offset
}
