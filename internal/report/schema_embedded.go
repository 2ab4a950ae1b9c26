package report

import _ "embed"

// Schema is the hand-written schema, which JSONSchema replaces.
//
//go:embed run.schema.json
var Schema []byte
