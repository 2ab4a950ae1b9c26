package text

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNumberDiff(t *testing.T) {
	const want = `diff --git a/a.sql b/a.sql
\ The line ends are CRLF.
--- a/a.sql
+++ b/a.sql
@@ -7,5 +8,4 @@ create table t
 8  kept
 8 --- a comment
 9 -@@ -1 +1 @@
 9 +++ b
10 
11  last
@@ -99 +99,2 @@
 99 -end
\ No newline at end of file
 99 +end
100 +more
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1,2 +0,0 @@
1 -one
2 -two
diff --git a/old b/new
rename from old
rename to new
`
	diff := regexp.MustCompile(`(?m)^ *\d+ `).ReplaceAllString(want, "")
	require.Equal(t, want, NumberDiff(diff))
}
