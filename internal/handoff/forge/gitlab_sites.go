package forge

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

// gitLabSite is a GitLab that glab knows. Its fields are those of glab's settings, which no command of glab lists.
type gitLabSite struct {
	// name may have a port.
	name      string
	APIHost   string `yaml:"api_host"`
	SSHHost   string `yaml:"ssh_host"`
	Subfolder string `yaml:"subfolder"`
}

var publicGitLab = gitLabSite{name: "gitlab.com", SSHHost: "altssh.gitlab.com"}

// siteInEnvironment has no name unless a variable gives one.
func siteInEnvironment(shell proc.Environment) gitLabSite {
	url := cmp.Or(shell.Get("GITLAB_HOST"), shell.Get("GITLAB_URI"), shell.Get("GL_HOST"))
	name, subfolder, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(url, "https://"), "http://"), "/")
	return gitLabSite{
		name: name, APIHost: shell.Get("GITLAB_API_HOST"), SSHHost: shell.Get("GITLAB_SSH_HOST"),
		Subfolder: cmp.Or(shell.Get("GITLAB_SUBFOLDER"), subfolder),
	}
}

func sitesInSettings(shell proc.Environment) []gitLabSite {
	for _, dir := range shell.GLabConfigDirs() {
		data, err := os.ReadFile(filepath.Join(dir, "config.yml"))
		if err != nil {
			continue
		}
		var settings struct {
			Hosts map[string]gitLabSite `yaml:"hosts"`
		}
		_ = yaml.Unmarshal(data, &settings) // glab knows no host from a file that is damaged
		var sites []gitLabSite
		for _, name := range slices.Sorted(maps.Keys(settings.Hosts)) {
			site := settings.Hosts[name]
			site.name = name
			sites = append(sites, site)
		}
		return sites
	}
	return nil
}

// findSite never goes by a token alone, which glab would send to any host.
func findSite(shell proc.Environment, matches func(gitLabSite) bool) (gitLabSite, bool) {
	for _, site := range append(sitesInSettings(shell), siteInEnvironment(shell), publicGitLab) {
		if site.name != "" && site.name != publicHost && matches(site) {
			return site, true
		}
	}
	return gitLabSite{}, false
}

func gitLabSiteNamed(shell proc.Environment, name string) (gitLabSite, bool) {
	return findSite(shell, func(site gitLabSite) bool { return strings.EqualFold(site.name, name) })
}

func gitLabSiteOf(shell proc.Environment, remote address) (gitLabSite, bool) {
	if site, found := gitLabSiteNamed(shell, remote.host+":"+remote.port); found {
		return site, true
	}
	if site, found := gitLabSiteNamed(shell, remote.host); found {
		return site, true
	}
	isHost := func(name string) bool {
		host, _, _ := strings.Cut(name, ":")
		return strings.EqualFold(host, remote.host)
	}
	return findSite(shell, func(site gitLabSite) bool {
		return remote.overSSH && (isHost(site.name) || isHost(site.SSHHost))
	})
}

// repo leaves out the folder under which a GitLab may be served, which is no group.
func (s gitLabSite) repo(remote address) handoff.Repo {
	_, inAPIHost, _ := strings.Cut(s.APIHost, "/")
	subfolder := strings.Trim(cmp.Or(s.Subfolder, inAPIHost), "/")
	if remote.overSSH {
		return repoAt(s.name, remote.path)
	}
	return repoAt(s.name, strings.TrimPrefix(remote.path, subfolder+"/"))
}
