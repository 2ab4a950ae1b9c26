package forge

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

const (
	// publicSSHHost serves SSH on the port of HTTPS.
	publicSSHHost = "ssh." + publicHost
	sshTimeout    = 10 * time.Second
)

var remoteURL = regexp.MustCompile(`^(?:([\w+]+)://)?(?:[^@/]+@)?(\w[\w.-]*)(?::(\d+))?` +
	`([:/])/?((?:[\w.-]+/)+[\w.-]+?)(?:\.git)?/?$`)

// address is a remote's URL in parts. One over SSH has no port, since that says nothing about the API's.
type address struct {
	host, port, path string
	overSSH          bool
}

// Locate says which repository a remote is. urls are its URL as written, and as git rewrites it. It prefers a host
// that gh or glab knows, which may be behind an alias in the SSH config. A local path gives the zero value.
func Locate(ctx context.Context, shell proc.Environment, urls ...string) handoff.Repo {
	var unknown handoff.Repo
	for _, url := range urls {
		remote, isHosted := parseAddress(url)
		if !isHosted {
			continue
		}
		if repo, known := onKnownHost(ctx, shell, remote); known {
			return repo
		}
		if unknown.Host == "" && strings.Contains(remote.host, ".") {
			unknown = repoAt(remote.host, remote.path)
		}
		if !remote.overSSH {
			continue
		}
		remote.host = realHost(ctx, shell, remote.host)
		if repo, known := onKnownHost(ctx, shell, remote); known {
			return repo
		}
	}
	return unknown
}

// onKnownHost asks glab's settings first, since with GH_ENTERPRISE_TOKEN set gh claims to know any host.
func onKnownHost(ctx context.Context, shell proc.Environment, remote address) (repo handoff.Repo, known bool) {
	if remote.host == "" {
		return repo, false
	}
	if site, found := gitLabSiteOf(shell, remote); found {
		return site.repo(remote), true
	}
	repo = repoAt(remote.host, remote.path)
	return repo, isOnGitHub(ctx, shell, repo)
}

func parseAddress(url string) (remote address, isHosted bool) {
	parts := remoteURL.FindStringSubmatch(url)
	if parts == nil {
		return remote, false
	}
	scheme, port, separator := parts[1], parts[3], parts[4]
	remote = address{host: canonical(parts[2]), path: parts[5], overSSH: scheme == "" || strings.Contains(scheme, "ssh")}
	switch {
	case scheme == "" && port != "": // this form has no port, so that is a group with a number for its name
		remote.path = port + "/" + remote.path
	case scheme == "" && separator == "/": // to git, that is a relative path
		return remote, false
	case !remote.overSSH:
		remote.port = port
	}
	return remote, true
}

// repoAt is the repository with that path, whose owner may be a group within groups.
func repoAt(host, path string) handoff.Repo {
	slash := strings.LastIndex(path, "/")
	if slash < 0 {
		return handoff.Repo{}
	}
	return handoff.Repo{Host: host, Owner: path[:slash], Name: path[slash+1:]}
}

func canonical(host string) string {
	switch strings.ToLower(host) {
	case publicHost, publicSSHHost, "www." + publicHost:
		return publicHost
	default:
		return host
	}
}

// realHost asks ssh what its config makes of a name, which connects to nothing. It is empty if ssh cannot say.
func realHost(ctx context.Context, shell proc.Environment, alias string) string {
	program, found := shell.LookPath("ssh")
	if !found {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, sshTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-G", alias)
	cmd.Env = shell
	out, _ := cmd.Output()
	for line := range strings.Lines(string(out)) {
		if host, found := strings.CutPrefix(line, "hostname "); found {
			return canonical(strings.TrimSpace(host))
		}
	}
	return ""
}

func isOnGitHub(ctx context.Context, shell proc.Environment, repo handoff.Repo) bool {
	switch {
	case repo.Host == "", strings.Contains(repo.Owner, "/"):
		return false
	case repo.Host == publicHost, repo.Host == shell.Get("GH_HOST"):
		return true
	}
	gh, installed := ghFor(shell, repo.Host)
	return installed && gh.command(ctx, "auth", "token", "--hostname", repo.Host).Run() == nil
}
