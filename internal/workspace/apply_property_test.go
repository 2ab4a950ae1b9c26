package workspace

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var applySeeds = flag.Int("apply-seeds", 50, "how many random trees to apply a result to")

// applyHelpers make any edit possible on any tree. None follows a link.
const applyHelpers = `
	parents() (d=.; for n in $(dirname $1 | tr / ' '); do d=$d/$n; [ -d $d -a ! -L $d ] || { rm -f $d; mkdir $d; }; done)
	free() { parents $1; rm -rf $1; }
	new() { free $1; seq -f "$2-%g" 9 > $1; }
	plain() { parents $1; [ -f $1 -a ! -L $1 ] || new $1 $2; }
	edit() { plain $1 $2; edited=$(sed "$3s/.*/$2-0/" $1); echo "$edited" > $1; }
	move() { plain $1 $3; mv $1 ../moving; free $2; mv ../moving $2; }
`

// randomEdits is a script. Each line that it writes is unique, and starts with the author.
func randomEdits(random *rand.Rand, author string, count int) string {
	names := []string{"a", "A", "d", "e", "f", "g"}
	path := func() string {
		parts := make([]string, 1+random.IntN(5)/2)
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	// %[1]s and %[2]s are paths, %[3]s is a unique word, and %[4]d a line's number.
	edits := []string{
		"new %[1]s %[3]s", "new %[1]s %[3]s", "edit %[1]s %[3]s %[4]d", "edit a %[3]s %[4]d", "edit d/b %[3]s %[4]d",
		"free %[1]s", "move %[1]s %[2]s %[3]s", "move a %[2]s %[3]s", "plain %[1]s %[3]s; chmod +x %[1]s",
		"free %[1]s; ln -s %[3]s-0 %[1]s",
	}
	if author == "user" {
		edits = append(edits,
			"new %[1]s %[3]s; echo /%[1]s >> .git/info/exclude", "new %[1]s/x %[3]s; echo /%[1]s >> .git/info/exclude",
			"new %[1]s/x.o %[3]s; echo '*.o' >> .git/info/exclude", "free %[1]s; mkdir %[1]s",
			"free %[1]s; ln -s $PWD/../outside %[1]s; echo /%[1]s >> .git/info/exclude",
			"edit %[1]s %[3]s %[4]d; git add -A", "plain %[1]s %[3]s; chmod 600 %[1]s", "plain %[1]s %[3]s; ln %[1]s ../%[3]s")
	}
	script := applyHelpers
	for i := range count {
		edit := edits[random.IntN(len(edits))]
		script += fmt.Sprintf(edit+"\n", path(), path(), fmt.Sprint(author, i), 1+random.IntN(9))
	}
	return script
}

// linesBy lists the lines and link targets that an author wrote.
func linesBy(author string, state map[string]onDisk) (lines []string) {
	pattern := regexp.MustCompile(author + `\d+-\d`)
	for _, found := range state {
		lines = append(lines, pattern.FindAllString(found.content, -1)...)
	}
	return lines
}

// mergeByHand commits the working tree in a copy, and has git merge the result there.
func (b applyBench) mergeByHand() (merged map[string]onDisk, clean bool) {
	out := b.sh(`cp -a . ../oracle; cd ../oracle; git add -A; git commit -qm mine --allow-empty; git clean -qffdx
		git -c merge.directoryRenames=false merge result >/dev/null 2>&1 && echo clean || true`)
	return diskState(b.t, filepath.Join(b.source.Root, "../oracle")), out == "clean\n"
}

func TestApplyKeepsEveryByteOrChangesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each seed")
	}
	outcomes := map[string]int{}
	for seed := range uint64(*applySeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			setup := randomEdits(random, "base", 5)
			work := randomEdits(random, "result", 1+random.IntN(4))
			mine := randomEdits(random, "user", 1+random.IntN(5))
			t.Log(strings.ReplaceAll(setup+"# work\n"+work+"# mine\n"+mine, applyHelpers, ""))
			b := newApplyBench(t, setup+"echo > kept", work)
			b.sh(mine)
			outcomes[b.checkApply(seed%2 == 0)]++
		})
	}
	t.Log(outcomes)
	if flag.Lookup("test.run").Value.String() == "" {
		require.Len(t, outcomes, 4, "the seeds no longer reach every outcome")
	}
}

func (b applyBench) checkApply(markers bool) (outcome string) {
	t := b.t
	before := diskState(t, b.source.Root)
	ignored := strings.Fields(b.sh("git ls-files --others --ignored --exclude-standard"))
	merged, clean := b.mergeByHand()
	applied := b.apply(markers)
	ofGit := slices.ContainsFunc(applied.Conflicts, func(c Conflict) bool { return c.Kind != ConflictInTheWay })
	require.False(t, clean && ofGit, "apply has a conflict that git has not")
	require.False(t, !clean && len(applied.Conflicts) == 0, "git has a conflict that apply has not")
	switch {
	case applied.Refused && clean:
		return "in the way"
	case applied.Refused:
		return "refused"
	}

	after := diskState(t, b.source.Root)
	require.Subset(t, linesBy("user", after), linesBy("user", before))
	require.Subset(t, linesBy("result", after), linesBy("result", diskState(t, b.source.Root+"/../work")))
	for path, was := range before {
		isEmpty := was.mode.IsDir() && !hasChild(before, path)
		if isEmpty || slices.Contains(ignored, path) || !was.mode.IsDir() && !slices.Contains(applied.Changed, path) {
			require.Equal(t, was, after[path], path)
		}
	}
	if !clean {
		for _, c := range applied.Conflicts {
			require.Contains(t, after[c.Path].content, "<<<<<<< your working tree")
		}
		return "marked"
	}
	for _, path := range ignored {
		delete(after, path)
		delete(merged, path)
	}
	require.Equal(t, asGitSees(merged), asGitSees(after))
	return "applied"
}

func hasChild(state map[string]onDisk, dir string) bool {
	for path := range state {
		if filepath.Dir(path) == dir {
			return true
		}
	}
	return false
}

// asGitSees keeps of each file what a tree has of it.
func asGitSees(state map[string]onDisk) map[string]onDisk {
	const ownerExecutes = 0o100
	files := map[string]onDisk{}
	for path, found := range state {
		if !found.mode.IsDir() {
			files[path] = onDisk{mode: found.mode & (fs.ModeType | ownerExecutes), content: found.content}
		}
	}
	return files
}
