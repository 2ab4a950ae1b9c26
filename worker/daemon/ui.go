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

const tokenParameter = "token"

// startUI serves Temporal's Web UI behind a gate, and returns the address that opens it.
// The UI's own port shows nothing, since only the gate adds the server's token.
func startUI(ctx context.Context, p ports, serverToken, uiToken string) (string, error) {
	backend := ui.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
		Host: loopback, Port: p.UIBackend, TemporalGRPCAddress: address(p.Frontend), DefaultNamespace: daemonctl.Namespace,
		EnableUI: true, HideLogs: true, DisableNewsFetch: true, CORS: uiconfig.CORS{CookieInsecure: true},
	}))
	go func() { slog.Error("the Web UI has stopped", "error", backend.Start()) }()

	var network net.ListenConfig
	listener, err := network.Listen(ctx, "tcp", address(p.UI))
	if err != nil {
		return "", err
	}
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: address(p.UIBackend)})
		r.Out.Header.Set("Authorization", "Bearer "+serverToken)
	}}
	// The UI skips its own CSRF check for a request that has a token.
	handler := http.NewCrossOriginProtection().Handler(accessCheck{port: strconv.Itoa(p.UI), token: uiToken, next: proxy})
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { slog.Error("the Web UI's gate has stopped", "error", server.Serve(listener)) }()
	return fmt.Sprintf("http://%s/?%s=%s", address(p.UI), tokenParameter, uiToken), awaitListener(ctx, address(p.UIBackend))
}

func awaitListener(ctx context.Context, at string) error {
	ctx, cancel := context.WithTimeout(ctx, uiPatience)
	defer cancel()
	for dialer := (net.Dialer{}); ; time.Sleep(5 * time.Millisecond) {
		connection, err := dialer.DialContext(ctx, "tcp", at)
		if err == nil {
			return connection.Close()
		}
		if ctx.Err() != nil {
			return fmt.Errorf("the Web UI did not come up: %w", err)
		}
	}
}

// accessCheck trades a token in the address for a cookie. Browsers send cookies to every
// port of a host, so this token is its own and does not open the gRPC port.
type accessCheck struct {
	port, token string
	next        http.Handler
}

func (g accessCheck) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Host != loopback+":"+g.port && r.Host != "localhost:"+g.port { // a foreign name that was rebound to this machine
		http.Error(w, "This server answers only as "+loopback+".", http.StatusMisdirectedRequest)
		return
	}
	name := "synod-" + g.port
	if query := r.URL.Query(); same(query.Get(tokenParameter), g.token) {
		// Not Secure: this is plain HTTP on loopback.
		http.SetCookie(w, &http.Cookie{Name: name, Value: g.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		query.Del(tokenParameter)
		http.Redirect(w, r, (&url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}).String(), http.StatusSeeOther)
		return
	}
	if cookie, err := r.Cookie(name); err != nil || !same(cookie.Value, g.token) {
		http.Error(w, "Open the address that `synod ui` prints.", http.StatusUnauthorized)
		return
	}
	g.next.ServeHTTP(w, r)
}

// uiPatience is how long the Web UI may take to come up.
const uiPatience = 10 * time.Second
