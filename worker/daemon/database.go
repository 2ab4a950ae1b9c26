package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	databaseFile = "temporal.db"
	schemaFile   = "schema.json"
	// retention is for histories. A run's folder, with its report, stays.
	retention = 30 * 24 * time.Hour
)

// openDatabase makes the file on first use, and migrates one of an earlier server.
func openDatabase(ctx context.Context, server daemonctl.Server) (*config.SQL, error) {
	path := server.Path(databaseFile)
	want, err := currentSchema()
	if err != nil {
		return nil, err
	}
	if !store.Exists(path) {
		if err := store.WriteJSON(server.Path(schemaFile), want); err != nil {
			return nil, fmt.Errorf("create %s: %w", path, err)
		}
		if err := createDatabase(path); err != nil {
			return nil, fmt.Errorf("create %s: %w", path, err)
		}
	}
	if err := upgrade(ctx, path, server.Path(schemaFile), want); err != nil {
		return nil, err
	}
	return sqlConfig(path, map[string]string{"mode": "rw", "journal_mode": "wal", "synchronous": "full"}), nil
}

// createDatabase builds under another name: the set-up is no transaction, and cannot be run twice.
func createDatabase(path string) error {
	draft := path + ".new"
	for _, stale := range []string{draft, draft + "-journal", path + "-wal", path + "-shm"} {
		if err := store.Remove(stale); err != nil {
			return err
		}
	}
	attributes := map[string]enums.IndexedValueType{}
	for _, name := range run.Attributes {
		attributes[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	namespace, err := sqlite.NewNamespaceConfig(clusterName, daemonctl.Namespace, false, attributes)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	// A draft that a crash has damaged is thrown away, so it goes to the disk only once, when it is whole.
	database := sqlConfig(draft, map[string]string{"mode": "rwc", "journal_mode": "off", "synchronous": "off"})
	if err := sqlite.SetupSchema(database); err != nil {
		return err
	}
	if err := sqlite.CreateNamespaces(database, namespace); err != nil {
		return err
	}
	file, err := os.Open(draft)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Chmod(store.FileMode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// sqlConfig escapes the path, which the plugin puts into a URI as it is.
func sqlConfig(path string, attributes map[string]string) *config.SQL {
	return &config.SQL{PluginName: sqliteplugin.PluginName, DatabaseName: inURI(path), ConnectAttributes: attributes}
}

func inURI(path string) string {
	return strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(path)
}
