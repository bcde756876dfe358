// Command ddl prints the tables of ent/schema for "mysql", "postgres" or "sqlite3", as the
// starting point of a migration.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"entgo.io/ent/dialect/sql/schema"

	"github.com/viewrank/viewrank/ent/migrate"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: ddl mysql|postgres|sqlite3")
	}
	versions := map[string]string{"mysql": "8.0.19", "postgres": "14.0.0"}
	ddl, err := schema.DDL(context.Background(), schema.DDLArgs{Dialect: os.Args[1], Version: versions[os.Args[1]], Tables: migrate.Tables})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(ddl)
}
