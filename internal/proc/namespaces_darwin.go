package proc

import "context"

// NamespaceProblem is always nil, since no sandbox on macOS uses namespaces.
func NamespaceProblem(context.Context) error { return nil }
