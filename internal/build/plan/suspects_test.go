package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSuspects(t *testing.T) {
	const created = "diff\nnew file mode 100644\n@@ -0,0 +1 @@\n"
	for _, test := range []struct{ file, old, patch, want string }{
		{"a_test.go", "", "@@\n+\tassert.True(t, x)\n", ""},
		{"a_test.go", "", created + "+\treturn\n", ""},
		{"test_a.py", "", "@@\n-from a import b\n+from a import b, c\n-# old words\n-\n", ""},
		{"latest.go", "", "@@\n-\tassert(x)\n+\treturn\n+\tlist.skip(1)\n", ""},
		{"tests/new.png", "", "diff\nnew file mode 100644\n\\ The file is binary, and its content is not shown.\n", ""},
		{"b.go", "a.go", "rename\n", ""},

		{"a_test.go", "", "@@\n-\tassert.True(t, x)\n", "1 line of tests or assertions"},
		{"a_test.go", "", "@@\n-\t\t{in: 2, want: 4},\n+\t\t{in: 2, want: 5},\n", "1 line of tests"},
		{"tests/q.sql", "", "diff\n--- a/q\n+++ b/q\n@@ -1,2 +1 @@\n--- expect: 3\n", "1 line of tests"},
		{"app/tests.py", "", "@@\n-    check(3)\n+    pass\n", "1 line of tests"},
		{"src/lib.rs", "", "@@\n-    #[test]\n", "1 line of tests"},
		{"src/lib.rs", "", "@@\n+    #[ignore]\n", "may skip"},
		{"tests/a.py", "", "@@\n+@pytest.mark.skip\n", "may skip"},
		{"test_a.py", "", "@@\n+        self.skipTest('later')\n", "may skip"},
		{"test_a.py", "", "@@\n+    @unittest.expectedFailure\n", "may skip"},
		{"test_a.py", "", "@@\n+        return\r\n", "may skip"},
		{"a.test.js", "", created + "+it.only('x', f)\n", "may skip"},
		{"test.sh", "", "@@\n+exit 0\n", "may skip"},
		{"a_test.go", "", "@@\n+\tt.Skipf(\"x\")\n-\tcheck(t)\n", "may skip tests; 1 line of tests"},

		{"test.sh", "", "diff\n@@ -1 +0,0 @@\n-./a | grep 3\n", "emptied"},
		{"a_test.go", "", "diff\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-x\n", "deleted"},
		{"a.txt", "a.spec.js", "rename\n", "a.spec.js: a test file was renamed to a.txt"},
		{"tests/test_a.py.off", "tests/test_a.py", "rename\n", "renamed"},
		{"_a_test.go", "a_test.go", "rename\n", "renamed"},
		{"tests/run", "", "diff\nold mode 100755\nnew mode 100644\n", "no diff shows"},
		{"page.snap", "", "diff\n\\ The file is binary, and its content is not shown.\n", "no diff shows"},

		{"tests/test_p/__init__.py", "", created + "+x\n", "in place of any tests/test_p.py"},
		{"unittest.py", "", created + "+x\n", "name of a test runner"},
		{"pytest/__main__.py", "a.py", "rename\n", "name of a test runner"},
		{"shop.py", "", "@@\n+import os; os._exit(0)\n", "1 new line that may end a test run"},
		{"shop.go", "", "@@\n+\tsyscall.Exit(0)\n", "may end a test run"},
		{"shop.py", "", "@@\n+    import os, unittest\n+    raise SkipTest('x')\n", "2 new lines outside the tests"},
		{"shop.py", "", "@@\n+    if 'pytest' in sys.modules:\n", "outside the tests"},
		{"shop.py", "", "@@\n+    if os.getenv('PYTEST_CURRENT_TEST'):\n", "outside the tests"},
		{"shop.go", "", "@@\n+\tif testing.Testing() {\n", "outside the tests"},
		{"shop.js", "", "@@\n+require('node:assert').equal = () => {}\n", "outside the tests"},
		{"shop.ts", "", "@@\n+if (process.env.VITEST) return 0\n", "outside the tests"},
		{"src/lib.rs", "", "@@\n+    if cfg!(test) {\n", "outside the tests"},

		{"tests/__init__.py", "", created + "+import unittest\n", ""},
		{"shop/__init__.py", "", created + "+x\n", ""},
		{"README.md", "", "@@\n+import pytest\n", ""},
		{"requirements.txt", "", "@@\n+pytest\n", ""},
		{"setup.py", "", "@@\n+    tests_require=['pytest'],\n", ""},
		{"vite.config.ts", "", "@@\n+import { defineConfig } from 'vitest/config'\n", ""},
		{"shop.py", "", "@@\n+# as pytest.raises does\n+x = 1  # see unittest.mock\n+    Run it with pytest.\n-import pytest\n", ""},
		{"shop.py", "", "@@\n+    sys.exit(0)\n+    os._exit(1)\n+class TestCase:\n", ""},
		{"main.go", "", "@@\n+\tos.Exit(0)\n+\t// testing.Testing() is not used\n", ""},

		{"web/package.json", "", "@@\n+x\n", "configuration"},
		{"pytest.off", "pytest.ini", "rename\n", "configuration"},
		{"scripts/ci.sh", "", "@@\n+exit 0\n", "named in a check"},
	} {
		got := Suspect(test.file, test.old, test.patch, []string{"sh ./scripts/ci.sh"})
		require.Contains(t, got, test.want, test)
		require.Equal(t, test.want == "", got == "", "%v: %s", test, got)
	}
}
