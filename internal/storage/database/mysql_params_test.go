package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
)

func TestOtherClientsParameters(t *testing.T) {
	t.Parallel()
	const site = "mysql://me:pw@db/site?"
	for want, addresses := range map[string][]string{
		"plain":     {site, site + "ssl-mode=DISABLED", site + "useSSL=false&allowPublicKeyRetrieval=true", site + "reconnect=true"},
		"preferred": {site + "ssl-mode=PREFERRED", site + "tls=preferred"},
		"encrypted": {
			site + "ssl-mode=REQUIRED", site + "ssl_mode=required", site + "useSSL=true&requireSSL=false", site + "sslaccept=accept_invalid_certs",
			site + "sslMode=REQUIRED&useSSL=false", site + "sslMode=REQUIRED&tls=false", site + "sslMode=REQUIRED&tls=preferred",
			site + "sslMode=REQUIRED&allowFallbackToPlaintext=true", site + "sslMode=PREFERRED&tls=skip-verify",
			"me:pw@tcp(db)/site?ssl-mode=REQUIRED", "jdbc:mysql://db/site?user=me&password=pw&useSSL=true",
		},
		"verified": {
			site + "sslaccept=strict", site + "sslMode=VERIFY_IDENTITY", site + "ssl-mode=VERIFY_CA", site + "ssl=true",
			site + `ssl={"rejectUnauthorized":true}`, site + "ssl_verify_cert=true&ssl_verify_identity=true",
			site + "tls=true&ssl-mode=REQUIRED", site + "tls=true&ssl-mode=DISABLED", site + "tls=skip-verify&sslaccept=strict",
			"jdbc:mariadb://me:pw@db/site?useSsl=true",
		},
	} {
		for _, address := range addresses {
			config, err := database.ParseMySQL(address)
			require.NoError(t, err, address)
			got := "verified"
			switch {
			case config.TLS == nil:
				got = "plain"
			case config.AllowFallbackToPlaintext:
				got = "preferred"
			case config.TLS.InsecureSkipVerify:
				got = "encrypted"
			}
			assert.Equal(t, want, got, address)
			assert.Empty(t, config.Params, address)
			assert.Equal(t, "me:pw", config.User+":"+config.Passwd, address)
		}
	}
	config, err := database.ParseMySQL(site + "ssl-mode=REQUIRED&sort_buffer_size=65536")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"sort_buffer_size": "65536"}, config.Params)
}

func TestATLSParameterIsNeverPassedOver(t *testing.T) {
	t.Parallel()
	for query, cause := range map[string]string{
		"ssl-mode=REQUIERD":                   "unknown value",
		"ssl":                                 "unknown value",
		`ssl={"ca":"hunter2"}`:                "unknown value",
		"sslpassword=hunter2":                 "not supported",
		"enabledTLSProtocols=TLSv1.3":         "not supported",
		"ssl-ca=":                             "tls-ca",
		"ssl-mode=REQUIRED&ssl-mode=DISABLED": "twice",
		"tls=true;timeout=3s":                 "percent-encoded",
		"password=hunter2#&tls=true":          "percent-encoded",
	} {
		_, err := database.ParseMySQL("mysql://me:hunter2@db/site?" + query)
		require.ErrorContains(t, err, cause, query)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
