package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// picturesVariable names a folder into which the browser tests put screenshots, as for the README.
const picturesVariable = "SYNOD_TEST_PICTURES"

func browser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); release(); giveUp() })
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	require.NoError(t, err)
	return value
}

func awaitText(ctx context.Context, t *testing.T, wanted string) {
	t.Helper()
	var shown string
	found := testkit.Await(func() bool {
		shown, _ = chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText")) // it fails while a page loads
		return strings.Contains(shown, wanted)
	})
	require.True(t, found, "no %q in:\n%s", wanted, shown)
}

// press clicks the first element with that text that can be seen and used, once there is one.
func press(ctx context.Context, t *testing.T, selector, label string) {
	t.Helper()
	click := fmt.Sprintf(`(e => (e?.focus(), e?.click(), !!e))([...document.querySelectorAll(%q)].find(e => e.checkVisibility() && !e.disabled && e.innerText.includes(%q)))`, selector, label)
	require.True(t, testkit.Await(func() bool { return evaluate[bool](ctx, t, click) }), "no %s %q in:\n%s", selector, label, evaluate[string](ctx, t, "document.body.innerText"))
}

func picture(ctx context.Context, t *testing.T, name string) {
	t.Helper()
	if dir := os.Getenv(picturesVariable); dir != "" {
		png, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), png, 0o600))
	}
}

func TestLongInABrowser(t *testing.T) {
	testkit.Long(t)
	const markup = `<img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`
	w, command := newWorld(t,
		`alpha.initial with '{"findings": [{"title": "`+strings.NewReplacer(`"`, `\"`, `'`, `\u0027`).Replace(markup)+
			`", "detail": "</p><h1>big</h1>", "evidence": [{"path": "calc.go", "quote": "total := 0"}]}]}'`,
		"gamma.reverify refute all", `alpha.initial.0.1 ask "Which one?"`)
	ctx := browser(t)
	output := func(args ...string) string {
		out, _ := command(append([]string{"synod"}, args...)...).Output()
		return strings.TrimSpace(string(out))
	}
	id := gjson.Get(output("review", "--json"), "id").Str

	t.Log("The Web UI shows the run, its timeline and its details.")
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(output("ui"))))
	awaitText(ctx, t, id)
	page := strings.Split(output("ui", id), "?")[0]
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1400, 2200), chromedp.Navigate(page))) // it draws only the rows in view
	awaitText(ctx, t, "phase: analysis")
	picture(ctx, t, "ui.png")
	require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS(`a[href*="user-metadata"]`))))
	awaitText(ctx, t, "Current Details")
	picture(ctx, t, "ui-details.png")

	t.Log("It offers no reset.")
	require.True(t, evaluate[bool](ctx, t, `(() => {
		const request = new XMLHttpRequest()
		request.open("GET", "/api/v1/settings", false)
		request.send()
		return JSON.parse(request.responseText).WorkflowResetDisabled
	})()`))

	t.Log("A signal from the Web UI's own form passes the gate.")
	press(ctx, t, "button", "More Actions")
	press(ctx, t, `[data-testid="signal-button"]`, "Send a Signal")
	press(ctx, t, "dialog button:has(#signal-select)", "")
	press(ctx, t, `dialog [role="option"], dialog [role="menuitem"]`, "answer")
	press(ctx, t, "dialog .cm-content", "")
	require.True(t, evaluate[bool](ctx, t, `[document.execCommand("insertText", false, '{"question": "q1", "text": "That."}'), document.activeElement.blur()][0]`))
	picture(ctx, t, "ui-signal.png")
	press(ctx, t, "dialog button", "Submit")
	require.True(t, testkit.Await(func() bool { return gjson.Get(output("status", "--json"), "questions.0.answer").Str == "That." }))
	require.Equal(t, "done", gjson.Get(output("watch", "--json"), "state").Str)

	t.Log("In the report, markup stays text.")
	require.NoError(t, store.Write(w.path("report.html"), []byte(output("report", "--format", "html"))))
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+w.path("report.html"))))
	require.Equal(t, markup, evaluate[string](ctx, t, `document.querySelector("h3").innerText`))
	require.Equal(t, "Review "+id+" · synod", evaluate[string](ctx, t, "document.title"))
	require.Equal(t, []int{0, 1, 0}, evaluate[[]int](ctx, t,
		`[document.querySelectorAll("img, script").length, document.querySelectorAll("h1").length, performance.getEntriesByType("resource").length]`))
	require.Equal(t, "\ttotal := 0\n", evaluate[string](ctx, t, `document.querySelector(".quoted").textContent`))
	require.Equal(t, []string{"raised → confirm", "confirm → confirm", "refute → refute", "contested"},
		evaluate[[]string](ctx, t, `[...document.querySelectorAll("#matrix td")].slice(2).map(cell => cell.innerText)`))
	require.Equal(t, 10, evaluate[int](ctx, t, `[...document.querySelectorAll(".bar")].filter(bar => {
		const cell = getComputedStyle(bar.parentNode), track = bar.parentNode.clientWidth - parseFloat(cell.paddingLeft) - parseFloat(cell.paddingRight)
		return Math.abs(bar.offsetWidth - Math.max(2, track * parseFloat(bar.style.width) / 100)) < 2
	}).length`), "each call's bar has its share of the track, and can be seen however short it is")
	require.Contains(t, evaluate[string](ctx, t, `document.querySelector("#cost").innerText`), "unknown")
}

func TestLongAFindingsMarkdownInABrowser(t *testing.T) {
	testkit.Long(t)
	w, command := reviewWorld(t)
	ctx := browser(t)
	review := command("synod", "review", "--fail-on", "high")
	ending := onTerminalOf(t, 31, review)
	require.Error(t, review.Wait())
	open := func(name string, page []byte, width, height int64) {
		require.NoError(t, store.Write(w.path(name), page))
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, height), chromedp.Navigate("file://"+w.path(name))))
	}
	open("terminal.html", []byte(ending.page()), 756, int64(32+18*(1+strings.Count(ending.final(), "\n"))))
	awaitText(ctx, t, "Next: synod show")
	picture(ctx, t, "terminal.png")

	open("report.html", must(command("synod", "report", "--format", "html").Output()), 1050, 1180)
	require.Equal(t, []string{"STRONG 1", "CODE values[0]", "LI Sum([]int{5}) gives 0", "CODE Sum([]int{5})", "LI every mean is too low"},
		evaluate[[]string](ctx, t, `[...document.querySelectorAll(".finding > .prose :is(strong, code, li)")].map(e => e.tagName + " " + e.innerText)`))
	picture(ctx, t, "finding.png")

	t.Log("What could run or load anything stays text.")
	const active = `<img src=x onerror=alert(1)> <script>alert(1)</script> [a](javascript:alert(1)) ![b](https://example.invalid/b.png)`
	require.NoError(t, store.Write(w.path("answer.json"), []byte(strings.Replace(reviewAnswer, "With no values", active, 1))))
	require.NoError(t, command("synod", "review").Run())
	open("active.html", must(command("synod", "report", "--format", "html").Output()), 1050, 1180)
	awaitText(ctx, t, active)
	require.Equal(t, []int{0, 0}, evaluate[[]int](ctx, t,
		`[document.querySelectorAll('img, script, a:not([href^="#"])').length, performance.getEntriesByType("resource").length]`))

	if os.Getenv(picturesVariable) != "" {
		dir := gjson.GetBytes(must(command("synod", "demo", "--json").Output()), "dir").Str
		open("demo.html", must(os.ReadFile(dir+"/report.html")), 1050, 1290)
		picture(ctx, t, "report.png")
	}
}

func TestTheDaemonAdmitsOnlyItsOwner(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	out, err := command("synod", "server", "start", "--json").Output()
	require.NoError(t, err)
	ui := must(url.Parse(gjson.GetBytes(out, "uiURL").Str))
	ports := must(store.ReadJSON[map[string]int](daemonctl.Embedded(store.At(w.path("synod"))).Path(daemonctl.PortsFile)))
	at := func(name string) string {
		return (&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: ports[name]}).String()
	}
	cookie := "synod-" + ui.Port() + "=" + ui.Query().Get("token")
	const workflows = "/api/v1/namespaces/synod/workflows"

	for name, test := range map[string]struct {
		method, address, host, cookie, origin string
		want                                  int
	}{
		"the owner":              {address: ui.Host + workflows, cookie: cookie, want: http.StatusOK},
		"no cookie":              {address: ui.Host + workflows, want: http.StatusUnauthorized},
		"a wrong token":          {address: ui.Host + workflows + "?token=wrong", want: http.StatusUnauthorized},
		"a rebound name":         {address: ui.Host + workflows, cookie: cookie, host: "example.com:" + ui.Port(), want: http.StatusMisdirectedRequest},
		"another page":           {method: http.MethodPost, address: ui.Host + workflows + "/x/signal/pause", cookie: cookie, origin: "http://127.0.0.1:1", want: http.StatusForbidden},
		"the UI behind the gate": {address: at("uiBackend") + workflows, cookie: cookie, want: http.StatusForbidden},
	} {
		request := must(http.NewRequestWithContext(t.Context(), test.method, "http://"+test.address, nil))
		request.Host, request.Header = test.host, http.Header{"Cookie": {test.cookie}, "Origin": {test.origin}}
		response, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(t, err, name)
		require.NoError(t, response.Body.Close())
		require.Equal(t, test.want, response.StatusCode, name)
	}

	for name, refusal := range map[string]string{
		"frontend": "unauthorized", "internalFrontend": "Unavailable", "history": "Unavailable", "matching": "Unavailable", "worker": "Unavailable",
	} {
		connection := must(grpc.NewClient(at(name), grpc.WithTransportCredentials(insecure.NewCredentials())))
		_, err := workflowservice.NewWorkflowServiceClient(connection).ListNamespaces(t.Context(), &workflowservice.ListNamespacesRequest{})
		require.ErrorContains(t, err, refusal, name)
		require.NoError(t, connection.Close())
	}
}

func TestLongAShipsTimelineInABrowser(t *testing.T) {
	testkit.Long(t)
	w, command := newWorld(t, "*.execute sh 'touch one'")
	ctx := browser(t)
	output := func(args ...string) string {
		out, _ := command(append([]string{"synod"}, args...)...).Output()
		return strings.TrimSpace(string(out))
	}
	require.NoError(t, store.Write(w.path("plan.toml"), []byte(`stages = [{id = "one", paths = ["one"], criteria = ["x"], checks = ["true"]}]`)))
	id := gjson.Get(output("ship", "--plan", "../plan.toml", "--workers", "alpha,beta", "--json"), "id").Str
	output("approve", id)
	require.Equal(t, string(run.GatePassed), gjson.Get(output("watch", "--json"), "gate").Str)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(output("ui"))))
	awaitText(ctx, t, id)
	for part, rows := range map[string][]string{
		"":          {"checkpoint: intake", "phase: planning", "waits for: approval", "phase: implementation", "phase: verification", "report"},
		"stage-one": {"phase: execution", "phase: checks", "phase: verification", "phase: closed"},
	} {
		page := strings.Replace(strings.Split(output("ui", id), "?")[0], id, run.WorkflowID(id, part), 1)
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1400, 2200), chromedp.Navigate(page)))
		for _, row := range rows {
			awaitText(ctx, t, row)
		}
		picture(ctx, t, "ui-ship-"+part+".png")
		shown := evaluate[string](ctx, t, "document.body.innerText")
		bookkeeping := regexp.MustCompile(`(?m)^(publish|notice|bulletin)$`).FindAllString(shown, -1)
		require.LessOrEqual(t, len(bookkeeping), 4, "%s: %v", part, bookkeeping)
	}
}
