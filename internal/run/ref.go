package run

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strings"
)

// Ref names a file in the run's folder together with the content that it must have.
type Ref struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// Document is a frozen text and the name under which agents know it.
type Document struct {
	Name string `json:"name"`
	File Ref    `json:"file"`
}

// MaxInlineInputs is how much of the inputs a prompt holds whole. The agent reads the others from files.
const MaxInlineInputs = 100 << 10

// Digest is the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digester gives the Digest of what is written to it.
type Digester struct{ hash.Hash }

// NewDigester starts with nothing written.
func NewDigester() Digester { return Digester{sha256.New()} }

func (d Digester) String() string { return hex.EncodeToString(d.Sum(nil)) }

// ShortDigest makes an id of eight characters from its parts.
func ShortDigest(parts ...string) string {
	return Digest([]byte(strings.Join(parts, "\x00")))[:8]
}
