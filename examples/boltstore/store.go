package main

import (
	"encoding/binary"
	"errors"

	bolt "go.etcd.io/bbolt"

	"github.com/viewrank/viewrank/ranking"
)

// Store counts views in a bbolt file. It keeps histories, and has no trending.
type Store struct {
	db     *bolt.DB
	config ranking.StoreConfig
}

var (
	_ ranking.Store     = (*Store)(nil)
	_ ranking.Historian = (*Store)(nil)
	_ ranking.Sweeper   = (*Store)(nil)
)

// tables is the buckets, as one transaction sees them. Numbers are 8 bytes, big-endian, so keys sort as numbers do.
type tables struct {
	scores  *bolt.Bucket // post, board → views; its sequence is the site's total
	ranks   *bolt.Bucket // board, inverted views, inverted post → nothing; so a board reads from its top
	days    *bolt.Bucket // day → the whole site's views
	visits  *bolt.Bucket // visit → when it was last counted
	writers *bolt.Bucket // writer → the number of its latest call, then a byte per verdict
	catalog *bolt.Bucket // its sequence is the catalog's version
}

var bucketNames = []string{"scores", "ranks", "days", "visits", "writers", "catalog"}

// NewStore returns a Store on db.
func NewStore(db *bolt.DB, config ranking.StoreConfig) (*Store, error) {
	return &Store{db, config}, db.Update(func(tx *bolt.Tx) (err error) {
		for _, name := range bucketNames {
			_, made := tx.CreateBucketIfNotExists([]byte(name))
			err = errors.Join(err, made)
		}
		return err
	})
}

func tablesOf(tx *bolt.Tx) tables {
	bucket := func(i int) *bolt.Bucket { return tx.Bucket([]byte(bucketNames[i])) }
	return tables{bucket(0), bucket(1), bucket(2), bucket(3), bucket(4), bucket(5)}
}

func (s *Store) view(read func(tables)) error {
	return s.db.View(func(tx *bolt.Tx) error {
		read(tablesOf(tx))
		return nil
	})
}

func (s *Store) update(write func(tables) error) error {
	return s.db.Update(func(tx *bolt.Tx) error { return write(tablesOf(tx)) })
}

func pack(numbers ...int64) (packed []byte) {
	for _, n := range numbers {
		packed = binary.BigEndian.AppendUint64(packed, uint64(n))
	}
	return packed
}

// unpack returns the number at an index, or 0 for a missing value.
func unpack(packed []byte, index int) int64 {
	if packed == nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(packed[8*index:]))
}

func boardNumber(board ranking.Board) int64 { return int64(board.Period)<<32 | int64(board.Start) }

func boardOf(number int64) ranking.Board {
	return ranking.Board{Period: ranking.Period(number >> 32), Start: ranking.Day(number)}
}
