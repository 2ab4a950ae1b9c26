package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/mcp"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// usualVariables are passed on even if the installing shell lacks them, since a later one may have them.
var usualVariables = strings.Fields(`
	SYNOD_HOME SYNOD_SHARED_DIR XDG_STATE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
	TEMPORAL_ADDRESS TEMPORAL_NAMESPACE TEMPORAL_API_KEY TEMPORAL_PROFILE TEMPORAL_CONFIG_FILE TEMPORAL_TLS
	TEMPORAL_TLS_CLIENT_CERT_PATH TEMPORAL_TLS_CLIENT_KEY_PATH TEMPORAL_TLS_SERVER_CA_CERT_PATH TEMPORAL_TLS_SERVER_NAME

	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS

	ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN
	CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION
	AWS_PROFILE AWS_REGION AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK
	CODEX_API_KEY CODEX_HOME OPENAI_API_KEY OPENAI_BASE_URL OPENROUTER_API_KEY OPENCODE_API_KEY OPENCODE_CONFIG
	GEMINI_API_KEY GEMINI_CLI_HOME GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_USE_VERTEXAI
	GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION

	GOROOT GOPATH GOMODCACHE GOCACHE GOFLAGS GOPROXY GOPRIVATE CARGO_HOME RUSTUP_HOME JAVA_HOME PNPM_HOME
`)

var (
	// processVariables describe one process, and would be wrong in another.
	processVariables = []string{
		"_", "PWD", "OLDPWD", "SHLVL", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", mcp.InstalledVariable,
	}
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Server is how an agent starts synod's MCP server, so that a run gets what it would get in the user's shell.
type Server struct {
	Command []string
	// Variables are names only. Their values may be secret, and stay in the agent's environment.
	Variables []string
	// synod is Command without its subcommand.
	synod []string
	// withLogin names those whose value is a URL with a user in it.
	withLogin []string
}

// NewServer describes the server of the synod at executable, for a user with this shell and config.
func NewServer(executable string, shell proc.Environment, cfg config.Config) (Server, error) {
	server := Server{synod: []string{executable}}
	home, err := homeVariables(shell)
	if err != nil {
		return Server{}, err
	}
	if len(home) > 0 {
		server.synod = slices.Concat([]string{"env"}, home, server.synod)
	}
	server.Command = slices.Concat(server.synod, []string{"mcp"})

	names := slices.Concat(usualVariables, configVariables(cfg))
	for _, pair := range shell {
		name, value, _ := strings.Cut(pair, "=")
		names = append(names, name)
		if strings.Contains(value, "://") && strings.Contains(value, "@") {
			server.withLogin = append(server.withLogin, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !variableName.MatchString(name) || slices.Contains(processVariables, name)
	})
	server.Variables = sortedSet(names)
	return server, nil
}

// homeVariables lead to this shell's home, and so to its daemon. They are stored with their values, which
// are only paths, since an agent that an editor or a desktop starts has no shell to take them from.
func homeVariables(shell proc.Environment) (pairs []string, err error) {
	names := []string{store.HomeVariable, store.SharedVariable}
	if shell.Get(store.HomeVariable) == "" {
		for _, name := range []string{"XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
			if filepath.IsAbs(shell.Get(name)) { // a relative one is ignored
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if shell.Get(name) == "" {
			continue
		}
		dir, err := filepath.Abs(shell.Get(name))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, name+"="+dir)
	}
	return pairs, nil
}

// configVariables are those that override a setting, and those to which a provider's env refers.
func configVariables(cfg config.Config) (names []string) {
	for _, setting := range cfg.AllSettings() {
		names = append(names, setting.Variable())
	}
	for _, own := range cfg.Providers {
		for _, value := range own.Env {
			os.Expand(value, func(name string) string {
				names = append(names, name)
				return ""
			})
		}
	}
	return names
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
