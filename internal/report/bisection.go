package report

import (
	"fmt"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// debug shows the command that `synod debug` has run, and what a bisection has found.
func (d *document) debug(r *record.Record) {
	if r.Debug == nil {
		return
	}
	d.add("## The failing command", codeBlock(r.Debug.Command), inline(debugEnding(r)))
	b := r.Debug.Bisection
	if b == nil {
		return
	}
	d.add("## Bisection", inline(b.Summary()))
	if b.Diff != "" {
		d.add(codeBlock(b.Diff), "The commit's message and whole diff are in "+code(r.Dir+"/"+b.File)+".")
	}
}

func debugEnding(r *record.Record) string {
	ending := fmt.Sprintf("It exited with code %d.", r.Debug.ExitCode)
	if r.Debug.ExitCode < 0 {
		ending = "It was stopped at its limit of time or of output."
	}
	if len(r.Debug.FailedTests) > 0 {
		ending += " These tests failed: " + text.Capped(r.Debug.FailedTests, 10) + "."
	}
	return ending
}
