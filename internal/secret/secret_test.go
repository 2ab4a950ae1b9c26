package secret

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"pgregory.net/rapid"

	"github.com/synod/synod/internal/text"
)

func stars(hidden string) string { return strings.Repeat("*", len(hidden)) }

func TestSecretsAreFoundInVariables(t *testing.T) {
	for pair, value := range map[string]string{
		"MYSQL_PWD=made-up-123":                                      "made-up-123",
		"MYSQL_PWD=/made-up-123":                                     "/made-up-123",
		"PGPASSWORD=made_up_words":                                   "made_up_words",
		"npm_config__authToken=made-up-123":                          "made-up-123",
		"GITHUBTOKEN2=made-up-123":                                   "made-up-123",
		"AUTH_HEADER=Bearer madeup1234567890":                        "madeup1234567890",
		"DB=postgres://u:made/up#1?2:3@h/db":                         "made/up#1?2:3",
		"DB=postgres://u:12345/made-up@h/db":                         "12345/made-up",
		"DB=postgres://u:made@up 123@h/db":                           "made@up 123",
		"DB=postgres://u:made://up123@h/db":                          "made://up123",
		"DB=postgres://me@corp:made-up-123@h/db?by=a@b":              "made-up-123",
		"DB=postgres://u:made%2Fup%40123@h/db":                       "made/up@123",
		"DB=postgres://u:made%zz-up-123@h/db":                        "made%zz-up-123",
		"DB=redis://:made-up-123@h":                                  "made-up-123",
		"DB=amqp://a:first-made-up@h,amqp://b:second-made-up@h":      "second-made-up",
		"DB=http://h:80/,amqp://b:second-made-up@h":                  "second-made-up",
		"DB=u:made-up-123@tcp(h:3306)/db":                            "made-up-123",
		"DB=jdbc:mysql://h/db?user=u&password=made%2Dup-123":         "made-up-123",
		"DB=Server=h;Pwd=made-up-123;":                               "made-up-123",
		"ORIGIN=https://madeup1234567890@h.invalid/a.git":            "madeup1234567890",
		"JAVA_OPTS=-Xmx1g -Ddb.password=made-up-123":                 "made-up-123",
		`SERVICE={"db": {"password": "made-up\u002d123"}}`:           "made-up-123",
		"SLACK_WEBHOOK_URL=https://h.invalid/hooks/madeup1234567890": "https://h.invalid/hooks/madeup1234567890",
	} {
		require.Equal(t, "<"+stars(value)+">", In(pair).Text("<"+value+">"), pair)
	}
}

func TestOrdinaryValuesStay(t *testing.T) {
	for _, pair := range []string{
		"PWD=/gone/folder-1", "OLDPWD=/gone/folder-2", "DB_PASSWORD=postgres", "DB_PASSWORD=Development",
		"SSH_AUTH_SOCK=/tmp/agent.1", "MONKEY=Bananas-123", "MAX_TOKEN=12345678", "TOKEN_EXPIRES=2031-02-03",
		"SORT_KEY=customer_account_id", "CACHE_KEY=linux-x64-1a2b3c4d5e6f", "SESSION_COOKIE=session_id",
		"AUTH_MODE=oauth2-proxy", "TOKEN_HEADER=X-Request-Token", "API_KEY=xxxxxxxxxxxxxxxxxxxx", "API_KEY=${OTHER_KEY}",
		"TLS_KEY=certs/dev.key", "AUTH_SERVER=https://login.example.com", "USE_AUTH=true", "GIT_CONFIG_KEY_0=user.signingKey",
		"REGISTRY=http://localhost:4873/@scope/a", "LINK=https://h.invalid:8443/find?mail=a@b.invalid",
		"DB=postgres://shop-api:shop-api@h/db", "ORIGIN=ssh://git@h.invalid:22/a.git",
	} {
		require.Empty(t, In(pair), pair)
	}
}

func TestAShortPasswordIsHiddenOnlyInItsPlace(t *testing.T) {
	mask := In("DB=postgres://me:return@h/db", "DB_PASSWORD=total")
	require.Equal(t, "postgres://me:******@h/db DB_PASSWORD=***** return total",
		mask.Text("postgres://me:return@h/db DB_PASSWORD=total return total"))
}

func TestASecretIsHiddenInAnySpelling(t *testing.T) {
	const value = `pä "s's/<1> 😀\z`
	mask := In("DB_PASSWORD=" + value)
	for _, spelling := range []string{
		value, `p\u00E4 \"s\u0027s\/\u003c1\u003e \ud83d\ude00\\z`, url.QueryEscape(value), url.PathEscape(value),
		html.EscapeString(value),
		url.PathEscape(url.PathEscape(value)), `p\303\244 \"s's/<1> 😀\\z`, `p\xc3\xa4 "s\'s/<1> 😀\\z`,
		strings.ReplaceAll(value, "'", `'\''`), `pä\ \"s\'s/\<1\>\ 😀\\z`,
	} {
		require.Equal(t, "("+stars(spelling)+")", mask.Text("("+spelling+")"))
	}
}

func TestEachLineOfASecretIsHiddenAndLinesStay(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nMadeUpLine0001\nMadeUpLine0002\nend=\n-----END PRIVATE KEY-----"
	mask := In("SIGNER=" + key)
	require.Equal(t, "+**************\r\n+**************\r\n", mask.Text("+MadeUpLine0001\r\n+MadeUpLine0002\r\n"))
	require.Equal(t, "\n\n\n\n", strings.ReplaceAll(mask.Text(key), "*", ""))
	require.Equal(t, "-----BEGIN PRIVATE KEY-----", mask.Text("-----BEGIN PRIVATE KEY-----"))
}

func TestJSONKeepsItsShape(t *testing.T) {
	for _, c := range []struct{ pair, before, after string }{
		{`A_TOKEN=made-up-1\`, `{"a":"made-up-1\\"}`, `{"a":"***********"}`},
		{`A_TOKEN=nmade-up-1`, `{"a":"x\nmade-up-1"}`, `{"a":"x***********"}`},
		{`A_TOKEN={"k1":"v1","n":12}`, `{"a":{"k1":"v1","n":12}}`, `{"a":{"**":"**","n":12}}`},
		{`A_SECRET=session_id`, `{"session_id":"session_id"}`, `{"session_id":"**********"}`},
	} {
		require.Equal(t, "log\n"+c.after+"\n", In(c.pair).Text("log\n"+c.before+"\n"))
	}
}

// quoted writes a JSON string, with each character in a spelling of its own.
func quoted(t *rapid.T, text string) string {
	var out strings.Builder
	for _, r := range text {
		if rapid.IntRange(0, 5).Draw(t, "spelling") > 0 {
			plain, _ := json.Marshal(string(r))
			out.Write(plain[1 : len(plain)-1])
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&out, `\u%04X`, unit)
		}
	}
	return `"` + out.String() + `"`
}

var awkward = rapid.StringOfN(rapid.RuneFrom([]rune("\"\\nu0a%2/'<ä😀 \t{:,")), 0, 6, -1)

func TestNestedJSONStaysValidAndLosesTheSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := awkward.Draw(t, "start") + "made-up-1" + awkward.Draw(t, "end")
		depth := rapid.IntRange(1, 3).Draw(t, "depth")
		text := "kept " + awkward.Draw(t, "before") + value + awkward.Draw(t, "after")
		for range depth {
			text = `{"text":` + quoted(t, text) + `}`
		}
		hidden := Mask{{Name: "A", Value: Value(value)}}.Text(text)
		require.Len(t, hidden, len(text))
		for range depth {
			var level struct{ Text string }
			require.NoError(t, json.Unmarshal([]byte(hidden), &level))
			hidden = level.Text
		}
		require.NotContains(t, hidden, "made-up")
		require.True(t, strings.HasPrefix(hidden, "kept "), hidden)
	})
}

func TestAMaskedPatchSaysSoAndIsStillAPatch(t *testing.T) {
	const patch = "diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+made-up-123\n"
	require.Equal(t, patch, string(In("A_TOKEN=another-123").Patch([]byte(patch))))
	masked := string(In("A_TOKEN=made-up-123").Patch([]byte(patch)))
	require.True(t, strings.HasPrefix(masked, PatchWarning+" (A_TOKEN)."), masked)
	require.NotContains(t, masked, "made-up")
	apply := exec.CommandContext(t.Context(), "git", "apply", "--numstat")
	apply.Dir, apply.Stdin = t.TempDir(), strings.NewReader(masked)
	out, err := apply.CombinedOutput()
	require.NoError(t, err)
	require.Equal(t, "1\t0\tn\n", string(out))
}

func TestAConcealedCommandComesBackByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := awkward.Draw(t, "start") + "made-up-1" + awkward.Draw(t, "end")
		spelling := rapid.SampledFrom([]string{value, url.PathEscape(value), quoted(t, value)}).Draw(t, "as")
		command := awkward.Draw(t, "before") + spelling + awkward.Draw(t, "between") + value
		mask := Mask{{Name: "A", Value: Value(value)}}
		byValue := func(v Value) string { return fmt.Sprintf("typed-%x", v) }
		concealed, used := mask.Conceal(command, nil, byValue)
		require.NotContains(t, concealed, "made-up")
		revealed, missing := used.Reveal(concealed)
		require.Empty(t, missing)
		require.Equal(t, command, revealed)
	})
}

func TestAReferenceStandsForTheLatestValueOfItsName(t *testing.T) {
	first := In("DB=postgres://u:made-up-123@h")
	concealed, _ := first.Conceal("psql postgres://u:made-up-123@h", nil, nil)
	require.Equal(t, "psql postgres://u:{{synod-secret:DB.password}}@h", concealed)
	revealed, _ := first.With(In("DB=postgres://u:rotated-456@h")...).Reveal(concealed)
	require.Equal(t, "psql postgres://u:rotated-456@h", revealed)
	_, missing := Mask{}.Reveal(concealed)
	require.Equal(t, []string{"DB.password"}, missing)
}

func TestAURLLosesOnlyItsPassword(t *testing.T) {
	for address, want := range map[string]string{
		"ssh://git:made/up^1@h/a.git": "ssh://git@h/a.git",
		"ssh://git@h:22/a.git":        "ssh://git@h:22/a.git",
		"https://h:8443/@team/a.git":  "https://h:8443/@team/a.git",
		"git@h:a.git":                 "git@h:a.git",
	} {
		require.Equal(t, want, WithoutPassword(address))
	}
}

func TestASecretIsHiddenInAFileThatWasReadAsWindows1252(t *testing.T) {
	const value = "pässwörd-Xk29vB71q"
	cutOff, isText := text.Decode([]byte("login " + value + " \xc3"))
	require.True(t, isText && cutOff.Assumed)
	require.Regexp(t, `^login \*+ Ã$`, In("DB_PASSWORD="+value).Text(cutOff.Text))
}
