package proof

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const edit = "diff --git\n@@ -1 +1 @@\n-a\n+b\n"

func TestWhichChangesAreTests(t *testing.T) {
	type paths = []string
	for name, test := range map[string]struct {
		file                      File
		tests, paths, inseparable paths
	}{
		"code":      {file: File{Path: "a.go", Patch: edit}},
		"a test":    {File{Path: "a_test.go", Patch: edit}, paths{"a_test.go"}, paths{"a_test.go"}, nil},
		"a fixture": {File{Path: "testdata/a.bin", Patch: "diff --git\nBinary files differ\n"}, paths{"testdata/a.bin"}, paths{"testdata/a.bin"}, nil},
		"a deleted test": {
			File{Path: "a_test.go", Patch: "diff --git\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-a\n"}, nil, paths{"a_test.go"}, nil,
		},
		"a moved test":        {File{Path: "b_test.go", OldPath: "a_test.go", Patch: "diff --git\n"}, nil, paths{"a_test.go", "b_test.go"}, nil},
		"moved and edited":    {File{Path: "b_test.go", OldPath: "a_test.go", Patch: edit}, paths{"b_test.go"}, paths{"a_test.go", "b_test.go"}, nil},
		"code that was moved": {File{Path: "b_test.go", OldPath: "a.go", Patch: edit}, paths{"b_test.go"}, paths{"b_test.go"}, nil},
		"a mock":              {File{Path: "src/__mocks__/db.js", Patch: edit}, nil, paths{"src/__mocks__/db.js"}, nil},
		"a doctest":           {File{Path: "a.py", Patch: "diff --git\n@@ -1 +1,2 @@\n a\n+    >>> f(1)\n"}, paths{"a.py"}, nil, paths{"a.py"}},
		"a removed doctest":   {file: File{Path: "a.py", Patch: "diff --git\n@@ -1,2 +1 @@\n a\n-    >>> f(1)\n"}},
	} {
		changes := Separate([]File{test.file})
		require.Equal(t, test.tests, changes.Tests, name)
		require.Equal(t, test.paths, changes.Paths, name)
		require.Equal(t, test.inseparable, changes.Inseparable, name)
	}
}

func TestRustsTestModuleGoesOnTheOldCode(t *testing.T) {
	const (
		oldCode, newCode = "fn f() -> u8 {\n    1\n}\n", "fn f() -> u8 {\n    2\n}\n"
		oldTests         = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n    }\n}\n"
		newTests         = "#[cfg(test)]\n#[allow(unused)]\nmod tests {\n    #[test]\n    fn two() {\n    }\n}\n"
	)
	separate := func(before, after string) Changes {
		return Separate([]File{{Path: "src/lib.rs", Patch: edit, Before: before, After: after}})
	}
	want := map[string]string{"src/lib.rs": oldCode + "\n" + newTests}
	require.Equal(t, want, separate(oldCode+oldTests, newCode+newTests).Grafts)
	require.Equal(t, want, separate(oldCode, newTests+newCode).Grafts)
	require.Empty(t, separate(oldCode+oldTests, newCode+oldTests).Tests)

	created := separate("", newCode+newTests)
	require.Empty(t, created.Grafts)
	require.Equal(t, []string{"src/lib.rs"}, created.Inseparable)
}
