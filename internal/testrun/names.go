package testrun

// MaxRead is how much of a long output's end is worth giving to Read.
const MaxRead = 8 << 20

// OwnName is the test's name without its file, class or groups, which runners print in several ways.
func (f Failure) OwnName() string { return lastPart(lastPart(f.Test, nesting), "::") }

// SameTest reports whether two failures are of one test. Their files may be in different checkouts.
func (f Failure) SameTest(other Failure) bool {
	return f.OwnName() == other.OwnName() && f.Package == other.Package
}
