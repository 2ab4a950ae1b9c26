package provider

import "github.com/synod/synod/internal/run"

var (
	// geminiKept are the settings that every call keeps: the login, the model and where data may go.
	geminiKept = []string{
		"security.auth", "security.environmentVariableRedaction", "model", "modelConfigs", "billing", "privacy",
		"telemetry", "general.maxAttempts", "experimental.dynamicModelConfiguration", "experimental.gemma",
		"advanced.dnsResolutionOrder", "advanced.excludedEnvVars",
	}
	// geminiDropped would change which tools a role has, or load more of the checkout's files as instructions.
	// Not even a provider that inherits keeps them.
	geminiDropped = []string{
		"tools.core", "tools.exclude", "tools.allowed", "tools.confirmationRequired", "security.disableYoloMode",
		"tools.discoveryCommand", "tools.callCommand", "mcpServers." + ToolServerName, "context.fileName",
	}
)

func filterGeminiSettings(settings userSettings, inherit bool) userSettings {
	if !inherit {
		return settings.only(geminiKept...)
	}
	settings = settings.without(geminiDropped...)
	if allowed := settingAt[[]string](settings, "mcp.allowed"); len(allowed) > 0 {
		settings = settings.with("mcp.allowed", rawJSON(append(allowed, ToolServerName)))
	}
	return settings
}

type geminiServer struct {
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	TimeoutMS int64    `json:"timeout"`
}

// geminiCallSettings are those of the folder that the CLI starts in, which outrank the user's.
func geminiCallSettings(r Request, commands run.Commands) userSettings {
	on, off := rawJSON(true), rawJSON(false)
	settings := userSettings{}.
		with("general.sessionRetention.enabled", off). // its clean-up can delete a conversation that was resumed
		with("general.enableAutoUpdate", off).
		with("general.topicUpdateNarration", off). // that would ask for a tool which the policy hides
		with("advanced.ignoreLocalEnv", on).       // a .env above this folder is some other project's
		with("context.includeDirectoryTree", off). // every request would list the libraries
		with("context.fileFiltering.respectGeminiIgnore", off).
		with("ide.enabled", off).
		with("tools.sandbox", off).
		with("security.toolSandboxing", off).
		with("tools.shell.inactivityTimeout", rawJSON(toolServerTimeout.Seconds()))
	if !r.inherits() {
		settings = settings.with("hooksConfig.enabled", off).with("skills.enabled", off)
	}
	if commands == run.CommandsSandboxed {
		server := geminiServer{
			Command: r.ToolServer[0], Args: r.ToolServer[1:], TimeoutMS: toolServerTimeout.Milliseconds(),
		}
		settings = settings.with("mcpServers."+ToolServerName, rawJSON(server))
	}
	if findGeminiLogin(r.Shell).method == geminiByKey {
		// Left to choose, the CLI refuses a key that comes with GOOGLE_GEMINI_BASE_URL.
		settings = settings.with(geminiMethodSetting, rawJSON(geminiByKey))
	}
	return settings
}
