package clustertest

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/schema"
	versions "go.temporal.io/server/schema/postgresql/v12"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/worker/daemon"
)

const namespace, user = "team", "temporal"

// Start returns a client, and the variables with which others reach the cluster.
func Start(t *testing.T) (client.Client, []string) {
	t.Helper()
	dir := t.TempDir()
	key := rand.Text()
	database := startPostgres(t, dir, key)
	donor := httptest.NewTLSServer(nil) // only for its certificate, which is valid for loopback
	donor.Close()
	authority := filepath.Join(dir, "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	require.NoError(t, os.WriteFile(authority, certificate, 0o600))
	server := daemon.Temporal{
		Store:      createDatabase(t, database, "temporal", versions.Version),
		Visibility: createDatabase(t, database, "visibility", versions.VisibilityVersion),
		PortsFile:  filepath.Join(dir, "ports.json"),
		Token:      key,
		TLS:        &tls.Config{Certificates: donor.TLS.Certificates},
		Settings:   dynamicconfig.StaticClient{dynamicconfig.EnableServerVersionCheck.Key(): false},
	}
	address, stop, err := server.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(stop)

	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	temporal, err := client.DialContext(t.Context(), client.Options{
		HostPort:          address,
		Namespace:         namespace,
		Credentials:       client.NewAPIKeyStaticCredentials(key),
		ConnectionOptions: client.ConnectionOptions{TLS: &tls.Config{RootCAs: roots}},
	})
	require.NoError(t, err)
	t.Cleanup(temporal.Close)
	_, err = temporal.WorkflowService().RegisterNamespace(t.Context(), &workflowservice.RegisterNamespaceRequest{
		Namespace:                        namespace,
		WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	require.NoError(t, err)
	require.True(t, testkit.Await(func() bool { // a new namespace takes a moment to be known
		_, err := temporal.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{})
		return err == nil
	}))
	return temporal, []string{
		"TEMPORAL_ADDRESS=" + address,
		"TEMPORAL_NAMESPACE=" + namespace,
		"TEMPORAL_API_KEY=" + key,
		"TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + authority,
	}
}

func startPostgres(t *testing.T, dir, password string) config.SQL {
	t.Helper()
	bin := filepath.Dir(testkit.Tool(t, testkit.Postgres))
	data := filepath.Join(dir, "data")
	secret := filepath.Join(dir, "password")
	command := func(program string, args ...string) *exec.Cmd {
		const nobody = 65534
		cmd := exec.CommandContext(context.Background(), filepath.Join(bin, program), append(args, "-D", data)...)
		cmd.Env = []string{"LC_ALL=C"}
		if os.Geteuid() == 0 { // it refuses to run as root
			ids := []syscall.SysProcIDMap{{ContainerID: nobody, Size: 1}}
			cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
		}
		return cmd
	}
	require.NoError(t, os.WriteFile(secret, []byte(password), 0o600))
	out, err := command("initdb", "--username", user, "--pwfile", secret,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", out)
	port := testkit.FreePort(t)
	postgres := command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "")
	require.NoError(t, postgres.Start())
	t.Cleanup(func() { require.NoError(t, errors.Join(postgres.Process.Signal(os.Interrupt), postgres.Wait())) })
	require.True(t, testkit.Await(func() bool {
		probe := exec.CommandContext(t.Context(), filepath.Join(bin, "pg_isready"), "-h", "127.0.0.1", "-p", port)
		return probe.Run() == nil
	}))
	return config.SQL{
		PluginName: postgresql.PluginName, ConnectAddr: "127.0.0.1:" + port, ConnectProtocol: "tcp",
		User: user, Password: password, MaxConns: 8, MaxIdleConns: 8,
	}
}

func createDatabase(t *testing.T, database config.SQL, name, version string) *config.SQL {
	t.Helper()
	open := func() sqlplugin.AdminDB {
		db, err := sql.NewSQLAdminDB(sqlplugin.DbKindUnknown, new(database),
			resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
		require.NoError(t, err)
		return db
	}
	server := open()
	require.NoError(t, errors.Join(server.CreateDatabase(name), server.Close()))
	database.DatabaseName = name
	tables, err := fs.ReadFile(schema.Assets(), "postgresql/v12/"+name+"/schema.sql")
	require.NoError(t, err)
	db := open()
	require.NoError(t, db.Exec(string(tables)))
	require.NoError(t, db.CreateSchemaVersionTables())
	require.NoError(t, db.UpdateSchemaVersion(name, version, version))
	require.NoError(t, db.Close())
	return &database
}
