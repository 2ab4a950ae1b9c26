package forge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

const glabHosts = `hosts:
  lab.example.com: {ssh_host: "ssh.lab.example.com"}
  "ported.example.com:8443": {}
  shared.example.com: {subfolder: gitlab}
`

// withGLab is a shell whose glab runs a script, and whose gh claims to know every host.
func withGLab(t *testing.T, script string) proc.Environment {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"config.yml": glabHosts, "glab": "#!/bin/sh\n" + script, "gh": "#!/bin/sh\n",
		"ssh": "#!/bin/sh\n[ $2 != work ] || echo hostname lab.example.com",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	return proc.Environment{"PATH=" + dir, "GLAB_CONFIG_DIR=" + dir}
}

func TestLocateOnGitLab(t *testing.T) {
	shell := withGLab(t, "").With("GITLAB_HOST=https://ci.example.com:444/")
	for url, host := range map[string]string{
		"https://gitlab.com/12/sub/n.git":            "gitlab.com",
		"ssh://git@altssh.gitlab.com:443/12/sub/n":   "gitlab.com",
		"git@gitlab.com:12/sub/n.git":                "gitlab.com",
		"https://lab.example.com:8443/12/sub/n":      "lab.example.com",
		"git@ssh.lab.example.com:12/sub/n":           "lab.example.com",
		"work:12/sub/n":                              "lab.example.com",
		"https://ported.example.com:8443/12/sub/n":   "ported.example.com:8443",
		"ssh://git@ported.example.com:2222/12/sub/n": "ported.example.com:8443",
		"https://shared.example.com/gitlab/12/sub/n": "shared.example.com",
		"https://u:p@ci.example.com:444/12/sub/n":    "ci.example.com:444",
	} {
		repo := Locate(t.Context(), shell, url)
		require.Equal(t, handoff.Repo{Host: host, Owner: "12/sub", Name: "n"}, repo, url)
		site, err := Open(t.Context(), repo, shell)
		require.NoError(t, err)
		require.Equal(t, "glab", site.Program(), url)
	}
}

func TestATokenAloneMakesNoHostAGitLab(t *testing.T) {
	shell := withGLab(t, "").With("GITLAB_TOKEN=t")
	_, err := Open(t.Context(), Locate(t.Context(), shell, "https://other.example.com/a/b/c"), shell)
	require.ErrorContains(t, err, "no host that gh or glab knows")
	require.Contains(t, fault.NextStep(err), "glab auth login --hostname other.example.com")
}

func TestATokenGoesOnlyToItsOwnHost(t *testing.T) {
	shell := withGLab(t, `echo "{\"title\": \"$GITLAB_HOST $GITLAB_TOKEN\"}"`).With("GITLAB_TOKEN=t", "GITLAB_HOST=http://ci.example.com")
	for host, want := range map[string]string{"ci.example.com": "http://ci.example.com t", "gitlab.com": "gitlab.com "} {
		site, err := Open(t.Context(), handoff.Repo{Host: host}, shell)
		require.NoError(t, err)
		issue, err := site.Issue(t.Context(), 1)
		require.NoError(t, err)
		require.Equal(t, want, issue.Title)
	}
}

func TestOnlyWhatLooksLikeAQuickActionIsEscaped(t *testing.T) {
	require.Equal(t, "\\/merge\n\\/CLOSE now\n \\/label ~x\n// code\n/usr/bin\na /b", inert("/merge\r\n/CLOSE now\n /label ~x\n// code\n/usr/bin\na /b"))
}

func TestASuggestionOnGitLab(t *testing.T) {
	nested := &Suggestion{Body: "/close\n````suggestion\n```suggestion\n````\n", First: 3, Last: 5}
	require.Equal(t, "/close\n````suggestion:-2+0\n```suggestion\n````", nested.forGitLab().Body)
	require.Nil(t, (&Suggestion{Body: "```suggestion\n/merge\n```"}).forGitLab(), "escaping would change the code")
}

func statesOf(t *testing.T, site Forge) string {
	t.Helper()
	checks, err := site.Checks(t.Context(), "c1")
	require.NoError(t, err)
	var states []string
	for _, check := range checks {
		states = append(states, check.Name+" "+string(check.State))
	}
	return strings.Join(states, ", ")
}

func TestPipelinesThatTheirJobsDoNotExplain(t *testing.T) {
	const pipelines = `*pipelines?sha*) echo '[{"id":1,"project_id":9,"status":"success"},{"id":2,"project_id":9,"status":"failed"}]';;
*/1/jobs) echo '[{"name":"superseded","status":"failed"}]';;
`
	for branches, want := range map[string]string{
		``: "pipeline failed",
		`*/2/jobs) echo '[{"name":"a","status":"failed","allow_failure":true},{"name":"b","status":"manual"}]';;`: "a skipped, b skipped, pipeline failed",
		`*/2/jobs) echo '[{"name":"a","status":"failed","failure_reason":"runner_system_failure"}]';;`:            "a cancelled",
		`*/2/bridges) echo '[{"name":"sub","status":"failed","downstream_pipeline":{"id":3,"project_id":9}}]';;
*/3/jobs) echo '[{"name":"a","status":"failed"}][{"name":"b","status":"created"}]';;`: "sub failed, sub / a failed, sub / b pending",
	} {
		shell := withGLab(t, "case \"$*\" in\n"+pipelines+branches+"\n*) echo '[]';;\nesac")
		site, err := Open(t.Context(), handoff.Repo{Host: "gitlab.com"}, shell)
		require.NoError(t, err)
		require.Equal(t, want, statesOf(t, site))
	}
}
