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

var remoteURL = regexp.MustCompile(`^(?:([\w+]+)://)?(?:[^@/]+@)?(\w[\w.-]*)(?::\d+)?` +
	`([:/])/?([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// Locate says which repository a remote is. addresses are its URL as written, and as git rewrites it. It prefers a host
// that gh knows, which may be behind an alias in the SSH config. A local path gives the zero value.
func Locate(ctx context.Context, shell proc.Environment, addresses ...string) handoff.Repo {
	var unknown handoff.Repo
	for _, address := range addresses {
		repo, overSSH := parseAddress(address)
		if repo.Host == "" {
			continue
		}
		if knowsHost(ctx, shell, repo.Host) {
			return repo
		}
		if unknown.Host == "" && strings.Contains(repo.Host, ".") {
			unknown = repo
		}
		if !overSSH {
			continue
		}
		repo.Host = realHost(ctx, shell, repo.Host)
		if knowsHost(ctx, shell, repo.Host) {
			return repo
		}
	}
	return unknown
}

func parseAddress(address string) (repo handoff.Repo, overSSH bool) {
	parts := remoteURL.FindStringSubmatch(address)
	if parts == nil {
		return repo, false
	}
	scheme, host, separator := parts[1], parts[2], parts[3]
	if scheme == "" && separator == "/" { // to git, that is a relative path
		return repo, false
	}
	overSSH = scheme == "" || strings.Contains(scheme, "ssh")
	return handoff.Repo{Host: canonical(host), Owner: parts[4], Name: parts[5]}, overSSH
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

func knowsHost(ctx context.Context, shell proc.Environment, host string) bool {
	switch host {
	case "":
		return false
	case publicHost, shell.Get("GH_HOST"):
		return true
	}
	gh, installed := ghFor(shell, host)
	return installed && gh.command(ctx, "auth", "token", "--hostname", host).Run() == nil
}
