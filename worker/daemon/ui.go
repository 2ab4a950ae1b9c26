package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"time"

	ui "github.com/temporalio/ui-server/v2/server"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	uioptions "github.com/temporalio/ui-server/v2/server/server_options"

	"github.com/synod/synod/internal/daemonctl"
)

const (
	tokenParameter = "token"
	// uiTimeout is how long the Web UI may take to come up.
	uiTimeout = 10 * time.Second
)

// startUI serves Temporal's Web UI behind a proxy, and returns the address that opens it.
// The UI's own port shows nothing, since only the proxy adds the server's token.
func startUI(ctx context.Context, p ports, serverToken, uiToken string) (string, error) {
	backend := ui.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
		Host: loopback, Port: p.UIBackend, TemporalGRPCAddress: address(p.Frontend),
		DefaultNamespace: daemonctl.Namespace, EnableUI: true,
		HideLogs: true, DisableNewsFetch: true, CORS: uiconfig.CORS{CookieInsecure: true},
		// A reset takes the workflow back, but not the run's folder, its branches or what it has posted.
		WorkflowResetDisabled: true,
	}))
	// The UI ends the process if it cannot bind its port, and anything may have taken that since it was chosen.
	if err := checkFree(ctx, p.UIBackend); err != nil {
		return "", err
	}
	listener, err := listen(ctx, p.UI)
	if err != nil {
		return "", err
	}
	go func() { slog.Error("the Web UI has stopped", "error", backend.Start()) }()

	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: address(p.UIBackend)})
		r.Out.Header.Set("Authorization", "Bearer "+serverToken)
	}}
	check := accessCheck{port: strconv.Itoa(p.UI), token: uiToken, next: proxy}
	// The UI skips its own CSRF check for a request that has a token.
	handler := http.NewCrossOriginProtection().Handler(check)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { slog.Error("the Web UI's proxy has stopped", "error", server.Serve(listener)) }()
	if err := awaitListener(ctx, address(p.UIBackend)); err != nil {
		return "", err
	}
	return fmt.Sprintf("http://%s/?%s=%s", address(p.UI), tokenParameter, uiToken), nil
}

func awaitListener(ctx context.Context, at string) error {
	ctx, cancel := context.WithTimeout(ctx, uiTimeout)
	defer cancel()
	var dialer net.Dialer
	for {
		connection, err := dialer.DialContext(ctx, "tcp", at)
		if err == nil {
			return connection.Close()
		}
		if ctx.Err() != nil {
			return fmt.Errorf("the Web UI did not come up: %w", err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// accessCheck trades a token in the address for a cookie. Browsers send cookies to every
// port of a host, so this token is its own and does not open the gRPC port.
type accessCheck struct {
	port, token string
	next        http.Handler
}

func (c accessCheck) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any other name may have been rebound to this machine by a foreign page.
	if r.Host != loopback+":"+c.port && r.Host != "localhost:"+c.port {
		http.Error(w, "This server answers only as "+loopback+".", http.StatusMisdirectedRequest)
		return
	}
	name := "synod-" + c.port
	if query := r.URL.Query(); same(query.Get(tokenParameter), c.token) {
		// Not Secure: this is plain HTTP on loopback.
		http.SetCookie(w, &http.Cookie{
			Name: name, Value: c.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		})
		query.Del(tokenParameter)
		target := url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}
		http.Redirect(w, r, target.String(), http.StatusSeeOther)
		return
	}
	if cookie, err := r.Cookie(name); err != nil || !same(cookie.Value, c.token) {
		http.Error(w, "Open the address that `synod ui` prints.", http.StatusUnauthorized)
		return
	}
	c.next.ServeHTTP(w, r)
}
