module example.com/boltstore

go 1.26.0

require (
	github.com/viewrank/viewrank v0.0.0
	go.etcd.io/bbolt v1.5.0
)

// Outside this repository, leave this line out and require a version.
replace github.com/viewrank/viewrank => ../..
