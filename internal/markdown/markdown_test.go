package markdown

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOrdinaryMarkdownIsRendered(t *testing.T) {
	for source, want := range map[string]string{
		"**bold**, *slanted* and `a<b`": "<p><strong>bold</strong>, <em>slanted</em> and <code>a&lt;b</code></p>\n",
		"one\ntwo":                      "<p>one<br>\ntwo</p>\n",
		"1. a\n2. b":                    "<ol>\n<li>a</li>\n<li>b</li>\n</ol>\n",
		"# Cause":                       "<h4>Cause</h4>\n",
		"```go\nx := <-c":               "<pre><code class=\"language-go\">x := &lt;-c\n</code></pre>\n",
	} {
		got, err := HTML(source)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestWhatCouldActOrIsCodeStaysAsItWasWritten(t *testing.T) {
	for source, want := range map[string]string{
		"<script>x()</script>":         "&lt;script&gt;x()&lt;/script&gt;",
		"a Vec<T> <!-- b -->":          "a Vec&lt;T&gt; &lt;!-- b --&gt;",
		"[a](javascript:x())":          "[a](javascript:x())",
		"<javascript:x()>":             "&lt;javascript:x()&gt;",
		"![a](https://a.invalid/b)":    "![a](https://a.invalid/b)",
		"[a]: https://a.invalid":       "[a]: https://a.invalid",
		"&#27;[2J &#x202e; \x1b[2Jend": "&amp;#27;[2J &amp;#x202e; end",
		"__init__ and a*b*c":           "__init__ and a*b*c",
		"key=****, token=****;":        "key=****, token=****;",
		"********":                     "********",
	} {
		got, err := HTML(source)
		require.NoError(t, err)
		require.Equal(t, "<p>"+want+"</p>\n", got)
	}
}
