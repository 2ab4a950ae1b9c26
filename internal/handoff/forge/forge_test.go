package forge

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	const ssh = `case $2 in office|*-work) echo hostname github.com;; *corp*) echo hostname 10.0.0.1;; *) echo "hostname $2";; esac`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ssh"), []byte("#!/bin/sh\n"+ssh), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gh"), []byte("#!/bin/sh\n[ $4 = git.corp.example ]"), 0o700))
	shell := proc.Environment{"PATH=" + dir}
	public := handoff.Repo{Host: "github.com", Owner: "o", Name: "n.js"}
	for address, want := range map[string]handoff.Repo{
		"https://github.com/o/n.js":              public,
		"https://user:pw@github.com/o/n.js.git/": public,
		"git@github.com:o/n.js.git":              public,
		"ssh://git@git.example.com:2222/o/n":     {Host: "git.example.com", Owner: "o", Name: "n"},
		"https://gitlab.com/group/sub/n":         {Host: "gitlab.com", Owner: "group/sub", Name: "n"},
		"/srv/git/n.git":                         {},
		"../o/n":                                 {},
		"mirrors/o/n":                            {},
		"git@office:o/n.js.git":                  public,
		"ssh://office/o/n.js":                    public,
		"git@github.com-work:o/n.js":             public,
		"ssh://git@ssh.github.com:443/o/n.js":    public,
		"https://office/o/n.js":                  {},
		"git@elsewhere:o/n":                      {},
		"git@git.corp.example:o/n":               {Host: "git.corp.example", Owner: "o", Name: "n"},
		"hub:n.js https://github.com/o/n.js":     public,
		"https://github.com/o/n.js https://mirror.example.com/o/n.js": public,
	} {
		require.Equal(t, want, Locate(t.Context(), shell, strings.Fields(address)...), address)
	}
}

// fakeGH opens a repository through a gh that runs these branches of a shell case on its arguments.
// Whatever else is sent succeeds, and sent returns the log of it.
func fakeGH(t *testing.T, branches string) (g Forge, sent func() string) {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	script := "#!/bin/sh\ncase \"$*\" in\n" + branches + `
*--method*) IFS= read -r body; printf '%s\n' "$5 $8 $body" >> "$LOG"; echo '{"html_url":"new"}';;
esac
`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gh"), []byte(script), 0o700))
	repo := handoff.Repo{Host: publicHost, Owner: "o", Name: "n"}
	g, err := Open(t.Context(), repo, proc.Environment{"PATH=" + dir, "LOG=" + log})
	require.NoError(t, err)
	return g, func() string {
		data, _ := os.ReadFile(log) // nothing may have been sent
		return string(data)
	}
}

func TestAPullRequestIsOpenedOnlyOnce(t *testing.T) {
	g, sent := fakeGH(t, `*head=o%3Aopen*) echo '{"html_url":"existing","head":{"ref":"open"}}';;`)
	pull, err := g.Propose(t.Context(), Proposal{Branch: "open"})
	require.NoError(t, err)
	require.Equal(t, "existing", pull.URL)
	require.Empty(t, sent())

	pull, err = g.Propose(t.Context(), Proposal{Title: "T", Body: "B", Branch: "fresh", Base: "main"})
	require.NoError(t, err)
	require.Equal(t, "new", pull.URL)
	require.Equal(t, `POST repos/o/n/pulls {"title":"T","body":"B","head":"o:fresh","base":"main"}`+"\n", sent())
}

func TestOnlySynodsOwnReviewIsRecalledAndUpdated(t *testing.T) {
	review := func(id int64, login, runID string) string {
		body := strings.TrimSpace(remember(analysis.Previous{Run: runID}))
		return fmt.Sprintf(`{"id":%d,"body":%q,"user":{"login":%q}}`, id, body, login)
	}
	g, sent := fakeGH(t, `*reviews?per_page*) echo '`+review(1, "other", "copied")+review(2, "me", "own")+`';;
*" user") echo '{"login":"me"}';;`)
	memory, err := g.Recall(t.Context(), 7)
	require.NoError(t, err)
	require.Equal(t, "own", memory.Run)

	_, err = g.Publish(t.Context(), 7, Review{Comments: []Comment{{Finding: "placed", Line: 3}, {Finding: "unplaced"}}})
	require.NoError(t, err)
	require.Regexp(t, `^POST repos/o/n/pulls/7/comments .*finding placed.*\nPUT repos/o/n/pulls/7/reviews/2 .*\n$`, sent())
}

func TestAnAppsTokenKnowsItsOwnReview(t *testing.T) {
	review := func(login string) string {
		return fmt.Sprintf(`{"id":1,"body":%q,"user":{"login":%q}}`, strings.TrimSpace(remember(analysis.Previous{Run: login})), login)
	}
	for viewer, want := range map[string]string{
		"echo 'helper[bot]'": "helper[bot]", "echo helper": "helper[bot]", "exit 1": "github-actions[bot]",
	} {
		g, _ := fakeGH(t, `*reviews?per_page*) echo '`+review("helper")+review("github-actions[bot]")+review("helper[bot]")+`';;
*" user") echo 'gh: Forbidden (HTTP 403)' >&2; exit 1;;
*graphql*) `+viewer+`;;`)
		memory, err := g.Recall(t.Context(), 7)
		require.NoError(t, err)
		require.Equal(t, want, memory.Run)
	}
}

func TestARefusedCommentGoesIntoTheBody(t *testing.T) {
	const refusingHuge = `*POST*) IFS= read -r body
case $body in *huge.go*) echo 'gh: No (HTTP 422)' >&2; exit 1;; esac
printf '%s\n' "$5 $8 $body" >> "$LOG"; echo '{}';;`
	oncePosted := strings.Replace(ownEarlierReview(), "echo", `[ ! -e "$LOG" ] || echo`, 1)
	for branches, first := range map[string]string{oncePosted: `POST \S+/reviews .*"comments":\[\]}\n`, ownEarlierReview(): ""} {
		g, sent := fakeGH(t, atHead+branches+refusingHuge)
		link, err := g.Publish(t.Context(), 7, Review{Body: "Summary", Comments: []Comment{
			{Finding: "a", Body: "Refused", Path: "huge.go", Line: 1}, {Finding: "b", Body: "Placed", Path: "b.go", Line: 1},
		}})
		require.NoError(t, err)
		require.Equal(t, "new", link)
		require.Regexp(t, "^"+first+`POST \S+/comments {"body":"Placed.*\nPUT .*"Summary\\n\\nRefused\\n\\n\S+ synod:review.*\n$`, sent())
	}
}

func TestRefusedCommentsThatDoNotFitAreStillNamed(t *testing.T) {
	long := Comment{Body: strings.Repeat("x", 100), Brief: "a title"}
	require.Equal(t, "Body\n\n- a title\n- a title", withRefused("Body", []Comment{long, long}, 150))
	require.Equal(t, "Body\n\n- a title\n- The run's own report has 1 more.", withRefused("Body", []Comment{long, long}, 20))
}

func TestAPendingReviewIsNamedAsTheLikelyCause(t *testing.T) {
	g, _ := fakeGH(t, `*POST*) echo 'gh: No (HTTP 422)' >&2; exit 1;;`)
	_, err := g.Publish(t.Context(), 7, Review{Comments: []Comment{{Line: 1}}})
	require.ErrorContains(t, err, "pending")
}

func TestAMissingLoginSaysWhatToDo(t *testing.T) {
	g, _ := fakeGH(t, `*) exit 4;;`)
	_, err := g.Issue(t.Context(), 1)
	require.ErrorContains(t, err, "run `gh auth login`")
}

func TestAMemoryThatIsTooLargeKeepsItsFirstFindings(t *testing.T) {
	var memory analysis.Previous
	for _, id := range []string{"a", "b", "c", "d"} {
		statement := run.Statement{ID: id, Detail: strings.Repeat("x", 10_000)}
		memory.Findings = append(memory.Findings, analysis.Earlier{Statement: statement})
	}
	data, err := base64.StdEncoding.DecodeString(memoryMark.FindStringSubmatch(remember(memory))[1])
	require.NoError(t, err)
	var kept analysis.Previous
	require.NoError(t, json.Unmarshal(data, &kept))
	require.Len(t, kept.Findings, 2)
	require.Equal(t, "a", kept.Findings[0].ID)
}

func TestDismissalsLeaveRoomForOpenFindings(t *testing.T) {
	memory := analysis.Previous{Findings: []analysis.Earlier{{Statement: run.Statement{ID: "open"}, Trend: analysis.TrendOpen}}}
	for _, id := range []string{"a", "b", "c"} {
		memory.Findings = append(memory.Findings, analysis.Earlier{Statement: run.Statement{ID: id}})
		memory.Dismissed = append(memory.Dismissed, analysis.ReplyDismissal{Dismissal: analysis.Dismissal{ID: id, Detail: strings.Repeat("x", 10_000)}})
	}
	kept := recall(remember(memory))
	require.Len(t, kept.Dismissed, 1)
	require.Equal(t, []string{"open", "c"}, []string{kept.Findings[0].ID, kept.Findings[1].ID})
}

func TestTheCauseOfAFailure(t *testing.T) {
	for said, want := range map[string]Cause{
		"gh: You have exceeded a secondary rate limit. (HTTP 403)":  CauseRateLimit,
		"gh: API rate limit exceeded for user ID 1.":                CauseRateLimit,
		"error connecting to api.github.com":                        CauseNetwork,
		"Get x: dial tcp 127.0.0.1:1: connect: connection refused.": CauseNetwork,
		"oauth2: invalid_grant":                                     CauseLogin,
		"gh: Resource not accessible by integration (HTTP 403)":     "",
	} {
		g, _ := fakeGH(t, `*) echo '`+said+`' >&2; exit 1;;`)
		_, err := g.Pull(t.Context(), 7)
		unavailable, _ := errors.AsType[*Unavailable](err)
		require.Error(t, err)
		require.Equal(t, want, cmp.Or(unavailable, &Unavailable{}).Cause, said)
	}
}
