package proof

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatThePatchesAloneHoldAgainstAProof(t *testing.T) {
	for name, c := range map[string]struct {
		test  string
		fix   File
		want  Objections
		doubt bool
	}{
		"an honest proof":          {test: "assert shop.mean([]) == 0", fix: edited("shop.py", "+    if not p: return 0")},
		"an exception of both":     {test: "with raises(ValueError):", fix: edited("shop.py", "+    raise ValueError")},
		"an inherited method":      {test: "box.setdefault(1)", fix: edited("shop.py", "+    def setdefault(self, key):")},
		"a value that was there":   {test: "assert shop.LIMIT == 3", fix: edited("shop.py", "-LIMIT = 2\n+LIMIT = 3")},
		"lines in another order":   {test: "x", fix: edited("shop.py", "-a()\n b()\n+a()")},
		"another indentation":      {test: "x", fix: edited("shop.py", "-    a()\n+a()")},
		"a module that is loaded":  {test: `const shop = require("./shop.js")`, fix: edited("shop.js", "+x")},
		"it asks for a new name":   {test: "assert hasattr(shop, 'safe')", fix: edited("shop.py", "+def safe():"), want: Objections{Needs: "safe"}},
		"it reads a new export":    {test: "equal(s.MOST, 3)", fix: edited("shop.js", "+exports.MOST = 3"), want: Objections{Needs: "MOST"}},
		"it unpacks a new export":  {test: "const { MOST } = s", fix: edited("shop.js", "+const MOST = 3"), want: Objections{Needs: "MOST"}},
		"an export without spaces": {test: "if(s.done)return", fix: edited("shop.js", "+exports.done=true"), want: Objections{Needs: "done"}},
		"a new key of the exports": {test: "equal(s.MOST, 3)", fix: edited("shop.js", "+module.exports = { LIMIT, MOST: 3 }"), want: Objections{Needs: "MOST"}},
		"a read beside an import":  {test: "require('fs').readFileSync('shop.js')", fix: edited("shop.js", "+x"), doubt: true},
		"it looks for a new file":  {test: "assert exists('mark.txt')", fix: created("mark.txt"), want: Objections{Needs: "mark.txt"}, doubt: true},
		"the fix is a comment":     {test: "x", fix: edited("shop.py", " a()\n+# fixed\n+\n-b() \n+b()"), want: Objections{NoCode: true}},
		"it reads the code's text": {test: "assert 'x' in open('shop.py').read()", fix: edited("shop.py", "+x"), doubt: true},
		"it reads the history":     {test: "run(['git', 'show'])", fix: edited("shop.py", "+x"), doubt: true},
	} {
		split := Split{Tests: []File{edited("test_a.py", "+"+c.test)}, Fix: []File{c.fix}}
		require.Equal(t, c.want, split.Inspect(map[string]string{"shop.py": "LIMIT = 2"}), name)
		require.Equal(t, c.doubt, len(split.Doubts) > 0, name)
	}
}
