package daemon

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/log/tag"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
)

// takePort holds a free port until the test ends.
func takePort(t *testing.T) int {
	t.Helper()
	listener, err := listen(t.Context(), 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	bound, ok := listener.Addr().(*net.TCPAddr)
	require.True(t, ok)
	return bound.Port
}

func TestRunLeavesTheReasonWhyItCannotStart(t *testing.T) {
	server := daemonctl.Embedded(store.At(t.TempDir()))
	err := Run(t.Context(), server.Home.Dir, server.Name, "") // no binary is installed
	require.ErrorIs(t, err, os.ErrNotExist)
	failure, errRead := store.ReadJSON[map[string]any](server.Path("failure.json"))
	require.NoError(t, errRead)
	require.Equal(t, map[string]any{"message": err.Error()}, failure)
}

func TestTemporalsFatalLogKeepsItsCause(t *testing.T) {
	var got error
	temporal := Temporal{onFatal: func(err error) { got = err }}
	logger := log.With(temporal.logger(), tag.ComponentMatchingEngine)
	logger.Fatal("no listener", tag.Error(checkFree(t.Context(), takePort(t))))
	require.ErrorIs(t, got, syscall.EADDRINUSE)
	logger.Fatal("no cause")
	require.EqualError(t, got, "no cause")
}

func TestATakenPortOfTheUIIsAnError(t *testing.T) {
	for _, p := range []ports{{UI: takePort(t)}, {UIBackend: takePort(t)}} {
		p.Frontend = takePort(t)
		_, err := startUI(t.Context(), p, "server", "ui")
		require.ErrorIs(t, err, syscall.EADDRINUSE)
	}
}

func TestAKeptPortThatIsTakenIsReplaced(t *testing.T) {
	file := filepath.Join(t.TempDir(), "ports.json")
	taken := takePort(t)
	require.NoError(t, store.WriteJSON(file, ports{UI: taken}))
	p, err := choosePorts(t.Context(), file)
	require.NoError(t, err)
	distinct := map[int]bool{0: true, taken: true}
	for _, port := range []int{p.Frontend, p.InternalFrontend, p.History, p.Matching, p.Worker, p.UIBackend, p.UI} {
		require.False(t, distinct[port])
		distinct[port] = true
	}
	kept, err := store.ReadJSON[ports](file)
	require.NoError(t, err)
	require.Equal(t, p, kept)
}

func TestOnlyTheTokenOpensTheServer(t *testing.T) {
	for header, want := range map[string]authorization.Role{
		"Bearer secret": authorization.RoleAdmin,
		"Bearer other":  authorization.RoleUndefined,
		"secret":        authorization.RoleUndefined,
		"":              authorization.RoleUndefined,
	} {
		claims, err := bearer("secret").GetClaims(&authorization.AuthInfo{AuthToken: header})
		require.NoError(t, err)
		require.Equal(t, want, claims.System, header)
	}
}

func TestTheUITradesItsTokenForACookie(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	get := func(url, cookie string) *httptest.ResponseRecorder {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		request.Header.Set("Cookie", cookie)
		response := httptest.NewRecorder()
		accessCheck{port: "8000", token: "secret", next: page}.ServeHTTP(response, request)
		return response
	}
	traded := get("http://127.0.0.1:8000/runs?token=secret&page=2", "")
	require.Equal(t, http.StatusSeeOther, traded.Code)
	require.Equal(t, "http://127.0.0.1:8000/runs?page=2", traded.Header().Get("Location"))
	require.Equal(t, "synod-8000=secret; Path=/; HttpOnly; SameSite=Strict", traded.Header().Get("Set-Cookie"))

	require.Equal(t, http.StatusNoContent, get("http://localhost:8000/", "synod-8000=secret").Code)
	require.Equal(t, http.StatusUnauthorized, get("http://localhost:8000/", "").Code)
	require.Equal(t, http.StatusUnauthorized, get("http://localhost:8000/?token=other", "synod-8000=other").Code)
	require.Equal(t, http.StatusMisdirectedRequest, get("http://other.test:8000/", "synod-8000=secret").Code)
}

func TestASchemaThatIsLaterOrUnknownIsRefused(t *testing.T) {
	for core, want := range map[string]bool{"0.9": false, "0.10": false, "0.11": true, "": true, "next": true} {
		require.Equal(t, want, schemaStamp{Core: core}.isAfter(schemaStamp{Core: "0.10"}), core)
	}
}

func TestOnlyAnEarlierSchemaHasMigrations(t *testing.T) {
	current, err := currentSchema()
	require.NoError(t, err)
	scripts, err := coreScripts(current.Core)
	require.NoError(t, err)
	require.Empty(t, scripts)
	scripts, err = coreScripts("0.1")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
}

func TestAPathIsEscapedForSQLite(t *testing.T) {
	require.Equal(t, "/a b/%253F%3F%23", inURI("/a b/%3F?#"))
}

func TestASweeperSeesItsOwnRunsAndThoseWithoutAnOwner(t *testing.T) {
	s := &sweeper{server: daemonctl.Embedded(store.At(t.TempDir()))}
	for id, owner := range map[string]string{"own": "embedded", "foreign": "external-1", "orphan": ""} {
		require.NoError(t, store.Write(s.server.Home.OpenMarker(id), []byte(owner)))
	}
	require.ElementsMatch(t, []string{"own", "orphan"}, s.openRuns())
	require.NoError(t, s.closeIfEnded(t.Context(), "orphan"))
	require.Equal(t, []string{"own"}, s.openRuns())
}

func TestADaemonRetiresOnlyIfNoCommandHasUsedItLately(t *testing.T) {
	s := &sweeper{server: daemonctl.Embedded(store.At(t.TempDir()))}
	used := s.server.Path(daemonctl.UsedFile)
	require.NoError(t, store.Write(used, nil))
	require.False(t, s.retire(t.Context()))
	longAgo := time.Now().Add(-2 * idleLimit)
	require.NoError(t, os.Chtimes(used, longAgo, longAgo))
	require.True(t, s.retire(t.Context()))
}
