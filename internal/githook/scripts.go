package githook

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// Command is the hidden subcommand that the hook starts. It takes STATE-DIR CONFIG-FILE BRANCH COMMIT.
const Command = "__post-commit"

const (
	hookName = "post-commit"
	shebang  = "#!/bin/sh\n"
	// trigger is the script in the git directory that starts synod. The hook only calls it, so a hook that is shared
	// holds no path of this machine, and does nothing in a repository that lacks the script.
	trigger = ownDir + "/" + hookName
	// call is all that a hook needs. It cannot fail, also under `set -eu`.
	call  = `sh "$(git rev-parse --git-common-dir)/` + trigger + `" "$0" </dev/null >/dev/null 2>&1 || :`
	block = "# Added by `synod install git`, and removed by `synod uninstall git`.\n" + call + "\n"
)

// chain runs the hook that was there before. That keeps its name and its depth, and gets links to its neighbours,
// since many hooks find their work through the path by which they are called.
func chain(keptDir string) string {
	return `# The hook that was here before is now in this folder:
kept="$(CDPATH='' cd -P -- "${0%/*}/.." && pwd)/"` + shellquote.Join(keptDir) + `
hooks=$(CDPATH='' cd -P -- "${0%/*}" && pwd)
[ "${0##*/}" = post-commit ] || ln -sf post-commit "$kept/${0##*/}" 2>/dev/null
for file in "$hooks"/* "$hooks"/.[!.]*; do
	link="$kept/${file##*/}"
	case $file in *.sample | */post-commit) continue ;; esac
	[ ! -e "$file" ] || [ -e "$link" ] || ln -s "../${hooks##*/}/${file##*/}" "$kept" 2>/dev/null
done
[ ! -x "$kept/post-commit" ] || "$kept/${0##*/}" "$@"
`
}

var keptLine = regexp.MustCompile(`(?m)^kept=".*&& pwd\)/"(.+)$`)

// keptDirIn is the name that chain was given, if the script has a chain.
func keptDirIn(script string) (string, bool) {
	match := keptLine.FindStringSubmatch(script)
	if match == nil {
		return "", false
	}
	words, err := shellquote.Split(match[1])
	if err != nil || len(words) != 1 {
		return "", false
	}
	return filepath.Base(words[0]), true
}

var shellShebang = regexp.MustCompile(`^#!\s*\S*/(env\s+(-S\s+)?)?(ba|da|k|z)?sh(\s[^\n]*)?\n`)

// withBlock puts the call before anything that could end the script. It reports false for another language.
func withBlock(script string) (string, bool) {
	if !strings.HasPrefix(script, "#!") {
		return block + script, !strings.Contains(script, "\x00") // git and husky hand such a file to sh
	}
	first := shellShebang.FindString(script)
	return first + block + script[len(first):], first != ""
}

// Target is the synod that a commit is reported to.
type Target struct {
	Executable string
	Home       store.Home
	// Shell lends its PATH to commits from programs that have a shorter one, such as editors.
	Shell proc.Environment
}

// triggerScript reads the branch before it detaches, since the user's next command may change it.
func (t Target) triggerScript() string {
	relative := func(dir string) bool { return !filepath.IsAbs(dir) }
	dirs := slices.DeleteFunc(filepath.SplitList(t.Shell.Get("PATH")), relative)
	path := strings.Join(append([]string{""}, dirs...), ":")
	return fmt.Sprintf(`# Written by "synod install git". The post-commit hook runs it.
case ${1##*/} in # other hooks may be links to that one
pre-* | prepare-* | *-msg | post-checkout | post-merge | post-rewrite | post-applypatch | post-index-change) exit 0 ;;
reference-transaction) exit 0 ;;
esac
branch=$(git symbolic-ref --quiet --short HEAD) || exit 0
dir=$(git rev-parse --git-dir)
[ -d "$dir/rebase-merge" ] || [ -d "$dir/rebase-apply" ] && exit 0
commit=$(git rev-parse HEAD) || exit 0
unset $(git rev-parse --local-env-vars) GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_EDITOR GIT_REFLOG_ACTION
PATH="$PATH"%s
synod=%s
[ -x "$synod" ] || synod=synod
trap '' HUP
"$synod" %s "$branch" "$commit" &
`, shellquote.Join(path), shellquote.Join(t.Executable), shellquote.Join(Command, t.Home.Dir, t.Home.ConfigFile))
}
