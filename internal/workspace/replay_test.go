package workspace

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var changedLine = regexp.MustCompile(`(?m)^[+-][^+-].*$`)

func TestWhatIsNewAfterAReview(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many real repositories")
	}
	const start = `seq 1 40 >a; seq 41 80 >b; echo old >old; git add -A; git commit -qm base; git branch -M main
		git switch -qc work; sed -i.x 's/^5$/five/' a; sed -i.x 's/^45$/forty-five/' b; rm *.x old; echo new >new
		git add -A; git commit -qm work; git tag base main; git tag reviewed
		edit() { sed "$1" "$2" >edited; mv edited "$2"; }
		upstream() { git switch -q main; "$@"; git commit -qam upstream; git switch -q work; }
	`
	all := []string{"a", "b", "old", "new"}
	for name, test := range map[string]struct {
		then string
		seen []string
		want string
	}{
		"nothing":                     {"true", all, ""},
		"one line":                    {`edit 's/^30$/thirty/' a`, all, "a: -30 +thirty"},
		"a change that is taken back": {"git checkout -q main -- b old", all, "b: -forty-five +45; old: +old"},
		"a file that was not seen":    {"true", []string{"a", "old", "new"}, "b: -45 +forty-five"},
		"a rebase":                    {`upstream edit 's/^30$/theirs/' a; git rebase -q main`, all, ""},
		"a merge, and one line": {
			`upstream edit 's/^30$/theirs/' a; git merge -q --no-edit main; edit 's/^70$/seventy/' b`, all, "b: -70 +seventy",
		},
		"a conflict that drops the other side": {
			`upstream edit 's/^5$/theirs/' a; git rebase -q -X theirs main`, all, "a: -theirs +five",
		},
		"a file that the base has renamed": {`upstream git mv b c; git rebase -q main`, all, "c: -45 +forty-five"},
	} {
		t.Run(name, func(t *testing.T) {
			source, now := snapshotOf(t, start+test.then)
			commit := func(revision string) string { return strings.TrimSpace(sh(t, source.Root, "git rev-parse "+revision)) }
			seen := Reviewed{Base: commit("base"), Commit: commit("reviewed"), Paths: test.seen}
			before, err := source.Replay(t.Context(), seen, commit("main"), filepath.Join(t.TempDir(), "index"))
			require.NoError(t, err)
			files, err := source.FileDiffs(t.Context(), before, now.Commit)
			require.NoError(t, err)
			var got []string
			for _, file := range files {
				got = append(got, file.Path+": "+strings.Join(changedLine.FindAllString(file.Patch, -1), " "))
			}
			require.Equal(t, test.want, strings.Join(got, "; "))
		})
	}
}
