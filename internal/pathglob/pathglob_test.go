package pathglob_test

import (
	"os"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

func TestAGlobNamesAFileOrAFolderAboveIt(t *testing.T) {
	for glob, want := range map[string]bool{
		".": true, "src": true, "./src/": true, "s*": true, "src/**": true, "**/*.go": true, "src/[id]/a.go": true,
		"sr": false, "*.go": false, "a.go": false, "src/*.go": false,
	} {
		require.Equal(t, want, pathglob.Matches([]string{glob}, "src/[id]/a.go"), glob)
	}
	require.False(t, pathglob.Matches([]string{"."}, ""))
}

func TestGlobsThatCannotMeet(t *testing.T) {
	for _, pair := range [][2]string{{"*.go", "*.md"}, {"a/**", "ab/**"}, {"a.go", "**/*.md"}, {"{a,b}/*", "c/*"}, {"src/a*.go", "src/b*.go"}, {"*.go", "docs/**"}} {
		_, _, found := pathglob.Overlapping(pair[:1], pair[1:])
		require.False(t, found, pair)
	}
}

func TestGlobsThatNameOneFileOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "ab", "b.go"}), 1, 3).Draw(t, "file")
		blur := func() string {
			parts := make([]string, len(file))
			for i, name := range file {
				parts[i] = rapid.SampledFrom([]string{name, "*", "**", name[:1] + "*", "?" + name[1:], "[a-c]" + name[1:], "{z," + name + "}"}).Draw(t, "part")
			}
			return strings.Join(parts, "/")
		}
		a, b := blur(), blur()
		require.True(t, doublestar.MatchUnvalidated(a, strings.Join(file, "/")))
		_, _, found := pathglob.Overlapping([]string{a}, []string{b})
		require.True(t, found, "%s and %s", a, b)
	})
}
