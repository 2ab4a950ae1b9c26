package intake

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/workspace"
)

// intentAfter runs a script on a repository whose branch main has one commit, and returns the intent of a review
// against main, without the ids of the commits.
func intentAfter(t *testing.T, script string, request Request, known ...secret.Secret) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	const start = `git init -qb main; git config user.name test; git config user.email test@example.com
		say() { git commit -q --allow-empty -m "$1"; }; say 'In the base'; `
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", start+script)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	request.Source, err = workspace.Discover(t.Context(), cmd.Dir)
	require.NoError(t, err)

	revision := request.At
	if revision == "" {
		revision = "HEAD"
	}
	head, _ := request.Source.Lookup(t.Context(), revision)
	base, baseName, err := request.Source.Base(t.Context(), "main", head)
	require.NoError(t, err)
	spec := &frozen.Spec{Snapshot: run.Snapshot{Head: head}, Change: &run.Change{Base: base, BaseName: baseName}}
	d := &draft{Request: request, spec: spec, secrets: &gather.Secrets{Known: known}}
	require.NoError(t, d.takeIntent(t.Context()))
	return regexp.MustCompile(`Commit \w{10}:\n`).ReplaceAllString(spec.Intent, "> ")
}

func TestTheIntentIsTheBranchAndTheMessagesOfTheChange(t *testing.T) {
	const work = `git switch -qc retry; say "$(printf 'First\n\nWhy, in \033[31mred.\n\nCo-Authored-By: A Model <m@example.com>')"
		git switch -q main; say 'Later in the base'; git switch -q retry; git merge -q --no-edit main; say Second; `
	const messages = "> First\n\nWhy, in red.\n\n> Second"
	for name, test := range map[string]struct {
		script  string
		request Request
		want    string
	}{
		"the working tree": {work, Request{}, "Branch: retry\n\n" + messages},
		"another branch":   {work + "git switch -qc other main", Request{At: "retry"}, "Branch: retry\n\n" + messages},
		"a commit":         {work, Request{At: "retry~0"}, messages},
		"a pull request":   {work, Request{At: "retry~0", PullBranch: "theirs"}, "Branch: theirs\n\n" + messages},
		"no commit yet":    {"git switch -qc retry", Request{}, "Branch: retry"},
		"the base itself":  {"", Request{}, ""},
	} {
		require.Equal(t, test.want, intentAfter(t, test.script, test.request), name)
	}
}

func TestTheIntentIsBounded(t *testing.T) {
	intent := intentAfter(t, `git switch -q --detach; for n in 1 2 3 4 5 6 7; do say "Number $n $(printf %9000d 0)"; done`, Request{})
	require.Less(t, len(intent), maxIntentBytes)
	require.True(t, strings.HasPrefix(intent, "Not shown: 2 earlier commits.\n\n> Number 3 "), "%.60s", intent)
	require.Contains(t, intent, "…\n\n> Number 7 ")
}

func TestASecretIsMaskedWhereTheIntentIsClipped(t *testing.T) {
	const token = "tok3n-of-great-value"
	message := strings.Repeat("x", maxMessageLength-12) + " " + token
	intent := intentAfter(t, "git switch -q --detach; say '"+message+"'", Request{}, secret.Secret{Name: "TOKEN", Value: token})
	require.True(t, strings.HasSuffix(intent, "x **********…"), intent[len(intent)-30:])
}
