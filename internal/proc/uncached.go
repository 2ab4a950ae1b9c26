package proc

import "strings"

// UncachedTests returns the variables that make a check run its tests.
// Go would reuse the result from another commit if only a subprocess reads the file that has changed.
func (e Environment) UncachedTests() []string {
	flags := e.goSetting("GOFLAGS")
	if strings.Contains(flags, "-count=") {
		return nil
	}
	return []string{"GOFLAGS=" + strings.TrimSpace(flags+" -count=1")}
}

// VerboseTests is the variable of UncachedTests, with the flag that makes `go test` name each test.
func (e Environment) VerboseTests() string {
	return "GOFLAGS=" + e.With(e.UncachedTests()...).goSetting("GOFLAGS") + " -v"
}
