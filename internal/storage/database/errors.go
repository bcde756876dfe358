package database

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net"
	"slices"
	"syscall"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var errUnwritable = errors.New("cannot write to the database")

// mysqlPassing lists the errors of MySQL and MariaDB that say nothing against the request.
var mysqlPassing = []uint16{
	1040, 1203, 1226, // too many connections or queries, in all or for this user
	1037, 1038, 1041, 1135, 1206, 1461, 1637, // out of memory, threads, locks, statements or transactions
	1020, 1205, 1213, 1412, 1615, // write conflict, lock timeout, deadlock, or a migration changed the table
	1053, 1152, 1184, 1317, 1927, 3169, 4031, // shutting down, killed, or idle for too long
	1158, 1159, 1160, 1161, // the network failed
	1969, 3024, // the server's own time limit
	1047, 1180, 3100, 3101, // a cluster's node is not ready, or the cluster refused the commit
	1290, 1836, // read-only
	1021, 1114, // the disk is full
}

// Unreachable reports whether err means that the database is down, too busy or
// unable to write, so that the same request may succeed later.
func Unreachable(err error) bool {
	return connectionLost(err) || isMySQL(err, mysqlPassing...) || isPostgres(err, postgresPassing...) || errors.Is(err, errGaveWay) || Unwritable(err) ||
		isSQLite(err, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PROTOCOL)
}

// Unwritable reports whether err means that SQLite's disk is full, read-only or failing.
func Unwritable(err error) bool {
	return isSQLite(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) ||
		errors.Is(err, errUnwritable)
}

// LockTimeout reports whether the server gave up waiting for a lock that another connection holds.
func LockTimeout(err error) bool { return isMySQL(err, 1205) || isPostgres(err, lockNotAvailable) }

func diskRefused(err error) bool {
	return errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, fs.ErrPermission)
}

func connectionLost(err error) bool {
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, errLinkFailed) ||
		errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, mysql.ErrPktSync) ||
		errors.Is(err, mysql.ErrBusyBuffer) // MySQL's last words arrived together with an answer
}

func isMySQL(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

func isSQLite(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}
