// Package prompts holds the built-in prompt templates, task types and lenses.
// A project overrides them with files of the same names under .synod/.
package prompts

import "embed"

// Files has templates/NAME.md, types/NAME/{type.toml,prompt.md} and lenses.toml.
//
//go:embed templates types lenses.toml
var Files embed.FS
