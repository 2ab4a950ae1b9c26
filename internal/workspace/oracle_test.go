package workspace

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// oracleBase has files that are tracked in spite of ignore rules, links, a mode, and converted line ends and encodings.
const oracleBase = `
	mkdir -p src/deep lib; echo s > src/s.txt; echo u > src/Util.js; echo p > src/deep/p.txt; echo j > lib/j.jar
	printf 'x\r\n' > run.bat; echo w | iconv -t UTF-16 > w.ps1; ln -s a link; echo e > tool; chmod +x tool; git add lib
	printf '*.bat text eol=crlf\n*.ps1 text working-tree-encoding=UTF-16\n' > .gitattributes
	echo '*.jar' >> .gitignore; echo '*.tmp' >> .git/info/exclude; git add -A; git commit -qm more
`

var (
	oraclePaths = []string{
		"a", "d", "d/b", "src", "src/s.txt", "src/Util.js", "src/util.js", "src/deep", "src/deep/p.txt", "lib", "lib/j.jar",
		"core/j.jar", "new", "new/n.txt", "n.log", "out/o.txt", "x.tmp", "link", "tool", "run.bat", "ü :*", ":colon",
	}
	// oracleSteps work on the paths $p and $q. One that does not apply fails in the same way in both checkouts.
	oracleSteps = []string{
		`room "$p"; echo $n > "$p"`,
		`test -f "$p" && ! test -L "$p" && echo $n >> "$p"`,
		`rm -rf "$p"`,
		`room "$p"; mkdir "$p"; echo $n > "$p/inner"`,
		`room "$p"; ln -s "elsewhere-$n" "$p"`,
		`test -f "$p" && ! test -L "$p" && chmod +x "$p"`,
		`test -e "$p" && mkdir -p "$(dirname "$q")" && ! test -e "$q" && git mv "./$p" "./$q"`,
		`test -e "$p" && mkdir -p "$(dirname "$q")" && ! test -e "$q" && git mv "./$p" "./$q" && echo $n >> "$q"`,
		`echo '*.log' >> .gitignore`,
		`echo 'out/' >> .gitignore`,
		`echo '!*.jar' >> .gitignore`,
		`git add --force "./$p"`,
		`git rm -rq --cached --force "./$p"`,
		`git add --all`,
		`iconv -f UTF-16 -t UTF-8 w.ps1 | sed "s/$/$n/" | iconv -t UTF-16 > w.new; mv w.new w.ps1`,
	}
)

func randomWork(random *rand.Rand) string {
	var script strings.Builder
	script.WriteString(`export GIT_LITERAL_PATHSPECS=1
		room() { d=$(dirname "$1"); while test "$d" != .; do test -d "$d" || rm -f "$d"; d=$(dirname "$d"); done
			rm -rf "$1"; mkdir -p "$(dirname "$1")"; }
	`)
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for n := range 12 {
		fmt.Fprintf(&script, "p='%s' q='%s' n=%d; (%s) || true\n", pick(oraclePaths), pick(oraclePaths), n, pick(oracleSteps))
	}
	return script.String()
}

func TestACommitHasTheTreeThatTheSameWorkGivesByHand(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each seed")
	}
	checkout, commit := buildCheckoutOf(t, oracleBase)
	source := checkout.source
	for seed := range uint64(40) {
		work := randomWork(rand.New(rand.NewPCG(seed, 0)))
		byHand := filepath.Join(t.TempDir(), "clone")
		sh(t, source.Root, "cp -a . "+byHand)
		sh(t, byHand, work)
		want := sh(t, byHand, "git add --all 2>/dev/null; git ls-tree -r $(git write-tree)")

		_, err := checkout.Restore(t.Context(), Contents{Commit: commit})
		require.NoError(t, err)
		require.Empty(t, sh(t, checkout.Work(), "git status --porcelain --ignored"))
		sh(t, checkout.Work(), work)
		report, err := checkout.Capture(t.Context(), nil)
		require.NoError(t, err, "seed %d:\n%s", seed, work)
		require.Equal(t, want, sh(t, source.Root, "git ls-tree -r "+report.Tree), "seed %d:\n%s", seed, work)
	}
}
