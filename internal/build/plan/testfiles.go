package plan

import (
	"strings"

	"github.com/synod/synod/internal/pathglob"
)

var testSupport = []string{
	"**/conftest.py", "**/pytest.ini", "**/{jest,vitest}.{config,setup}.*", "**/setupTests.*", "**/__mocks__/**",
}

// SupportsTests reports whether a file is one that only a test runner loads, such as its configuration or a mock.
func SupportsTests(file string) bool { return pathglob.Matches(testSupport, file) }

// AddsTest reports whether a patch adds a line of a test that is kept beside the code, such as a doctest.
func AddsTest(patch string) bool {
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		if line[0] == '+' && declaresTest.MatchString(line[1:]) {
			return true
		}
	}
	return false
}
