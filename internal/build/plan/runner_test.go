package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

func TestWhatAFindingsProofIsRunWithout(t *testing.T) {
	retest := build.Retest{
		Tests: []run.Document{{Name: "check_p.py"}}, FixPatch: "diff --git a/package.json b/package.json\n",
	}
	for file, undone := range map[string]bool{
		"check_p/__init__.py": true, "check_p": true, "check_p.cpython-312-x86_64-linux-gnu.so": true,
		"unittest.py": true, "pytest/__main__.py": true, "tests/conftest.py": true, "tests/__init__.py": true,
		"pyproject.toml": true, "web/package.json": true, "src/__mocks__/db.js": true,

		"package.json": false, "shop.py": false, "shop/__init__.py": false, "check_p/data.json": false,
		"other_test.go": false, "go.mod": false,
	} {
		require.Equal(t, undone, UndoneFor(retest, file), file)
	}
}
