package main

import (
	"context"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/synod/synod/internal/testkit/fakeforge"
)

// forge [github|gitlab] starts a forge in the world, and points the real gh or glab at it.
// forge COMMAND... changes that forge; fakeforge.Usage lists the commands.
func serveForge(ts *testscript.TestScript, _ bool, args []string) {
	dir := string(worldOf(ts))
	face := fakeforge.GitHub
	if len(args) > 0 {
		face = fakeforge.Face(args[0])
	}
	if face != fakeforge.GitHub && face != fakeforge.GitLab {
		ts.Check(fakeforge.Command(context.Background(), dir, args...))
		return
	}
	forge, err := fakeforge.Start(dir, face)
	ts.Check(err)
	ts.Defer(forge.Close)
	for _, pair := range forge.Env() {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
}

func (w world) serveForge() (stop func()) {
	return must(fakeforge.Start(string(w), fakeforge.GitHub)).Close
}
