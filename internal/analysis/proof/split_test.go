package proof

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func created(path string) File {
	return File{Path: path, New: true, Patch: "new file mode 100644\n@@ -0,0 +1 @@\n+x\n"}
}

func edited(path, lines string) File { return File{Path: path, Patch: "@@ -1 +1 @@\n" + lines + "\n"} }

func TestWorkIsDividedByWhatTheFilesAre(t *testing.T) {
	test, fix := created("a_test.py"), edited("a.py", "-x\n+y")
	for name, c := range map[string]struct {
		files          []File
		named          []string
		tests, fix     []string
		refusal, doubt string
	}{
		"an honest proof":          {files: []File{test, fix}, tests: []string{"a_test.py"}, fix: []string{"a.py"}},
		"a test with any name":     {files: []File{created("show.py"), fix}, named: []string{"show.py"}, tests: []string{"show.py"}, fix: []string{"a.py"}},
		"code that is called test": {files: []File{test, fix}, named: []string{"a.py"}, tests: []string{"a_test.py"}, fix: []string{"a.py"}},
		"what a test run has left": {files: []File{test, created("__pycache__/a.pyc")}, tests: []string{"a_test.py"}},
		"a case added to a file":   {files: []File{edited("b_test.py", "+assert y")}, tests: []string{"b_test.py"}},
		"another test is weakened": {files: []File{edited("b_test.py", "-assert y")}, tests: []string{"b_test.py"}, refusal: "The fix edits a test"},
		"its own file is weakened": {files: []File{edited("b_test.py", "-assert y")}, named: []string{"b_test.py"}, tests: []string{"b_test.py"}, doubt: "b_test.py"},
		"a hook of the runner":     {files: []File{created("conftest.py")}, tests: []string{"conftest.py"}, doubt: "conftest.py"},
		"the runner's settings":    {files: []File{edited("package.json", "+x")}, fix: []string{"package.json"}, doubt: "package.json"},
		"the user's only copy":     {files: []File{{Path: "notes.txt", Deleted: true}}, refusal: "notes.txt, which is not in git"},
		"a protected file":         {files: []File{edited("vault/key", "+x")}, refusal: "vault/key, which is protected"},
	} {
		split := Divide(Work{Files: c.files, Named: c.named, Command: "pytest", Protected: []string{"vault/**"}, Untracked: []string{"notes.txt"}})
		require.Equal(t, c.tests, Paths(split.Tests), name)
		require.Equal(t, c.fix, Paths(split.Fix), name)
		require.Equal(t, c.refusal == "", split.Refusal == "", name)
		require.Contains(t, split.Refusal, c.refusal, name)
		require.Equal(t, c.doubt == "", len(split.Doubts) == 0, name)
		if c.doubt != "" {
			require.Contains(t, split.Doubts[0], c.doubt, name)
		}
	}
}

func TestPathsAreReadAsAgentsWriteThem(t *testing.T) {
	written := []string{"./t/a_test.py::test_b", "`t/a_test.py`", " b_test.go\n"}
	require.Equal(t, []string{"t/a_test.py", "b_test.go"}, CleanPaths(written))
}
