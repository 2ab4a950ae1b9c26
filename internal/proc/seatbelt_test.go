package proc

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

// This reads the profile's text. Whether macOS accepts it is not tested.
func TestOnlyALooseSeatbeltProfileOpensTheKeychain(t *testing.T) {
	t.Parallel()
	m := machine{T: t, sandbox: run.SandboxConfig{Mechanism: run.Seatbelt}, home: resolved(t.TempDir())}
	m.shell = Environment{"HOME=" + m.home}
	keychains := m.inHome("Library/Keychains")
	m.write(keychains+"/login", "")

	loose := m.loose("").Sandbox.seatbeltProfile(m.shell, t.TempDir())
	require.Contains(t, loose, `(allow file-write* (subpath "`+keychains+`"))`)
	require.Contains(t, loose, `(allow file-write* (regex #"^/private/var/folders/`)

	tight := m.tight("").Sandbox.seatbeltProfile(m.shell, t.TempDir())
	require.NotContains(t, tight, keychains)
	require.NotContains(t, tight, "localhost")
	require.Contains(t, tight, "(deny network-outbound (remote ip))")
}
