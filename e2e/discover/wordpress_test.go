//go:build e2e

package discover_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/testserver"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestWordPress(t *testing.T) {
	t.Parallel()
	mariadb := testserver.NewMySQL(t, testserver.MySQLOptions{MariaDB: true})
	for name, links := range map[string]string{"plain": "", "pretty": "/%year%/%postname%/"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.url = startWordPress(p, mariadb.NewDatabase(t), links)
			server := assertFound(t, p.url, articles())

			view := func(slug string) string {
				return server.Visitor(slug).Must(`mutation($slug: String) { recordView(slug: $slug) { status viewCount } }`, viewranktest.Vars{"slug": slug}, nil)
			}
			assert.JSONEq(t, `{"recordView": {"status": "COUNTED", "viewCount": 1}}`, view("/?p=100"))
			if links != "" {
				p.add("rename.php", `<?php require 'wp-load.php'; wp_update_post(['ID' => 100, 'post_name' => 'renamed']);`)
				p.run("php", "rename.php")
				view("/2024/renamed/")
				server.Advance(time.Minute)
				server.Flush()
				assert.JSONEq(t, `{"post": {"slug": "/2024/renamed/", "viewCount": 2}}`, server.Admin().Must(`{ post(slug: "/2024/p0/") { slug viewCount } }`, nil, nil))
			}
		})
	}
}

// startWordPress installs Debian's WordPress with its default theme, and returns its URL.
func startWordPress(p project, databaseURL, links string) string {
	t := p.t
	port, err := testserver.FreePort(t.Context())
	require.NoError(t, err)
	address := fmt.Sprint("127.0.0.1:", port)
	db, err := database.ParseMySQL(databaseURL)
	require.NoError(t, err)
	p.run("cp", "-rL", "/usr/share/wordpress/.", ".")
	require.NoError(t, os.Remove(filepath.Join(p.dir, "wp-config.php")))
	p.add("wp-config.php", `<?php
		foreach (['DB_NAME' => '%s', 'DB_USER' => '%s', 'DB_PASSWORD' => '%s', 'DB_HOST' => '%s', 'DB_CHARSET' => 'utf8mb4',
			'WP_HOME' => 'http://%s', 'WP_SITEURL' => 'http://%[5]s', 'DISABLE_WP_CRON' => true, 'WP_HTTP_BLOCK_EXTERNAL' => true] as $name => $value) define($name, $value);
		$table_prefix = 'wp_';
		require_once ABSPATH . 'wp-settings.php';`, db.DBName, db.User, db.Passwd, db.Addr, address)
	p.add("install.php", `<?php
		define('WP_INSTALLING', true);
		function wp_new_blog_notification() {}
		require 'wp-load.php';
		require ABSPATH . 'wp-admin/includes/upgrade.php';
		add_filter('pre_http_request', fn() => new WP_Error('offline'));
		wp_install('Tea Times', 'ann', 'ann@example.com', true, '', 'a-password');
		wp_delete_post(1, true);
		update_option('permalink_structure', '%s');
		update_option('rewrite_rules', '');`, links)
	for i, a := range articles() {
		p.add("install.php", "\nwp_insert_post(['import_id' => %d, 'post_name' => 'p%d', 'post_title' => '%s', 'post_date' => '%s', 'post_content' => '%s', "+
			"'post_status' => 'publish', 'post_author' => 1, 'tags_input' => ['tea']]);", 100+i, i, a.Title, a.PublishedAt.Format(time.DateTime), text)
	}
	p.run("php", "install.php")
	// As Apache does, only pretty links send unknown paths to WordPress.
	p.add("router.php", `<?php
		$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
		if ($path == '/' || is_file(__DIR__ . $path)) return false;
		if (%t) { $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php'; unset($_SERVER['PATH_INFO']); require 'index.php'; } else http_response_code(404);`, links != "")

	php := exec.CommandContext(t.Context(), "php", "-S", address, "router.php") //nolint:gosec // A port on loopback.
	php.Dir = p.dir
	require.NoError(t, php.Start())
	t.Cleanup(func() { _ = php.Wait() })
	require.Eventually(t, func() bool { return status(t, "http://"+address) == http.StatusOK }, 30*time.Second, 50*time.Millisecond)
	return "http://" + address
}
