package binlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	driver "github.com/go-sql-driver/mysql"

	"github.com/viewrank/viewrank/internal/storage/database"
)

const (
	heartbeat = time.Second
	// silence is how long a connection may miss its heartbeats before it is given up.
	silence = 10 * time.Second
	// eventsAhead bounds memory while a touch is under way.
	eventsAhead = 256
)

// source is the database whose log is followed.
type source struct {
	db      *database.DB
	address *driver.Config
}

// server is what answers at the source's address now. A failover changes it.
type server struct {
	flavor    string
	schema    string // the database's name as the log spells it
	account   string
	encrypted bool
	end       place
}

// inspect describes the server, and fails unless it logs the rows of our database.
func (s *source) inspect(ctx context.Context) (*server, error) {
	var (
		found                        server
		logged                       bool
		version, format, image, name string
		cipher                       string
	)
	err := database.Each(ctx, s.db.Read,
		"SELECT VERSION(), DATABASE(), CURRENT_USER(), @@server_id, @@log_bin, @@GLOBAL.binlog_format, @@GLOBAL.binlog_row_image",
		func() {}, &version, &found.schema, &found.account, &found.end.Server, &logged, &format, &image)
	switch {
	case err != nil:
		return nil, err
	case !logged:
		return nil, errors.New("the database server keeps no binary log; start it with log_bin and binlog_format=ROW")
	case format != "ROW":
		return nil, fmt.Errorf("the database server has binlog_format=%s; set it to ROW", format)
	case image == "MINIMAL":
		return nil, errors.New("the database server has binlog_row_image=MINIMAL; set it to FULL or NOBLOB")
	}
	if found.flavor = mysql.MySQLFlavor; strings.Contains(version, "MariaDB") {
		found.flavor = mysql.MariaDBFlavor
	}
	if err := database.Each(ctx, s.db.Read, "SHOW SESSION STATUS LIKE 'Ssl_cipher'", func() {}, &name, &cipher); err != nil {
		return nil, err
	}
	found.encrypted = cipher != ""
	return &found, s.findEnd(ctx, &found)
}

func (s *source) findEnd(ctx context.Context, server *server) error {
	var only, ignored string
	columns := []any{&server.end.File, &server.end.Offset, &only, &ignored}
	err := scanStatus(ctx, s.db.Read, "SHOW BINARY LOG STATUS", columns...)
	if refusedWith(err, mysql.ER_PARSE_ERROR) { // MariaDB, or MySQL before 8.2
		err = scanStatus(ctx, s.db.Read, "SHOW MASTER STATUS", columns...)
	}
	lists := func(names string) bool { return slices.Contains(strings.Split(names, ","), server.schema) }
	switch {
	case refusedWith(err, mysql.ER_SPECIFIC_ACCESS_DENIED_ERROR):
		return server.lacks("REPLICATION CLIENT")
	case err == nil && (only != "" && !lists(only) || only == "" && lists(ignored)):
		return fmt.Errorf("binlog_do_db or binlog_ignore_db keeps the database %q out of the binary log", server.schema)
	}
	return err
}

func (s *server) lacks(privilege string) error {
	at := strings.LastIndexByte(s.account, '@')
	return fmt.Errorf("the database user lacks the %s privilege; run GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO '%s'@'%s'",
		privilege, s.account[:at], s.account[at+1:])
}

// stream connects as a replica, and returns the events after from.
func (s *source) stream(ctx context.Context, server *server, from place) (events *replication.BinlogStreamer, hangUp func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	config := replication.BinlogSyncerConfig{
		// Replicas with the same id throw each other out. People choose small ones.
		ServerID: 1<<31 | rand.Uint32(), //nolint:gosec // Unique, not secret.
		Flavor:   server.flavor,
		Host:     s.address.Addr, User: s.address.User, Password: s.address.Passwd,
		// Closing dials again to KILL a connection id, which after a restart is someone
		// else's. With ctx ended by then, that dial fails.
		Dialer:          func(context.Context, string, string) (net.Conn, error) { return s.dial(ctx) },
		HeartbeatPeriod: heartbeat, ReadTimeout: silence,
		// The library would resume in the middle of a transaction.
		DisableRetrySync:    true,
		EventCacheCount:     eventsAhead,
		RowsEventDecodeFunc: decodeRowsOf(server.schema),
		Logger:              slog.New(slog.DiscardHandler), // every failure also comes back as an error
	}
	if server.encrypted || !s.address.AllowFallbackToPlaintext {
		config.TLSConfig = s.address.TLS
	}
	syncer := replication.NewBinlogSyncer(config)
	hangUp = func() {
		cancel()
		syncer.Close()
	}
	if events, err = syncer.StartSync(mysql.Position{Name: from.File, Pos: from.Offset}); err == nil {
		return events, hangUp, nil
	}
	hangUp()
	// The same account has just signed in, so a denial is not about its password.
	if refusedWith(err, mysql.ER_ACCESS_DENIED_ERROR, mysql.ER_SPECIFIC_ACCESS_DENIED_ERROR) {
		err = server.lacks("REPLICATION SLAVE")
	}
	return nil, nil, err
}

// dial returns a connection that closes when ctx ends.
func (s *source) dial(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: s.address.Timeout}).DialContext(ctx, s.address.Net, s.address.Addr)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

// refusedWith reports whether the server answered with one of the codes, through either client library.
func refusedWith(err error, codes ...uint16) bool {
	if e, ok := errors.AsType[*driver.MySQLError](err); ok {
		return slices.Contains(codes, e.Number)
	}
	e, ok := errors.AsType[*mysql.MyError](err)
	return ok && slices.Contains(codes, e.Code)
}
