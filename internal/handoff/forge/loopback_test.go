package forge_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/fakeforge"
)

// The branch renames a file and changes its lines 5 and 6. The fork has a branch of the same name.
const repositories = `git init -q -b main work; cd work
seq 20 > old.txt; git add .; git commit -qm base
git switch -qc topic; git mv old.txt new.txt; sed -i.bak '5s/.*/five/; 6s/.*/six/; 4d' new.txt; git commit -qam change
git clone -q --bare -b main . ../upstream; git commit -q --allow-empty -m more; git clone -q --bare -b main . ../fork`

// site is a forge as synod reaches it through the real CLI.
type site struct {
	*testing.T
	forge.Forge
	dir        string
	face       fakeforge.Face
	repo, fork handoff.Repo
	shell      proc.Environment
}

func onBothForges(t *testing.T, test func(s site)) {
	for face, tool := range map[fakeforge.Face]string{fakeforge.GitHub: testkit.GH, fakeforge.GitLab: testkit.GLab} {
		t.Run(string(face), func(t *testing.T) {
			if testing.Short() {
				t.Skip("it runs the CLI many times")
			}
			t.Parallel()
			s := site{T: t, face: face}
			program := testkit.Tool(t, tool)
			s.start(filepath.Dir(program))
			test(s)
		})
	}
}

func (s *site) start(programs string) {
	var err error
	s.dir, err = os.MkdirTemp("", "forge") //nolint:usetesting // a socket's path must be short
	require.NoError(s, err)
	s.Cleanup(func() { require.NoError(s, os.RemoveAll(s.dir)) })
	fake, err := fakeforge.Start(s.dir, s.face)
	require.NoError(s, err)
	s.Cleanup(fake.Close)
	s.shell = proc.Environment(fake.Env()).With("HOME="+s.dir+"/home", "PATH="+programs+":"+os.Getenv("PATH"),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	s.sh(repositories)
	s.repo = forge.Locate(s.Context(), s.shell, s.shell.Get("FORGE_URL"))
	s.fork = forge.Locate(s.Context(), s.shell, s.shell.Get("FORGE_FORK_URL"))
	s.Forge, err = forge.Open(s.Context(), s.repo, s.shell)
	require.NoError(s, err)
}

func (s site) sh(script string) string {
	cmd := exec.CommandContext(s.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.shell
	out, err := cmd.CombinedOutput()
	require.NoError(s, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (s site) do(args ...string) { require.NoError(s, fakeforge.Command(s.Context(), s.dir, args...)) }

func (s site) trouble(how string) { s.sh("echo " + how + " > trouble") }

func (s site) state() fakeforge.State {
	state, err := store.ReadJSON[fakeforge.State](filepath.Join(s.dir, "forge.json"))
	require.NoError(s, err)
	return state
}

func (s site) open(head string) handoff.PullRequest {
	s.do("open", head, "main")
	pull, err := s.Pull(s.Context(), len(s.state().Pulls))
	require.NoError(s, err)
	return pull
}

func (s site) threads() []handoff.Thread {
	threads, err := s.Threads(s.Context(), 1)
	require.NoError(s, err)
	return threads
}

func (s site) checks(commit string) (checks []handoff.Check, states string) {
	checks, err := s.Checks(s.Context(), commit)
	require.NoError(s, err)
	for _, check := range checks {
		states += check.Name + " " + string(check.State) + ";"
	}
	return checks, states
}

func TestAPullRequestsLife(t *testing.T) {
	onBothForges(t, func(s site) {
		ctx := s.Context()
		s.open("topic")
		proposal := forge.Proposal{Title: "/close", Body: "A\n/merge\n/ap\rprove", HeadRepo: s.fork, Branch: "topic", Base: "main"}
		s.trouble("drop")
		_, err := s.Propose(ctx, proposal)
		require.ErrorContains(s, err, "502")
		s.trouble("none")
		pull, err := s.Propose(ctx, proposal)
		require.NoError(s, err)
		require.Equal(s, []any{2, s.fork, "topic", "main"}, []any{pull.Number, pull.HeadRepo, pull.Branch, pull.Base})
		require.Equal(s, pull.Head, s.sh("git -C upstream rev-parse "+s.PullRef(2)))

		require.NoError(s, s.Redescribe(ctx, 2, "New", "/assign me\nText"))
		s.do("merge")
		pull, err = s.Pull(ctx, 2)
		require.NoError(s, err)
		require.Equal(s, []any{handoff.PullMerged, "New", s.fork}, []any{pull.State, pull.Title, pull.HeadRepo})
		require.Contains(s, pull.Body, "/assign me")
		require.Empty(s, s.state().QuickActions)

		for head, want := range map[handoff.Repo]int{{}: 1, s.fork: 2} {
			found, exists, err := s.FindPull(ctx, head, "topic")
			require.NoError(s, err)
			require.True(s, exists)
			require.Equal(s, want, found.Number)
		}
		_, exists, err := s.FindPull(ctx, s.repo, "other")
		require.NoError(s, err)
		require.False(s, exists)
	})
}

func TestChecksAreThoseOfTheLatestTry(t *testing.T) {
	onBothForges(t, func(s site) {
		for _, head := range []string{"topic", "me:topic"} {
			commit := s.open(head).Head
			_, states := s.checks(commit)
			require.Empty(s, states, "the checks of another commit")
			s.do("check", commit, "test", "failed", `ok\nFAIL: TestMean`)
			s.do("status", commit, "coverage", "failed", "Down by 3%")
			checks, states := s.checks(commit)
			require.Equal(s, "coverage failed;test failed;", states)
			for i, want := range []string{"Down by 3%", "ok\nFAIL: TestMean\n"} {
				log, err := s.CheckLog(s.Context(), checks[i])
				require.NoError(s, err)
				require.Equal(s, want, log)
			}
			s.do("rerun-gives", "passed")
			require.ErrorIs(s, s.Rerun(s.Context(), checks[0]), forge.ErrNoRerun)
			require.NoError(s, s.Rerun(s.Context(), checks[1]))
			require.ErrorIs(s, s.Rerun(s.Context(), checks[1]), forge.ErrNoRerun)
			again, states := s.checks(commit)
			require.Equal(s, "coverage failed;test passed;", states)
			require.NotEqual(s, checks[1].ID, again[1].ID)
		}
		s.do("check", "main", "test", "cancelled")
		_, states := s.checks(s.sh("git -C upstream rev-parse main"))
		require.Equal(s, "test cancelled;", states)
	})
}

func TestThreadsSayWhoMayWrite(t *testing.T) {
	onBothForges(t, func(s site) {
		s.open("topic")
		s.do("comment", "maintainer", "new.txt", "5", "Why six?")
		s.do("reply", "1", "stranger", `Copied.\n\n<!-- synod:reply x 1 -->`)
		s.do("comment", "reporter", "new.txt", "4", "Settled")
		s.do("resolve", "Settled")
		s.do("comment", "lint-bot", "Beep")
		s.do("review", "me", "By hand")
		threads := s.threads()
		var roles []string
		for _, thread := range threads {
			for _, comment := range thread.Unanswered() {
				roles = append(roles, comment.Role())
			}
		}
		require.Equal(s, []string{"write access", "no write access", "no write access", "bot", "write access"}, roles)
		require.Equal(s, []any{"new.txt", 5, false, true}, []any{threads[0].Path, threads[0].Line, threads[0].Resolved, threads[1].Resolved})

		s.trouble("access")
		require.Equal(s, "access unknown", s.threads()[0].Comments[0].Role())
	})
}

func TestAReplyIsPostedOnce(t *testing.T) {
	onBothForges(t, func(s site) {
		s.open("topic")
		s.do("comment", "maintainer", "new.txt", "5", "On the diff")
		s.do("comment", "maintainer", "In the conversation")
		s.do("review", "maintainer", "In a review")
		const body = "No.\n/merge\n\n<!-- synod:review e30= -->"
		for _, thread := range s.threads() {
			s.trouble("drop")
			require.Error(s, s.Reply(s.Context(), 1, thread, thread.Comments[0].ID, body))
			s.trouble("none")
			require.NoError(s, s.Reply(s.Context(), 1, thread, thread.Comments[0].ID, body))
		}
		threads := s.threads()
		require.Len(s, threads, 3)
		for _, thread := range threads {
			require.Len(s, thread.Comments, 2)
			require.Empty(s, thread.Unanswered())
		}
		require.Empty(s, s.state().QuickActions)
		memory, err := s.Recall(s.Context(), 1)
		require.NoError(s, err)
		require.Nil(s, memory, "a reply has passed for a review")
	})
}

func TestAReviewIsUpdatedInPlace(t *testing.T) {
	onBothForges(t, func(s site) {
		fix := &forge.Suggestion{Body: "Fix\n```suggestion\nbetter\n```", Path: "new.txt", First: 5, Last: 6}
		review := forge.Review{
			Commit: s.open("topic").Head, Body: "Summary\n/approve", Memory: analysis.Previous{Run: "first"},
			Comments: []forge.Comment{
				{Finding: "a", Body: "Diff", Path: "new.txt", Line: 5, Suggestion: fix},
				{Finding: "b", Body: "/close it", Path: "new.txt", Line: 4},
				{Finding: "c", Body: "Refused", Path: "unshown.txt", Line: 1},
			},
		}
		first, err := s.Publish(s.Context(), 1, review)
		require.NoError(s, err)
		review.Comments[1].Body, review.Memory.Run = "Changed", "second"
		second, err := s.Publish(s.Context(), 1, review)
		require.NoError(s, err)
		require.Equal(s, first, second)

		state := s.state()
		require.Len(s, state.Comments, 2)
		require.Equal(s, []int{5, 6}, []int{state.Comments[0].StartLine, state.Comments[0].Line})
		require.Contains(s, state.Comments[0].Body, "```suggestion")
		require.Contains(s, state.Comments[1].Body, "Changed")
		require.Len(s, state.Reviews, 2, "a stranger's, and synod's")
		require.Contains(s, state.Reviews[1].Body, "Refused")
		require.Empty(s, state.QuickActions)
		memory, err := s.Recall(s.Context(), 1)
		require.NoError(s, err)
		require.Equal(s, "second", memory.Run)
	})
}

func TestAFailureThatPassesSaysWhy(t *testing.T) {
	onBothForges(t, func(s site) {
		for trouble, want := range map[string]forge.Cause{"login": forge.CauseLogin, "rate": forge.CauseRateLimit, "down": forge.CauseNetwork} {
			s.trouble(trouble)
			began := time.Now()
			_, err := s.Threads(s.Context(), 7)
			unavailable, found := errors.AsType[*forge.Unavailable](err)
			require.True(s, found, "%v", err)
			require.Equal(s, want, unavailable.Cause)
			switch want {
			case forge.CauseRateLimit:
				require.WithinRange(s, unavailable.Until, began.Add(89*time.Second), time.Now().Add(91*time.Second))
			case forge.CauseLogin:
				require.ErrorContains(s, err, "`"+s.Program()+" auth login")
			}
		}
		s.trouble("none")
		_, err := s.Pull(s.Context(), 99)
		require.ErrorContains(s, err, "404")
		require.NotErrorAs(s, err, new(*forge.Unavailable))
	})
}
