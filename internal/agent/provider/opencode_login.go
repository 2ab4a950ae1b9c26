package provider

import (
	"context"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
)

// opencodeKeys are the variables of the best-known providers. Whoever uses another can name a model.
var opencodeKeys = []string{
	"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY",
	"AZURE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK", "XAI_API_KEY", "MISTRAL_API_KEY", "DEEPSEEK_API_KEY", "GROQ_API_KEY",
}

// opencodeNeedKeys are those providers by opencode's names.
var opencodeNeedKeys = []string{"anthropic", "openai", "google", "openrouter", "xai", "mistral", "deepseek", "groq"}

// Inspect cannot tell who pays, which depends on the model, nor miss a login, since a local model needs none.
// It does tell whether the CLI has anything to use but its free hosted models.
func (opencode) Inspect(_ context.Context, installed Installation) Setup {
	setup := Setup{Billing: "its login or key for the model's provider"}
	user, err := readOpencodeSettings(installed.Shell)
	if err != nil {
		setup.Unfit = err
		return setup
	}
	loginFile := filepath.Join(opencodeDataDir(installed.Shell), "auth.json")
	logins, _ := readUserSettings(loginFile) // a broken one holds none
	providers := logins.overlaid(user.section("provider"))
	for _, name := range opencodeNeedKeys { // other options, such as a timeout, make no login
		_, loggedIn := logins[name]
		option := func(key string) string { return settingAt[string](user, "provider."+name+".options."+key) }
		if !loggedIn && option("apiKey") == "" && option("baseURL") == "" {
			delete(providers, name)
		}
	}
	_, hosted := providers[opencodeHosted]
	delete(providers, opencodeHosted)
	switch {
	case opencodeDefaultModel(user) != "", len(providers) > 0, installed.firstSet(opencodeKeys...) != "":
	case hosted, installed.firstSet("OPENCODE_API_KEY") != "":
		setup.Unfit = fault.New("opencode has no model named, and synod will not let it pick a free hosted one").
			Next(opencodeNameAModel)
	default:
		setup.Unfit = fault.New("opencode has no login, only free hosted models, which may train on your code").
			Next("run `opencode auth login`, or " + opencodeNameAModel)
	}
	return setup
}

const opencodeNameAModel = "name a model, as in --workers opencode:PROVIDER/MODEL or by `model` in opencode.json"
