package database

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/go-sql-driver/mysql"
)

// tlsLevel is MySQL's ssl-mode, from the weakest to the strictest.
type tlsLevel int

const (
	tlsOff tlsLevel = iota
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyName
)

// raiseTLS makes config at least as strict as level, and has it trust only caFiles if there are any.
func raiseTLS(config *mysql.Config, level tlsLevel, caFiles []string) (err error) {
	if level >= tlsRequired || len(caFiles) > 0 {
		config.AllowFallbackToPlaintext = false
	}
	switch {
	case config.TLS != nil && !config.TLS.InsecureSkipVerify: // the driver's own tls=true
		if len(caFiles) == 0 {
			return nil
		}
		level = tlsVerifyName
	case len(caFiles) > 0 && level != tlsVerifyCA:
		level = tlsVerifyName
	case len(caFiles) == 0 && level == tlsVerifyCA:
		level = tlsVerifyName // anyone can get a public authority's certificate for some other name
	case level == tlsOff, level <= tlsRequired && config.TLS != nil:
		return nil
	}

	host, _, err := net.SplitHostPort(config.Addr)
	if err != nil && level == tlsVerifyName {
		return fmt.Errorf("a certificate can be verified only over TCP: %w", err)
	}
	config.AllowFallbackToPlaintext = level == tlsPreferred
	config.TLS = &tls.Config{
		ServerName: host, MinVersion: tls.VersionTLS12,
		InsecureSkipVerify: level < tlsVerifyName, //nolint:gosec // As the URL asks.
	}
	if config.TLS.RootCAs, err = readMySQLAuthorities(caFiles); level == tlsVerifyCA {
		config.TLS.VerifyConnection = verifyAnyName(config.TLS.RootCAs)
	}
	return err
}

// readMySQLAuthorities returns nil, which stands for the system's, if there are no files.
func readMySQLAuthorities(files []string) (*x509.CertPool, error) {
	if len(files) == 0 {
		return nil, nil
	}
	roots := x509.NewCertPool()
	for _, path := range files {
		pem, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
		if err != nil {
			return nil, fmt.Errorf("tls-ca: %w", err)
		}
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls-ca: %s holds no PEM certificate", path)
		}
	}
	return roots, nil
}

func verifyAnyName(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		chain := state.PeerCertificates
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range chain[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := chain[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
		}
		return nil
	}
}

// withTLSCure adds what to do to the refusal of a certificate.
func withTLSCure(err error) error {
	if _, refused := errors.AsType[*tls.CertificateVerificationError](err); refused {
		return fmt.Errorf("%w; name the provider's CA file in tls-ca, and add ssl-mode=VERIFY_CA if its certificates lack the host's name", err)
	}
	return err
}
