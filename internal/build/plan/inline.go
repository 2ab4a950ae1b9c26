package plan

import "strings"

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
