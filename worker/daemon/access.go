package daemon

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"time"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/rpc/encryption"
)

// bearer admits whoever has the token, and nobody else.
type bearer string

func (b bearer) GetClaims(auth *authorization.AuthInfo) (*authorization.Claims, error) {
	if same(auth.AuthToken, "Bearer "+string(b)) {
		return &authorization.Claims{System: authorization.RoleAdmin}, nil
	}
	return &authorization.Claims{}, nil
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// internodeTLS closes the ports of Temporal's inner services, which ask for no token,
// to all but this process: the one certificate that they accept exists only in its memory.
type internodeTLS struct{ server, client, frontend *tls.Config }

func newInternodeTLS() (*internodeTLS, error) {
	const name = "synod.internal"
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	// The clock of a laptop jumps, and the key dies with the process anyway.
	template := &x509.Certificate{
		DNSNames:  []string{name},
		NotBefore: time.Unix(0, 0),
		NotAfter:  time.Now().AddDate(100, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	own := []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &internodeTLS{
		server: &tls.Config{
			MinVersion:   tls.VersionTLS13,
			Certificates: own,
			ClientCAs:    trusted,
			ClientAuth:   tls.RequireAndVerifyClientCert,
		},
		client: &tls.Config{MinVersion: tls.VersionTLS13, Certificates: own, RootCAs: trusted, ServerName: name},
	}, nil
}

func (t *internodeTLS) GetInternodeServerConfig() (*tls.Config, error) { return t.server, nil }
func (t *internodeTLS) GetInternodeClientConfig() (*tls.Config, error) { return t.client, nil }

func (t *internodeTLS) GetFrontendServerConfig() (*tls.Config, error)          { return t.frontend, nil }
func (*internodeTLS) GetFrontendClientConfig() (*tls.Config, error)            { return nil, nil }
func (*internodeTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) { return nil, nil }

func (*internodeTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
