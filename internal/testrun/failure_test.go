package testrun

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDeclaredIn(t *testing.T) {
	const goSource = "package cart\n\nfunc TestSum(t *testing.T) {}\n\nfunc (s *Suite) TestTax() {}\n\n// func TestOld(t *testing.T) {}\n"
	const rustSource = "mod tests {\n    #[test]\n    fn sums() {}\n}\n"
	for _, test := range []struct {
		failure       Failure
		file, content string
		want          bool
	}{
		{Failure{Test: "TestSum/a/b", Package: "example.com/shop/cart"}, "api/cart/a_test.go", goSource, true},
		{Failure{Test: "TestSum", Package: "example.com/shop/v2"}, "a_test.go", goSource, true},
		{Failure{Test: "TestSum", Package: "example.com/shop", File: "a_test.go"}, "api/a_test.go", goSource, true},
		{Failure{Test: "TestSum", Package: "example.com/shop/cart", File: "helper_test.go"}, "cart/a_test.go", goSource, true},
		{Failure{Test: "TestAll/TestTax"}, "a_test.go", goSource, true},
		{Failure{Test: "TestSum", Package: "example.com/shop/tax"}, "cart/a_test.go", goSource, false},
		{Failure{Test: "TestS"}, "a_test.go", goSource, false},
		{Failure{Test: "TestOld", File: "a_test.go"}, "a_test.go", goSource, false},

		{Failure{Test: "cart::tests::sums"}, "src/cart.rs", rustSource, true},
		{Failure{Test: "cart::tests::sums::case_1"}, "src/cart/mod.rs", rustSource, true},
		{Failure{Test: "tax::tests::sums"}, "src/cart.rs", rustSource, false},

		{Failure{Test: "Cart::test_sum[1::2]"}, "test_a.py", "class Cart:\n    async def test_sum(self):", true},
		{Failure{Test: "test_sum"}, "test_a.py", "def test_sums():", false},
		{Failure{Test: "test_sum", Package: "test_a"}, "tests/test_a.py", "", true},
		{Failure{Test: "test_sum", File: "../tests/test_a.py"}, "api/tests/test_a.py", "", true},
		{Failure{Test: "test_sum", File: "test_a.py"}, "my_test_a.py", "", false},

		{Failure{Test: "sums", File: "/project/web/a.test.js"}, "web/a.test.js", "", true},
		{Failure{Test: "sums", File: "b.test.js"}, "a.test.js", `test("sums")`, false},
		{Failure{Test: "a cart > costs 1"}, "a.test.js", "describe(`a cart`, () => it.each([1])('costs %i'))", true},
		{Failure{Test: "it's free"}, "a.test.js", `test('it\'s free')`, true},
		{Failure{Test: "sums"}, "a.test.js", `test('sums up')`, false},
	} {
		assert.Equal(t, test.want, test.failure.DeclaredIn(test.file, test.content), "%+v in %s", test.failure, test.file)
	}
}
