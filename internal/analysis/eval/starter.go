package eval

import _ "embed" // for the starter set

//go:embed starter.jsonl
var starter string

// Starter returns the built-in set: commits of public projects, each of which its project later named as the cause of
// a bug. The descriptions and places are model-labelled.
func Starter() ([]Case, error) { return Parse("the starter set", starter) }
