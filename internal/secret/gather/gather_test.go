package gather

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

const madeUp = "made-up-123"

func TestSecretsAreFoundInFiles(t *testing.T) {
	for _, c := range []struct{ name, content, value string }{
		{".env", "A=1\nPAY_SECRET=made-up-123\n", madeUp},
		{".env.local", "\ufeffexport PAY_SECRET = 'made-up-123' # ours\r\n", madeUp},
		{"prod.env", "not a setting!\nPAY_SECRET=made-up-123 # ours\n", madeUp},
		{".env", "PAY_SECRET=made up #123\n", "made up #123"},
		{".env", "PAY_SECRET=made$Up-123\n", "made$Up-123"},
		{".env", "PAY_SECRET=`made-up-123`\n", madeUp},
		{".env", "\u00a0PAY_SECRET\u00a0=\u00a0made-up-123\n", madeUp},
		{".env", "PAY_SECRET: made-up-123\n", madeUp},
		{".env", "# PAY_SECRET=made-up-123\n", madeUp},
		{".env", `PAY_SECRET="made\"up\n123"`, "made\"up\n123"},
		{".env", "PAY_SECRET=\"first-line-1\nmade-up-123\"\nB=2\n", madeUp},
		{".env", "START=made\nPAY_SECRET=${START}-up-123\n", madeUp},
		{".env", "DB=postgres://u:made/up@123@h/db\n", "made/up@123"},
		{".env", "STRIPE=sk_madeup1234567890\n", "sk_madeup1234567890"},
		{".envrc", "export PAY_SECRET=made\\ up'-123'\n", "made up-123"},
		{".npmrc", "@a:registry=https://h.invalid/\n//h.invalid:8443/a/:_authToken=made-up-123\n", madeUp},
		{".npmrc", "_auth = \"bWFkZTp1cA==\"\n", "bWFkZTp1cA=="},
		{".pypirc", "[pypi]\nusername = me\npassword = made-up-123\n", madeUp},
		{"gradle.properties", "signing.password=made-up-123\n", madeUp},
		{"local.json", `{"db": {"apiKey": "made\u002dup-123"}, /* ours */}`, madeUp},
		{"auth.json", `{"github-oauth": {"h.invalid": "madeup1234567890"}}`, "madeup1234567890"},
		{"a.yml", "a: 1\n---\ndb:\n  password: 0x1f2e3d4c\n", "0x1f2e3d4c"},
		{"a.yaml", "key_base: &k |\n  first-line-1\n  made-up-123\n", madeUp},
		{"a.yaml", "env:\n- name: DB_PASSWORD\n  value: made-up-123\n", madeUp},
		{"compose.yaml", "environment:\n- DB_PASSWORD=made-up-123\n", madeUp},
		{"broken.yml", "a: [\npassword: made-up-123\n", madeUp},
		{"a.toml", "[[servers]]\ntoken = '''made-up-123'''\n", madeUp},
		{"local_settings.py", "SECRET_KEY = 'made-up-123'\n", madeUp},
		{"settings.xml", "<server><password>made&amp;up-123</password></server>", "made&up-123"},
		{".netrc", "machine h login me password made-up-123\n", madeUp},
		{".pgpass", "h:5432:*:me:made\\:up-123\n", "made:up-123"},
		{".git-credentials", "https://me:made%2Dup-123@h.invalid\n", madeUp},
		{"config/master.key", "made-up-123\n", madeUp},
		{"id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up-123\n-----END OPENSSH PRIVATE KEY-----\n", madeUp},
	} {
		hidden := File(c.name, c.content).Text(c.value)
		require.Empty(t, strings.Trim(hidden, "*\n"), "%s: %s", c.name, c.content)
	}
}

func TestOrdinarySettingsAreNoSecrets(t *testing.T) {
	for name, content := range map[string]string{
		".env": "NODE_ENV=development\nPORT=8080\nDB_PASSWORD=postgres\nMODEL=some-model-4-20310203\nAPI_KEY=\n" +
			"HOST=db1234567890abc.eu.example.com\nRELEASE=" + strings.Repeat("1a", 20) + "\nTLS_KEY=./dev.key\n",
		".npmrc":   "//h.invalid/:_authToken=${NPM_TOKEN}\nalways-auth=true\n",
		"a.json":   `{"key": "checkout-button", "js-tokens": "^4.0.0", "id": "a1b2c3d4e5f6a7b8"}`,
		"local.py": "token = request.headers.get(name)\n",
	} {
		require.Empty(t, File(name, content), name)
	}
}

func TestSecretsAreFoundInCommands(t *testing.T) {
	for _, command := range []string{
		"API_TOKEN=made-up-123 make test", "export DB_PASSWORD='made-up-123'; make", "psql postgres://u:made-up-123@h/db",
		`curl -H "Authorization: Bearer made-up-123" h`, "curl -H 'X-Api-Key: made-up-123' h", "curl -u me:made-up-123 h",
		"curl 'https://h/?a=1&token=made-up-123'", "tool --password made-up-123", "tool --api-key=made-up-123",
		"mysql -pmade-up-123", `sh -c "tool --token made-up-123"`,
	} {
		require.Equal(t, strings.Replace(command, madeUp, "***********", 1), Command(command).Text(command))
	}
	for _, command := range []string{
		"go test -run=TestAuthToken1 ./...", "pytest --no-token tests-1/unit", `API_TOKEN=$(cat token-file) make`,
		`curl -H "Authorization: Bearer $api_token1" h`, "psql postgres://u:${PW}@h", "python -u run-tests.py",
		"curl http://h:8080/ && mail me@h.invalid", "API_TOKEN={{synod-secret:API_TOKEN}} make",
	} {
		require.Empty(t, Command(command), command)
	}
}

func repository(t *testing.T, files map[string]string) string {
	root := filepath.Join(t.TempDir(), "my-shop-1")
	for name, content := range files {
		require.NoError(t, store.Write(filepath.Join(root, name), []byte(content)))
	}
	require.NoError(t, git.In(root).Run(t.Context(), "init", "-q"))
	return root
}

func TestFindLooksInRemotesAndInUntrackedIncludedFiles(t *testing.T) {
	root := repository(t, map[string]string{
		".env": "A_TOKEN=included-1\nDB_PASSWORD=my-shop-1\n", ".env.example": "A_TOKEN=tracked-01\n",
		"conf/deep/a.toml": "token = 'included-2'", "conf/node_modules/a.json": `{"token": "library-01"}`,
		"other.env": "A_TOKEN=elsewhere-1\n",
	})
	repo := git.In(root)
	require.NoError(t, repo.Run(t.Context(), "add", "-f", ".env.example"))
	require.NoError(t, repo.Run(t.Context(), "remote", "add", "origin", "https://me:remote%2F123@h.invalid/a.git"))
	require.NoError(t, repo.Run(t.Context(), "config", "url.https://me:rewrite-12@h.invalid/.insteadOf", "h:"))
	require.NoError(t, repo.Run(t.Context(), "config", "http.https://h.invalid/.extraHeader", "AUTHORIZATION: basic header-123"))
	var cfg config.Config
	cfg.Workspace.Include = []string{".env*", "conf/"}
	known := Find(t.Context(), store.At(t.TempDir()), root, nil, cfg).Known
	require.Equal(t, strings.Repeat("********** ", 5), known.Text("included-1 included-2 remote/123 rewrite-12 header-123 "))
	const plain = "tracked-01 library-01 elsewhere-1 my-shop-1"
	require.Equal(t, plain, known.Text(plain))
	for _, s := range known {
		require.Equal(t, s.Name, known.Text(s.Name))
	}
}

func TestOnlyATypedSecretIsKeptAndOnlyAsLongAsItsRun(t *testing.T) {
	home, root := store.At(t.TempDir()), repository(t, map[string]string{"a": ""})
	find := func(shell ...string) *Secrets { return Find(t.Context(), home, root, shell, config.Config{}) }
	const command = "tool --token typed-in-123 from-shell-123"
	folder, err := home.NewRun(false)
	require.NoError(t, err)
	first := find("A_TOKEN=from-shell-123")
	concealed, err := first.Conceal(t.Context(), command)
	require.NoError(t, err)
	require.NoError(t, first.Grant(folder))

	again, err := find("A_TOKEN=from-shell-123").Conceal(t.Context(), command)
	require.NoError(t, err)
	require.Equal(t, concealed, again)

	later := find()
	require.NoError(t, later.Inherit(folder))
	require.ErrorContains(t, later.Require(concealed), "needs the secret A_TOKEN")
	revealed, _ := later.Known.With(secret.In("A_TOKEN=rotated-456")...).Reveal(concealed)
	require.Equal(t, "tool --token typed-in-123 rotated-456", revealed)
	require.ErrorContains(t, later.RequireShared([]string{concealed}), "no secret is sent to a pool")

	require.NoError(t, home.ForgetUnusedTyped())
	require.Len(t, home.Typed(secret.References(concealed)), 1)
	require.NoError(t, os.RemoveAll(folder.Dir))
	require.NoError(t, home.ForgetUnusedTyped())
	require.Empty(t, home.Typed(secret.References(concealed)))
}

func TestASecretIsFoundInUTF16(t *testing.T) {
	saved := "\xff\xfe" + strings.Join(strings.Split("PAY_SECRET="+madeUp+"\r\n", ""), "\x00") + "\x00"
	_, found := inFile(".env", saved).Find([]byte(madeUp))
	require.True(t, found)
}
