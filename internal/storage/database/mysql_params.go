package database

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// A hosting console writes its URL for some other client. The tables below hold those clients'
// parameters, whose names and values are compared after plainWord.

// tlsParams says what each value of a parameter asks for.
var tlsParams = map[string]map[string]tlsLevel{
	"sslmode": { // the mysql client, and the connectors for Java and .NET
		"disabled": tlsOff, "disable": tlsOff, "none": tlsOff, "preferred": tlsPreferred, "prefer": tlsPreferred,
		"required": tlsRequired, "require": tlsRequired, "trust": tlsRequired,
		"verifyca": tlsVerifyCA, "verifyidentity": tlsVerifyName, "verifyfull": tlsVerifyName,
	},
	"sslaccept": {"strict": tlsVerifyName, "acceptinvalidcerts": tlsRequired}, // Prisma
	"ssl": { // Node.js
		"true": tlsVerifyName, "1": tlsVerifyName, "false": tlsOff, "0": tlsOff,
		`{"rejectunauthorized":true}`: tlsVerifyName, `{"rejectunauthorized":false}`: tlsRequired,
	},
	"usessl":                  ifTrue(tlsRequired), // Java
	"requiressl":              ifTrue(tlsRequired),
	"verifyservercertificate": ifTrue(tlsVerifyCA),
	"sslverifycert":           ifTrue(tlsVerifyCA), // Python
	"sslverifyidentity":       ifTrue(tlsVerifyName),
}

// caParams name a file of authorities. Prisma's sslcert does so too.
var caParams = []string{"tlsca", "sslca", "sslcert", "serversslcert"}

// idleParams set what viewrank decides for itself: pools, text and time.
var idleParams = []string{
	"connectionlimit", "pooltimeout", "reconnect", "autoreconnect", "allowpublickeyretrieval",
	"useunicode", "characterencoding", "servertimezone", "uselegacydatetimecode",
}

func ifTrue(level tlsLevel) map[string]tlsLevel {
	return map[string]tlsLevel{"true": level, "1": level, "false": tlsOff, "0": tlsOff}
}

func plainWord(word string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(word))
}

// translateParams takes other clients' parameters out of config, which would send them to MySQL as variables.
// Where several speak of TLS, the strictest holds.
func translateParams(config *mysql.Config, mariaDB bool) error {
	var (
		level   tlsLevel
		caFiles []string
	)
	for _, given := range slices.Sorted(maps.Keys(config.Params)) {
		name, value := plainWord(given), config.Params[given]
		switch levels := tlsParams[name]; {
		case levels != nil:
			asked, known := levels[plainWord(value)]
			if !known {
				return fmt.Errorf("%s has an unknown value; ssl-mode takes DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY", given)
			}
			if name == "usessl" && mariaDB && asked != tlsOff {
				asked = tlsVerifyName // as MariaDB's own connector reads it
			}
			level = max(level, asked)
		case slices.Contains(caParams, name):
			caFiles = append(caFiles, value)
		case name == "user":
			config.User = cmp.Or(config.User, value)
		case name == "password":
			config.Passwd = cmp.Or(config.Passwd, value)
		case strings.Contains(name, "ssl"), strings.Contains(name, "tls"), strings.Contains(name, "certificate"):
			return fmt.Errorf("%s is not supported; set up TLS with ssl-mode and tls-ca", given)
		case !slices.Contains(idleParams, name):
			continue
		}
		delete(config.Params, given)
	}
	return raiseTLS(config, level, caFiles)
}
