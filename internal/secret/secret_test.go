package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatCountsAsASecret(t *testing.T) {
	mask := In(`API_KEY=sk-12"34<5`, "DATABASE_URL=postgres://me:Tr0ub4dor@db/x", "DB_PASSWORD=postgres", "SSH_AUTH_SOCK=/tmp/agent.1", "MONKEY=Bananas-123", "MAX_TOKEN=12345678")
	require.Equal(t, `********** "***********" "****************" *********`, mask.Text(`sk-12"34<5 "sk-12\"34<5" "sk-12\"34\u003c5" Tr0ub4dor`))
	const plain = "postgres /tmp/agent.1 Bananas-123 12345678"
	require.Equal(t, plain, mask.Text(plain))
}

func TestASecretThatIsWrittenInTwoPartsIsScrubbed(t *testing.T) {
	mask, path := In("TOKEN=abc-12345"), filepath.Join(t.TempDir(), "stream")
	filler := strings.Repeat(".", 1<<20-3)
	require.NoError(t, os.WriteFile(path, []byte(filler+"abc-12345 abc-"), 0o600))
	offset := mask.Scrub(path, 0)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = file.WriteString("12345\n")
	require.NoError(t, err)
	mask.Scrub(path, offset)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "********* *********\n", string(data[len(filler):]))
}
