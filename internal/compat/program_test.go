package compat

import (
	"testing"

	"github.com/synod/synod/internal/testkit"
)

// TestAProgramInAnotherModuleStillCompiles only vets it, since linking the Temporal server is slow.
func TestAProgramInAnotherModuleStillCompiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the Go toolchain")
	}
	forEachRelease(t, "program/main.go", func(t *testing.T, program []byte) {
		goTool := testkit.OtherModule(t, "../..", program)
		goTool("vet", ".")
	})
}
