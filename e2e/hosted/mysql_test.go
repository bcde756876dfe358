//go:build e2e

package hosted_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
)

func connect(t *testing.T, address string) error {
	t.Helper()
	db, err := database.Open(t.Context(), database.Config{URL: address})
	if err != nil {
		return err
	}
	return db.Close()
}

func TestAConsolesURLGetsTheTLSThatItAsksFor(t *testing.T) {
	t.Parallel()
	server := testserver.NewMySQL(t, testserver.MySQLOptions{TLS: true}) // it refuses plain connections
	address, ca, _ := strings.Cut(server.NewDatabase(t), "?tls-ca=")
	misnamed := strings.Replace(address, "127.0.0.1", "localhost", 1)
	_, otherCA, _ := strings.Cut(testserver.NewRedis(t, testserver.RedisOptions{TLS: true}).URL(), "?tls-ca=")
	u, err := url.Parse(address)
	require.NoError(t, err)
	password, _ := u.User.Password()

	for _, address := range []string{
		address + "?ssl-mode=REQUIRED",
		address + "?ssl-mode=PREFERRED",
		address + "?useSSL=true&requireSSL=false&serverTimezone=UTC",
		address + "?sslaccept=strict&connection_limit=5&sslcert=" + ca,
		address + "?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + ca,
		misnamed + "?ssl-mode=VERIFY_CA&ssl-ca=" + ca,
		fmt.Sprintf("jdbc:mysql://%s%s?user=%s&password=%s&sslMode=REQUIRED", u.Host, u.Path, u.User.Username(), password),
	} {
		assert.NoError(t, connect(t, address), address)
	}
	for _, address := range []string{
		address + "?sslaccept=strict",
		address + `?ssl={"rejectUnauthorized":true}`,
		address + "?useSSL=true&verifyServerCertificate=true",
		address + "?ssl-mode=REQUIRED&ssl-ca=" + otherCA,
		address + "?ssl-mode=VERIFY_CA&ssl-ca=" + otherCA,
		misnamed + "?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + ca,
	} {
		assert.Regexp(t, "x509: .*tls-ca", connect(t, address), address)
	}

	_, err = server.Root().ExecContext(t.Context(), "GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO viewrank")
	require.NoError(t, err)
	site.New(t, site.Options{DatabaseURL: misnamed + "?ssl-mode=VERIFY_CA&ssl-ca=" + ca}).Start("--watch-binlog").CreatePosts(1)
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	server := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true, Args: []string{"--skip-ssl", "--innodb-snapshot-isolation=ON"}})
	address := server.NewDatabase(t)

	t.Run("without TLS is refused by a URL that asks for it", func(t *testing.T) {
		for _, query := range []string{"ssl-mode=REQUIRED", "useSSL=true", "sslaccept=accept_invalid_certs", "tls=preferred&requireSSL=true"} {
			require.ErrorContains(t, connect(t, address+"?"+query), "server does not support TLS", query)
		}
		require.NoError(t, connect(t, address+"?ssl-mode=PREFERRED"))
	})

	t.Run("with snapshot isolation writes a row that changed after a read", func(t *testing.T) {
		ctx, db := t.Context(), site.New(t, site.Options{DatabaseURL: address}).OpenDB()
		before := db.Read.Catalog.GetX(ctx, 1).Version
		require.NoError(t, db.Update(ctx, func(tx *ent.Client) error {
			tx.Catalog.GetX(ctx, 1)
			db.Write.Catalog.UpdateOneID(1).AddVersion(1).ExecX(ctx)
			return tx.Catalog.UpdateOneID(1).AddVersion(1).Exec(ctx)
		}))
		assert.Equal(t, before+2, db.Read.Catalog.GetX(ctx, 1).Version)
	})
}
