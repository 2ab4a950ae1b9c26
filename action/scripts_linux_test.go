package action_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/actions"
)

// runner is a job whose PATH has only these programs, so that no script reaches the real sudo, sysctl, apt-get or npm.
type runner struct {
	*actions.Job
	t              *testing.T
	bin, workspace string
}

func newRunner(t *testing.T, action string) runner {
	t.Helper()
	action, err := filepath.Abs(action)
	require.NoError(t, err)
	r := runner{t: t, bin: t.TempDir(), workspace: t.TempDir()}
	for name := range strings.FieldsSeq("awk bash cat chmod curl find git gzip mkdir mktemp rm sha256sum sort tar xargs") {
		require.NoError(t, os.Symlink(testkit.Program(t, name), filepath.Join(r.bin, name)))
	}
	r.Job = actions.NewJob(t, action, r.workspace, []string{"PATH=" + r.bin, "HOME=" + t.TempDir(), "BIN=" + r.bin})
	return r
}

// fake puts a script on the PATH, which also notes each call.
func (r runner) fake(name, script string) {
	script = fmt.Sprintf("#!/bin/sh\necho %s \"$@\" >> $BIN/calls\n%s\n", name, script)
	require.NoError(r.t, os.WriteFile(filepath.Join(r.bin, name), []byte(script), 0o700))
}

func (r runner) calls() string {
	calls, _ := os.ReadFile(filepath.Join(r.bin, "calls")) // there may be none
	return string(calls)
}

func (r runner) shell(script string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Env = r.workspace, r.Env
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return string(out)
}

func (r runner) passes(steps ...string) {
	r.t.Helper()
	log, code := r.Run(steps...)
	require.Zero(r.t, code, log)
}

func (r runner) fails(message string, steps ...string) {
	r.t.Helper()
	log, code := r.Run(steps...)
	require.Equal(r.t, 1, code, log)
	require.Regexp(r.t, "(?m)^::error title=synod::.*"+message, log)
}

func (r runner) binary() string { return r.Values["steps.choose.outputs.binary"] }

var installSteps = []string{"choose", "restore", "install", "save"}

func TestAReleaseIsInstalledOnlyWithItsChecksum(t *testing.T) {
	const archive = "synod_1.2.3_linux_amd64.tar.gz"
	require.Contains(t, read(t, "../.goreleaser.yaml"), `"{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"`)
	releases := newRunner(t, "..")
	releases.shell("mkdir v1.2.3; echo released > synod; tar czf v1.2.3/" + archive + " synod")
	sum := run.Digest([]byte(read(t, filepath.Join(releases.workspace, "v1.2.3", archive))))
	server := httptest.NewServer(http.FileServer(http.Dir(releases.workspace)))
	defer server.Close()

	right, wrong := sum+"  "+archive, strings.Repeat("0", 64)+"  "+archive
	for name, c := range map[string]struct{ ref, version, checksum, listed, refusal string }{
		"by the action's ref":  {ref: "v1.2.3", listed: wrong + ".sbom\n" + right},
		"by input":             {ref: "v9.9.9", version: "v1.2.3", listed: right},
		"pinned":               {ref: "v1.2.3", checksum: strings.ToUpper(sum)},
		"altered":              {ref: "v1.2.3", listed: wrong, refusal: "has the SHA-256 " + sum},
		"altered with its sum": {ref: "v1.2.3", checksum: wrong[:64], listed: right, refusal: "has the SHA-256"},
		"unlisted":             {ref: "v1.2.3", listed: sum + "  other", refusal: "does not list"},
		"missing":              {ref: "v9.9.9", refusal: "Cannot download"},
		"no version":           {version: "v1\n::warning::x", refusal: "v1%0A::warning::x'. Name a release"},
		"a sum for the source": {ref: "main", checksum: sum, refusal: "checksum is for a release"},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, store.Write(filepath.Join(releases.workspace, "v1.2.3/checksums.txt"), []byte(c.listed+"\n")))
			r := newRunner(t, "..")
			r.Values["github.action_ref"], r.Values["inputs.version"] = c.ref, c.version
			r.Values["inputs.checksum"], r.Values["inputs.releases-url"] = c.checksum, server.URL
			if c.refusal != "" {
				r.fails(c.refusal, installSteps...)
				require.NoFileExists(t, r.binary())
				return
			}
			r.passes(installSteps...)
			require.Equal(t, "released\n", read(t, r.binary()))
		})
	}
}

// The module is a small substitute for synod, whose own build takes minutes.
func TestABuildIsCachedUntilTheSourceChanges(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the Go compiler")
	}
	source, cache := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(source, "action"), os.DirFS(".")))
	write := func(name, content string) {
		require.NoError(t, store.Write(filepath.Join(source, name), []byte(content)))
	}
	write("action.yml", read(t, "../action.yml"))
	write("go.mod", "module sample\n")
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	job := func(withGo bool) runner {
		r := newRunner(t, source)
		r.Cache = cache
		r.Env = append(r.Env, "GOCACHE="+strings.TrimSpace(string(goCache)), "GOOS=windows", "GOFLAGS=-mod=vendor", "GOPROXY=off")
		if runtime.GOARCH == "arm64" {
			r.Env = append(r.Env, "RUNNER_ARCH=ARM64")
		}
		if withGo {
			require.NoError(t, os.Symlink(testkit.Program(t, "go"), filepath.Join(r.bin, "go")))
		}
		return r
	}

	write("cmd/synod/main.go", `package main; func main() { print("first") }`)
	for _, withGo := range []bool{true, false} {
		r := job(withGo)
		r.passes(installSteps...)
		require.Equal(t, "first", r.shell(r.binary()))
	}
	write("cmd/synod/main.go", `package main; func main() { print("second") }`)
	job(false).fails("go is not on the PATH", installSteps...)
}

func TestOnlyLinuxIsTaken(t *testing.T) {
	r := newRunner(t, "..")
	r.Env = append(r.Env, "RUNNER_OS=macOS")
	r.fails("needs Linux")
}

func TestAgentsAreInstalledAwayFromTheCheckout(t *testing.T) {
	r := newRunner(t, "..")
	r.fake("npm", `echo "in $PWD" >> $BIN/calls`)
	for _, bad := range []string{"", "claude nonesuch", "$(exit)", "@", "*", "none codex"} {
		r.Values["inputs.agents"] = bad
		r.fails("Choose from", "agents")
	}
	r.Values["inputs.agents"] = "none"
	r.passes("agents")
	require.Empty(t, r.calls())

	r.Values["inputs.agents"] = "codex,\ngemini"
	r.passes("agents")
	require.Regexp(t, `^npm install .*fund @openai/codex@[\d.]+ @google/gemini-cli@[\d.]+\nin `+r.Temp, r.calls())
}

func TestUserNamespacesAreAllowedOnlyOnAHostedRunner(t *testing.T) {
	const setting = "kernel.apparmor_restrict_unprivileged_userns"
	ubuntu := func(environment string) runner {
		r := newRunner(t, "..")
		r.Env = append(r.Env, "RUNNER_ENVIRONMENT="+environment)
		r.fake("sudo", `shift; "$@"`)
		r.fake("sysctl", `case $2 in `+setting+`) echo 1 ;; `+setting+`=0) : > $BIN/allowed ;; *) exit 255 ;; esac`)
		r.fake("packaged", `test -e $BIN/allowed || { echo "setting up uid map: Permission denied"; exit 1; }`)
		r.fake("apt-get", `test $1 = update || { cat $BIN/packaged > $BIN/bwrap; chmod +x $BIN/bwrap; }`)
		return r
	}
	hosted := ubuntu("github-hosted")
	hosted.passes("sandbox")
	require.Regexp(t, `(?s)sudo -n apt-get install .* bubblewrap.*sudo -n sysctl -w `+setting+`=0`, hosted.calls())

	own := ubuntu("self-hosted")
	own.fails("Install bubblewrap", "sandbox")
	own.shell("apt-get install")
	own.fails("Permission denied.*"+setting, "sandbox")
	require.NotContains(t, own.calls(), "sudo")
}

func TestEveryFormOfTheCheckoutsCredentialIsRemoved(t *testing.T) {
	r := newRunner(t, "..")
	r.shell(`
		header=http.https://github.com/.extraheader included=$RUNNER_TEMP/git-credentials-1.config
		git config --file $included $header 'AUTHORIZATION: basic dummy'
		echo dummy > $RUNNER_TEMP/0a-1b
		git init -q; git init -q 'second one'; git init -q --bare .git/modules/lib/sub
		for config in .git/config 'second one/.git/config' .git/modules/lib/sub/config; do
			set() { git config --file "$config" --add "$@"; }
			set $header 'AUTHORIZATION: basic dummy'
			set $header 'AUTHORIZATION: basic dummy'
			set $header 'X-Trace: kept'
			set "includeIf.gitdir:$PWD/.git.path" $included
			set includeIf.gitdir:/github/workspace/.git.path /github/runner_temp/git-credentials-1.config
			set include.path kept.config
			set core.sshCommand '"/usr/bin/ssh" -i "$RUNNER_TEMP/0a-1b" -o StrictHostKeyChecking=yes'
			set remote.origin.url https://x-access-token:dummy@github.com/acme/calc
			set remote.other.url git@github.com:acme/kept
		done`)
	r.passes("credentials")

	require.Empty(t, r.shell(`find $RUNNER_TEMP -type f`))
	for _, config := range []string{".git/config", "second one/.git/config", ".git/modules/lib/sub/config"} {
		left := read(t, filepath.Join(r.workspace, config))
		require.NotRegexp(t, "dummy|git-credentials|sshCommand", left)
		require.Equal(t, 3, strings.Count(left, "kept"), left)
		require.Contains(t, left, "url = https://github.com/acme/calc")
	}
}
