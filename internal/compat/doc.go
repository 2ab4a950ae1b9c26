// Package compat has only tests. They pin what a release has frozen: the JSON that it stored, and the names that
// users' programs and templates rely on.
//
// Each folder in testdata but one was written by a release, and never changes. The folder "current" is the code as it
// stands: `go test ./internal/compat -update` writes it again, and a release's folder starts as a copy of it.
package compat
