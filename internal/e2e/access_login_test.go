package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"gradestream/internal/testkit"
)

// loginSite remembers every secret that it makes.
type loginSite struct {
	*testkit.Site
	t       *testing.T
	secrets []string
}

// login gives the values of one variable that the server takes and refuses.
type login struct{ variable, right, wrong string }

func (s *loginSite) secret() string {
	s.secrets = append(s.secrets, rand.Text())
	return s.secrets[len(s.secrets)-1]
}

// certificate returns the files of a certificate for loopback that is its own authority.
func (s *loginSite) certificate(key ed25519.PrivateKey) (certFile, keyFile string) {
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = rand.Text()
	save := func(kind string, der []byte, err error) string {
		succeeds(s.t, err)
		text := string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
		s.secrets = append(s.secrets, strings.Split(text, "\n")[1])
		return filepath.Join(s.Dir, s.Write(rand.Text()+".pem", text))
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	certFile = save("CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(key)
	return certFile, save("PRIVATE KEY", der, err)
}

func (s *loginSite) useTLS(mutual bool) login {
	_, key, err := ed25519.GenerateKey(nil)
	succeeds(s.t, err)
	serverCert, keyFile := s.certificate(key)
	clientCert, _ := s.certificate(key)
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: serverCert, KeyFile: keyFile, CaFile: clientCert, Verify: mutual})
	succeeds(s.t, err)
	s.UseServer(func(o *server.Options) {
		o.TLSConfig, o.TLSVerify, o.TLSTimeout = config, mutual, testkit.Patience.Seconds()
	})
	if !mutual {
		return login{"CA", serverCert, clientCert}
	}
	s.Setenv("GRADESTREAM_NATS_CA", serverCert)
	s.Setenv("GRADESTREAM_NATS_KEY", keyFile)
	return login{"CERT", clientCert, serverCert}
}

func (s *loginSite) useOperator() login {
	pair := func(keys nkeys.KeyPair, err error) (nkeys.KeyPair, string) {
		succeeds(s.t, err)
		id, err := keys.PublicKey()
		succeeds(s.t, err)
		return keys, id
	}
	operator, operatorID := pair(nkeys.CreateOperator())
	resolver := &server.MemAccResolver{}
	trust := func(claims *jwt.AccountClaims) {
		token, err := claims.Encode(operator)
		succeeds(s.t, err)
		succeeds(s.t, resolver.Store(claims.Subject, token))
	}
	_, systemID := pair(nkeys.CreateAccount())
	trust(jwt.NewAccountClaims(systemID))
	account, accountID := pair(nkeys.CreateAccount())
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	trust(claims)
	s.UseServer(func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{operatorID}, resolver, systemID
	})
	userOf := func(account nkeys.KeyPair) string {
		user, userID := pair(nkeys.CreateUser())
		token, err := jwt.NewUserClaims(userID).Encode(account)
		succeeds(s.t, err)
		seed, err := user.Seed()
		succeeds(s.t, err)
		s.secrets = append(s.secrets, token, string(seed))
		creds, err := jwt.FormatUserConfig(token, seed)
		succeeds(s.t, err)
		return s.Write(userID+".creds", string(creds))
	}
	stranger, _ := pair(nkeys.CreateAccount())
	return login{"CREDS", userOf(account), userOf(stranger)}
}

func TestLoginsWorkAndShowNoSecret(t *testing.T) {
	for name, setUp := range map[string]func(*loginSite) login{
		"credentials file": (*loginSite).useOperator,
		"TLS":              func(s *loginSite) login { return s.useTLS(false) },
		"mutual TLS":       func(s *loginSite) login { return s.useTLS(true) },
		"token": func(s *loginSite) login {
			token := s.secret()
			s.UseServer(func(o *server.Options) { o.Authorization = token })
			return login{"TOKEN", token, s.secret()}
		},
		"password": func(s *loginSite) login {
			password := s.secret()
			s.UseServer(func(o *server.Options) { o.Username, o.Password = "ana", password })
			s.Setenv("GRADESTREAM_NATS_USER", "ana")
			return login{"PASSWORD", password, s.secret()}
		},
		"password in the URL": func(s *loginSite) login {
			password := s.secret()
			address := s.UseServer(func(o *server.Options) { o.Username, o.Password = "ana", password }).Addr().String()
			return login{"URL", "nats://ana:" + password + "@" + address, "nats://ana:" + s.secret() + "@" + address}
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := &loginSite{Site: newSite(t), t: t}
			given := setUp(site)
			site.Setenv("GRADESTREAM_LOG_LEVEL", "trace")
			site.Setenv("GRADESTREAM_NATS_"+given.variable, given.wrong)
			runs := []*testkit.Process{
				site.Submit("status").Exits(1).Says("connect to NATS at ", "://127.0.0.1:"),
				site.Command("worker").Exits(1).Says("connect to NATS at ", "://127.0.0.1:"),
			}

			site.Setenv("GRADESTREAM_NATS_"+given.variable, given.right)
			solve := []string{"solve", poker, site.Write("a.in", pokerSample.input), "--batch", "hw"}
			if given.variable == "URL" {
				solve = append(solve, "--nats-url", given.right)
			}
			interrupted := site.Submit(solve...).Start().Says("batch hw").Signal(os.Interrupt).Exits(130).Says("To resume")
			worker, solved := site.StartWorker(), site.Submit(solve...).Exits(0)
			testkit.SameText(t, solved.Stdout.String(), pokerSample.answer)
			runs = append(runs, interrupted, solved, site.Submit("status").Exits(0), worker.Signal(os.Interrupt).Exits(0),
				site.Submit("--help").Exits(0), site.Command("worker", "--help").Exits(0), site.Submit("replay", "absent").Exits(2))
			for _, p := range runs {
				for _, secret := range site.secrets {
					if shown := p.Stdout.String() + p.Stderr.String(); strings.Contains(shown, secret) {
						t.Errorf("%s shows a secret:\n%s", p, shown)
					}
				}
			}
		})
	}
}
