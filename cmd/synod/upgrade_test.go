package main

import (
	"bytes"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// storedAt is where the worlds in testdata/homes lay when a release made them with make.sh.
const storedAt = "/tmp/synod-fixture"

// TestStoredHomesOpenAndGoOn takes on what earlier releases have left, also from a database of an earlier Temporal.
func TestStoredHomesOpenAndGoOn(t *testing.T) {
	t.Parallel()
	archives := must(filepath.Glob("testdata/homes/*.tar.gz"))
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			t.Parallel()
			w, command := newWorld(t, "*.execute sh 'echo x > one'")
			w.unpack(t, archive)
			database := daemonctl.Embedded(store.At(w.path("synod"))).Path("temporal.db")
			age(t, database)
			synod := func(args ...string) gjson.Result {
				var said bytes.Buffer
				cmd := command(append([]string{"synod"}, append(args, "--json")...)...)
				cmd.Stderr = &said
				out, err := cmd.Output()
				require.NoError(t, err, "%v: %s", args, &said)
				return gjson.ParseBytes(out)
			}
			runs := synod("list")
			asking, planned, done := runs.Get(`#(waitingFor=="answer").id`).Str, runs.Get(`#(waitingFor=="approval").id`).Str, runs.Get(`#(state=="done").id`).Str

			require.Equal(t, "Mean divides by zero", synod("report", done).Get("findings.0.title").Str)
			require.Equal(t, "review", synod("task", "show", "finished").Get("type").Str)
			synod("answer", asking, "q1", "That one.")
			require.Equal(t, "confirmed", synod("watch", asking).Get("findings.0.status").Str)
			synod("approve", planned)
			require.Equal(t, "accepted", synod("watch", planned).Get("verification.verdict").Str)
			synod("reverify", done)
			require.EqualValues(t, 2, synod("watch", done).Get("findings.0.votes.@reverse.0.round").Int())

			require.Len(t, must(filepath.Glob(database+".0.10-*.backup")), 1)
			listed, err := w.dial(t).ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "SynodType = 'ship'"})
			require.NoError(t, err)
			require.Len(t, listed.GetExecutions(), 1, "the migration has lost the list of workflows")
		})
	}
}

// unpack moves a stored world here.
func (w world) unpack(t *testing.T, archive string) {
	t.Helper()
	require.NoError(t, os.RemoveAll(w.path("repo")))
	out, err := exec.CommandContext(t.Context(), testkit.Program(t, "tar"), "-xzf", archive, "--no-same-owner", "-C", w.path()).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, filepath.WalkDir(w.path("synod"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".json") {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte(storedAt), []byte(w)), store.FileMode)
	}))
}

// age makes a database one of the schema before the latest, with a column less in its list of workflows.
func age(t *testing.T, database string) {
	t.Helper()
	db := must(sql.Open("sqlite", database))
	_, err := db.ExecContext(t.Context(), `DROP TABLE current_chasm_executions; DROP TABLE IF EXISTS synod_schema;
		ALTER TABLE executions_visibility DROP COLUMN memo`)
	require.NoError(t, errors.Join(err, db.Close()))
	require.NoError(t, store.Write(filepath.Join(filepath.Dir(database), "schema.json"), []byte(`{"core": "0.10", "visibility": "earlier"}`)))
}
