package provider

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/joho/godotenv"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
)

// The CLI's names for its ways to log in, and the setting that chooses one.
const (
	geminiMethodSetting = "security.auth.selectedType"
	geminiByKey         = "gemini-api-key"
	geminiByGoogle      = "oauth-personal"
	geminiByVertex      = "vertex-ai"
	geminiByMachine     = "compute-default-credentials"

	geminiKeyVariable = "GEMINI_API_KEY"
)

// geminiLogin is how the CLI would log in. Its settings choose that, whatever keys there are.
type geminiLogin struct {
	method string
	// env has the variables of the user's .env file too.
	env proc.Environment
	// unreadable is the trouble with the settings, if any.
	unreadable error
}

func findGeminiLogin(shell proc.Environment) geminiLogin {
	state := geminiState(shell)
	settings, err := readUserSettings(filepath.Join(state, "settings.json"))
	systemFile := cmp.Or(shell.Get("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json")
	system, _ := readUserSettings(systemFile) // the CLI reports a broken one
	env := geminiEnvFile(state).With(shell...)
	chosen := settingAt[string](settings.overlaid(system), geminiMethodSetting)
	return geminiLogin{method: cmp.Or(chosen, geminiMethodOf(env)), env: env, unreadable: err}
}

// geminiEnvFile reads the first of the user's .env files, as the CLI does.
func geminiEnvFile(state string) (env proc.Environment) {
	for _, dir := range []string{state, filepath.Dir(state)} {
		variables, err := godotenv.Read(filepath.Join(dir, ".env"))
		if err != nil {
			continue
		}
		for name, value := range variables {
			env = append(env, name+"="+value)
		}
		break
	}
	return env
}

func geminiMethodOf(env proc.Environment) string {
	switch {
	case env.Get("GOOGLE_GENAI_USE_GCA") == "true":
		return geminiByGoogle
	case env.Get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return geminiByVertex
	case env.Get(geminiKeyVariable) != "":
		return geminiByKey
	case env.Get("CLOUD_SHELL") == "true", env.Get("GEMINI_CLI_USE_COMPUTE_ADC") == "true":
		return geminiByMachine
	default:
		return ""
	}
}

// Inspect reads the CLI's settings, since it has no command that reports its login.
func (gemini) Inspect(_ context.Context, installed Installation) Setup {
	login := findGeminiLogin(installed.Shell)
	has := func(variable string) bool { return login.env.Get(variable) != "" }
	hasVertexPlace := has("GOOGLE_CLOUD_PROJECT") && has("GOOGLE_CLOUD_LOCATION")
	setup := Setup{Billing: ownLogin + " (" + login.method + ")", Login: LoginPresent}
	switch {
	case login.unreadable != nil:
		return Setup{Billing: ownLogin, Unfit: login.unreadable}
	case login.method == "":
		unfit := fault.New("gemini has no login").
			Next("set %s, or choose a login under /auth in `gemini`", geminiKeyVariable)
		return Setup{Billing: ownLogin, Login: LoginMissing, Unfit: unfit}
	case login.method == geminiByKey && has(geminiKeyVariable):
		return byKey(geminiKeyVariable)
	case login.method == geminiByKey:
		setup.Login = LoginUnknown // the key may be in the system's keychain
	case login.method == geminiByGoogle && !has("GOOGLE_CLOUD_PROJECT") && !has("GOOGLE_CLOUD_PROJECT_ID"):
		setup.Unfit = fault.New("gemini has only a personal Google login, which Google no longer serves").
			Next("choose an API key under /auth in `gemini`, or set GOOGLE_CLOUD_PROJECT for a Code Assist licence")
	case login.method == geminiByVertex && !has("GOOGLE_API_KEY") && !hasVertexPlace:
		setup.Login = LoginMissing
		setup.Unfit = fault.New("gemini is set to use Vertex AI, but has no project or key for that").
			Next("set GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION, or GOOGLE_API_KEY")
	}
	return setup
}
