package daemon

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"slices"

	"go.temporal.io/server/schema"
	"go.temporal.io/server/schema/sqlite"
	"golang.org/x/mod/semver"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	coreSteps        = "sqlite/v3/temporal/versioned"
	visibilitySchema = "sqlite/v3/visibility/schema.sql"
	visibilityTable  = "executions_visibility"
)

// schemaStamp is synod's own, since Temporal neither records nor checks an SQLite schema.
// Its visibility schema has changed under one version number, so that one is known by its digest.
type schemaStamp struct {
	Core       string `json:"core"`
	Visibility string `json:"visibility"`
}

func currentSchema() (schemaStamp, error) {
	visibility, err := fs.ReadFile(schema.Assets(), visibilitySchema)
	return schemaStamp{Core: sqlite.Version, Visibility: run.Digest(visibility)}, err
}

// isAfter reports whether the schema is a later one than want, or one that synod does not know.
func (s schemaStamp) isAfter(want schemaStamp) bool {
	return !semver.IsValid("v"+s.Core) || semver.Compare("v"+s.Core, "v"+want.Core) > 0
}

// upgrade brings a database to the wanted schema in one transaction, after a backup.
//
// There are two stamps. The one in the database changes in that transaction. The one in stampFile describes a database
// that has none yet, and keeps an earlier synod from opening a migrated one.
func upgrade(ctx context.Context, file, stampFile string, want schemaStamp) (err error) {
	db, err := sql.Open("sqlite", "file:"+inURI(file)+"?mode=rw")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	beside, errBeside := store.ReadJSON[schemaStamp](stampFile)
	have := beside
	row := db.QueryRowContext(ctx, "SELECT core, visibility FROM synod_schema")
	stamped := row.Scan(&have.Core, &have.Visibility) == nil
	if have.isAfter(want) || errBeside == nil && beside.isAfter(want) {
		return fault.New("%s has the schema %q, which this synod cannot open", file, max(have.Core, beside.Core)).
			Next("use the synod that wrote it, or move the file away: reports stay, and open runs are lost")
	}
	if have != want {
		backup := fmt.Sprintf("%s.%s-%.8s.backup", file, have.Core, have.Visibility)
		if err := backUp(ctx, db, backup); err != nil {
			return fault.New("cannot back %s up for its migration: %w", file, err).Next("make room for a copy of it")
		}
		slog.Info("migrating the database", "from", have.Core, "to", want.Core, "backup", backup)
	}
	if have != want || !stamped {
		if err := migrate(ctx, db, have, want); err != nil {
			return fault.New("cannot migrate %s, which is unchanged: %w", file, err).
				Next("if an earlier synod can open it, finish the open runs with that one; then move the file away")
		}
	}
	if beside == want {
		return nil
	}
	return store.WriteJSON(stampFile, want)
}

func backUp(ctx context.Context, db *sql.DB, backup string) error {
	if err := store.Remove(backup); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "VACUUM INTO ?", backup)
	return errors.Join(err, os.Chmod(backup, store.FileMode)) // a partial copy is private too
}

func migrate(ctx context.Context, db *sql.DB, have, want schemaStamp) error {
	scripts, err := coreScripts(have.Core)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := execute(ctx, tx, scripts...); err != nil {
		return err
	}
	if have.Visibility != want.Visibility {
		if err := rebuildVisibility(ctx, tx); err != nil {
			return err
		}
	}
	const createStamp = "CREATE TABLE synod_schema (core TEXT, visibility TEXT)"
	if err := execute(ctx, tx, "DROP TABLE IF EXISTS synod_schema", createStamp); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO synod_schema VALUES (?, ?)", want.Core, want.Visibility)
	if err != nil {
		return err
	}
	return tx.Commit()
}

func execute(ctx context.Context, tx *sql.Tx, scripts ...string) error {
	for _, script := range scripts {
		if _, err := tx.ExecContext(ctx, script); err != nil {
			return err
		}
	}
	return nil
}

// coreScripts are Temporal's own migrations after a version, in order.
func coreScripts(from string) ([]string, error) {
	steps, err := fs.ReadDir(schema.Assets(), coreSteps)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(steps, func(a, b fs.DirEntry) int { return semver.Compare(a.Name(), b.Name()) })
	var scripts []string
	for _, step := range steps {
		if semver.Compare(step.Name(), "v"+from) <= 0 {
			continue
		}
		more, err := stepScripts(path.Join(coreSteps, step.Name()))
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, more...)
	}
	return scripts, nil
}

// stepScripts reads the scripts that the manifest of one migration names.
func stepScripts(dir string) ([]string, error) {
	data, err := fs.ReadFile(schema.Assets(), path.Join(dir, "manifest.json"))
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Files []string `json:"SchemaUpdateCqlFiles"`
	}
	if err := json.Unmarshal(data, &manifest); err != nil {
		return nil, err
	}
	var scripts []string
	for _, name := range manifest.Files {
		script, err := fs.ReadFile(schema.Assets(), path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, string(script))
	}
	return scripts, nil
}

// rebuildVisibility creates the visibility tables from scratch, since Temporal has no migrations for them,
// and puts the rows back.
func rebuildVisibility(ctx context.Context, tx *sql.Tx) error {
	const (
		kept       = "synod_kept"
		keepRows   = "CREATE TABLE " + kept + " AS SELECT * FROM " + visibilityTable
		dropsQuery = `SELECT group_concat('DROP TABLE "' || name || '"', ';') FROM pragma_table_list
			WHERE name LIKE ? AND type IN ('table', 'virtual')`
		// table_info leaves out the generated columns.
		columnsQuery = `SELECT group_concat(name) FROM pragma_table_info(?)
			WHERE name IN (SELECT name FROM pragma_table_info(?))`
	)
	definition, err := fs.ReadFile(schema.Assets(), visibilitySchema)
	if err != nil {
		return err
	}
	var drops, columns string
	if err := tx.QueryRowContext(ctx, dropsQuery, visibilityTable+"%").Scan(&drops); err != nil {
		return err
	}
	if err := execute(ctx, tx, keepRows, drops, string(definition)); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, columnsQuery, visibilityTable, kept).Scan(&columns); err != nil {
		return err
	}
	restoreRows := "INSERT INTO " + visibilityTable + " (" + columns + ") SELECT " + columns + " FROM " + kept
	return execute(ctx, tx, restoreRows, "DROP TABLE "+kept)
}
