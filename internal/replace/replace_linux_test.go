package replace

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAnUnwritableFolderChangesNothing(t *testing.T) {
	for _, folder := range []string{"sub", "emptied/deep"} { // one fails a copy, the other a rename
		tree, steps, _ := example(t)
		dir := filepath.Dir(tree.Root)
		sh(t, dir, "chmod a+x ..; chmod -R a+rwX .; chmod a-w tree/"+folder)
		before := listing(t, dir, true)
		failed := make(chan error)
		go func() {
			// Root may write anywhere, so this thread gives that up. It ends with the goroutine.
			runtime.LockOSThread()
			const nobody = 65534
			if os.Geteuid() == 0 {
				_ = unix.Setfsuid(nobody) // if it fails, so does the test
			}
			_, err := tree.Replace(t.Context(), steps)
			failed <- err
		}()
		require.EqualError(t, <-failed, "cannot write "+folder+"/f: permission denied")
		require.Equal(t, before, listing(t, dir, true))
		sh(t, dir, "chmod u+w tree/"+folder)
	}
}
